/* Small matrix products, without packing: the operands are already laid out for it. */
#pragma once

#include "backend/cpu/kernels/vector.h"

/* A block of C stays in registers, with room left for a row of B and one value of A. */
enum { MOST_VECTORS = 3, MOST_ROWS = REGISTERS == 32 ? 8 : 6, ROWS_WHEN_WIDEST = REGISTERS == 32 ? 8 : 4 };

INLINE void multiply_block(const Product *p, int row, int column, const int rows, const int vectors) {
    const size_t a_row_step = p->a_row_step, a_depth_step = p->a_depth_step;
    const size_t b_step = p->b_step, c_step = p->c_step;
    const float *a = p->a + row * a_row_step, *b = p->b + column;
    float *c = p->c + row * c_step + column;
    Vector sums[MOST_ROWS][MOST_VECTORS];
    unrolled (int i = 0; i < rows; i++)
        unrolled (int j = 0; j < vectors; j++)
            sums[i][j] = splat(0);
    for (int k = p->depth; k > 0; k--, a += a_depth_step, b += b_step) {
        Vector across[MOST_VECTORS];
        unrolled (int j = 0; j < vectors; j++)
            across[j] = load(b + j * WIDTH);
        unrolled (int i = 0; i < rows; i++)
            unrolled (int j = 0; j < vectors; j++)
                sums[i][j] += a[i * a_row_step] * across[j];
    }
    if (p->accumulate)
        unrolled (int i = 0; i < rows; i++)
            unrolled (int j = 0; j < vectors; j++)
                sums[i][j] += load(c + i * c_step + j * WIDTH);
    unrolled (int i = 0; i < rows; i++)
        unrolled (int j = 0; j < vectors; j++)
            store(c + i * c_step + j * WIDTH, sums[i][j]);
}

/* Prefetches are spread over the blocks, because a burst of them would stall. */
typedef struct {
    size_t done[3], each[3];
} Lookahead;

INLINE void fetch_share(const Product *p, Lookahead *ahead) {
    unrolled (int i = 0; i < 3; i++)
        if (ahead->done[i] < p->ahead_count[i]) {
            fetch(p->ahead[i] + ahead->done[i], ahead->each[i]);
            ahead->done[i] += ahead->each[i];
        }
}

INLINE void multiply_strip(const Product *p, Lookahead *ahead, int column, const int rows,
                           const int vectors) {
    int row = 0;
    for (; row + rows <= p->rows; row += rows) {
        fetch_share(p, ahead);
        multiply_block(p, row, column, rows, vectors);
    }
    for (; rows > 4 && row + 4 <= p->rows; row += 4)
        multiply_block(p, row, column, 4, vectors);
    for (; row + 2 <= p->rows; row += 2)
        multiply_block(p, row, column, 2, vectors);
    if (row < p->rows)
        multiply_block(p, row, column, 1, vectors);
}

static void multiply(const Product *p) {
    Lookahead ahead = {0};
    const unsigned blocks = 1 + (p->rows - 1) * (p->columns / WIDTH) / (ROWS_WHEN_WIDEST * MOST_VECTORS);
    for (int i = 0; i < 3; i++)
        ahead.each[i] = round_up((unsigned)p->ahead_count[i] / blocks + 1, LINE_FLOATS);
    for (int column = 0; column < p->columns;) {
        const int left = (p->columns - column) / WIDTH;
        const int vectors = left == 1 ? 1 : left == 2 || left == 4 ? 2 : 3;
        if (vectors == 3)
            multiply_strip(p, &ahead, column, ROWS_WHEN_WIDEST, 3);
        else if (vectors == 2)
            multiply_strip(p, &ahead, column, MOST_ROWS, 2);
        else
            multiply_strip(p, &ahead, column, MOST_ROWS, 1);
        column += vectors * WIDTH;
    }
}

static double burn(int rounds) {
    enum { CHAINS = 12 };
    static volatile float opaque = 0.5F;
    const Vector factor = splat(opaque);
    Vector chains[CHAINS];
    unrolled (int i = 0; i < CHAINS; i++)
        chains[i] = splat(opaque);
    for (int round = 0; round < rounds; round++)
        unrolled (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * factor + factor;
    Vector sum = splat(0);
    unrolled (int i = 0; i < CHAINS; i++)
        sum += chains[i];
    return sum[0] > 0 ? (double)rounds * CHAINS * WIDTH : 0;
}
