/* Small matrix products, without packing: the operands are already laid out for it. */
#pragma once

#include "backend/cpu/kernels/vector.h"

/* A block of C stays in registers, with room left for a row of B and one value of A. */
enum { MOST_VECTORS = REGISTERS == 32 ? 4 : 3, MOST_ROWS = 8, MOST_SUMS = REGISTERS * 3 / 4 };

INLINE void put_sums(float *c, float add, const Vector *sums, const int vectors) {
    unrolled (int j = 0; j < vectors; j++)
        store(c + j * WIDTH, add != 0 ? load(c + j * WIDTH) + add * sums[j] : sums[j]);
}

/* The start of some lines to fetch, or NULL when none are left. It may run a little past a region's end. */
INLINE const float *take_lines(Ahead *ahead, int lines) {
    while (ahead->next >= ahead->end) {
        if (ahead->current == ahead->count)
            return NULL;
        Region *region = &ahead->regions[ahead->current];
        ahead->next = region->first;
        ahead->end = region->first + region->count;
        region->first += region->step;
        ahead->current += --region->runs == 0;
    }
    ahead->next += lines * LINE_FLOATS;
    return ahead->next - lines * LINE_FLOATS;
}

INLINE void claim_lines(Ahead *ahead, int lines) {
    Region *region = &ahead->written;
    for (; lines > 0 && region->runs > 0; lines--) {
        __builtin_prefetch(region->first + ahead->claimed, 1);
        ahead->claimed += LINE_FLOATS;
        if (ahead->claimed >= region->count) {
            *region = (Region){region->first + region->step, region->count, region->runs - 1, region->step};
            ahead->claimed = 0;
        }
    }
}

INLINE void multiply_block(const Product *p, const float *a, const float *b, float *c, const int rows,
                           const int vectors) {
    const size_t a_row_step = p->a_row_step, a_depth_step = p->a_depth_step, b_step = p->b_step;
    const float *wanted = take_lines(p->ahead, p->depth);
    wanted = wanted ? wanted : b;
    Vector sums[MOST_ROWS][MOST_VECTORS];
    unrolled (int i = 0; i < rows; i++)
        unrolled (int j = 0; j < vectors; j++)
            sums[i][j] = splat(0);
    /* Two bases let every row be reached by scaling one step, which spares registers. */
    const float *lower = a + MOST_ROWS / 2 * a_row_step;
    HIDE(lower);
    const float *const end = wanted + p->depth * LINE_FLOATS;
    do {
        Vector across[MOST_VECTORS];
        fetch(wanted, 1);
        unrolled (int j = 0; j < vectors; j++)
            across[j] = load(b + j * WIDTH);
        unrolled (int i = 0; i < rows; i++)
            unrolled (int j = 0; j < vectors; j++)
                sums[i][j] += (i < MOST_ROWS / 2 ? a : lower)[i % (MOST_ROWS / 2) * a_row_step] * across[j];
        a += a_depth_step, lower += a_depth_step, b += b_step, wanted += LINE_FLOATS;
    } while (wanted != end);
    const size_t c_step = p->c_step;
    const float add = p->add;
    if (add != 0)
        unrolled (int i = 0; i < rows; i++)
            unrolled (int j = 0; j < vectors; j++)
                sums[i][j] = load(c + i * c_step + j * WIDTH) + add * sums[i][j];
    unrolled (int i = 0; i < rows; i++)
        put_sums(c + i * c_step, 0, sums[i], vectors);
}

/* The last two blocks share their rows, since a very short one would wait on its own sums. */
INLINE void multiply_strip(const Product *p, const float *a, const float *b, float *c, const int vectors) {
    const int most = at_most(MOST_SUMS / vectors, MOST_ROWS);
    for (int left = p->rows, rows; left > 0; left -= rows, a += rows * p->a_row_step, c += rows * p->c_step) {
        if (p->ahead->written.runs)
            claim_lines(p->ahead, p->depth / 4);
        rows = left >= 2 * most ? most : left > most ? (left + 1) / 2 : left;
        unrolled (int size = most; size > 0; size--)
            if (rows == size)
                multiply_block(p, a, b, c, size, vectors);
    }
}

static void multiply(const Product *p) {
    for (int i = 0; i <= p->more; i++)
        for (int column = 0, vectors; column < p->columns; column += vectors * WIDTH) {
            const int left = (p->columns - column) / WIDTH;
            vectors = left == MOST_VECTORS + 1 ? MOST_VECTORS - 1 : at_most(left, MOST_VECTORS);
            unrolled (int size = MOST_VECTORS; size > 0; size--)
                if (vectors == size)
                    multiply_strip(p, p->a + i * p->a_next, p->b + i * p->b_next + column,
                                   p->c + i * p->c_next + column, size);
        }
}

INLINE uint64_t nonzero_places(const Product *p, int row) {
    uint64_t bits = 0;
    unrolled (int k = 0; k < PANEL; k += WIDTH)
        if (k < p->depth)
            bits |= nonzero_bits(load(p->a + row * p->a_row_step + k)) << k;
    return bits;
}

enum { SPARSE_PERCENT = 55, SPARSE_FETCHES = 8, SPARSE_CLAIMS = 2 }; /* the last two in lines for each row */

/* Each sum needs a load of its own, so skipping pays only if about half of A is zero. A few rows tell. */
INLINE bool is_sparse(const Product *p) {
    const int rows = at_most(p->rows, 8);
    int nonzero = 0;
    for (int row = 0; row < rows; row++)
        nonzero += __builtin_popcountll(nonzero_places(p, row));
    return p->columns == PANEL && p->b_step == PANEL &&
           100 * nonzero < (rows < 4 ? 90 : SPARSE_PERCENT) * rows * p->depth;
}

/* Images and ReLU leave much of a layer at zero. */
static void multiply_sparse(const Product *given) {
    if (!is_sparse(given)) {
        multiply(given);
        return;
    }
    const Product p = *given;
    for (int row = 0; row < p.rows; row++) {
        const float *a = p.a + row * p.a_row_step, *wanted = take_lines(p.ahead, SPARSE_FETCHES);
        claim_lines(p.ahead, SPARSE_CLAIMS);
        fetch(wanted, wanted ? SPARSE_FETCHES * LINE_FLOATS : 0);
        Vector sums[PANEL_VECTORS];
        unrolled (int j = 0; j < PANEL_VECTORS; j++)
            sums[j] = splat(0);
        for (uint64_t bits = nonzero_places(&p, row); bits; bits &= bits - 1) {
            const size_t k = (unsigned)__builtin_ctzll(bits);
            unrolled (int j = 0; j < PANEL_VECTORS; j++)
                sums[j] += a[k] * load(p.b + k * PANEL + j * WIDTH);
        }
        put_sums(p.c + row * p.c_step, p.add, sums, PANEL_VECTORS);
    }
}

static double multiply_at_peak(int rounds) {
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
