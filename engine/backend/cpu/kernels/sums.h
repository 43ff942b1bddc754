/* Rearranging, and sums along rows, down columns and across copies. */
#pragma once

#include "backend/cpu/kernels/vector.h"

INLINE void transpose_square(const float *from, size_t from_step, const int rows, float *to, size_t to_step) {
    Vector v[WIDTH], zipped[WIDTH];
    unrolled (int i = 0; i < WIDTH; i++)
        v[i] = i < rows ? load(from + i * from_step) : splat(0);
    unrolled (int round = 0; round < __builtin_ctz(WIDTH); round++) {
        unrolled (int i = 0; i < WIDTH / 2; i++) {
            zipped[2 * i] = ZIP(v[i], v[i + WIDTH / 2], 0);
            zipped[2 * i + 1] = ZIP(v[i], v[i + WIDTH / 2], WIDTH / 2);
        }
        unrolled (int i = 0; i < WIDTH; i++)
            v[i] = zipped[i];
    }
    unrolled (int i = 0; i < WIDTH; i++)
        store(to + i * to_step, v[i]);
}

static void transpose(const float *from, size_t from_step, int rows, int columns, float *to, size_t to_step) {
    for (int row = 0; row < rows; row += WIDTH, from += WIDTH * from_step)
        for (int column = 0; column < columns; column += WIDTH)
            if (row + WIDTH <= rows)
                transpose_square(from + column, from_step, WIDTH, to + column * to_step + row, to_step);
            else
                transpose_square(from + column, from_step, rows - row, to + column * to_step + row, to_step);
}

static void copy(const float *from, size_t from_step, int rows, int columns, float scale, float *to,
                 bool far) {
    for (int row = 0; row < rows; row++, from += from_step)
        for (int column = 0; column < columns; column += WIDTH, to += WIDTH)
            far ? store_past_caches(to, scale * load(from + column)) : store(to, scale * load(from + column));
}

INLINE void dot_vectors(const float *a, size_t step, int rows, const int vectors, const float *b,
                        float *sums) {
    Vector across[PANEL_VECTORS];
    unrolled (int j = 0; j < vectors; j++)
        across[j] = load(b + j * WIDTH);
    for (int row = 0; row < rows; row++, a += step) {
        Vector sum = across[0] * load(a);
        unrolled (int j = 1; j < vectors; j++)
            sum += across[j] * load(a + j * WIDTH);
        add_to(sums + row * WIDTH, sum);
    }
}

static void dot_rows(const float *a, int rows, int columns, const float *b, float *sums) {
    if (columns == PANEL)
        dot_vectors(a, PANEL, rows, PANEL_VECTORS, b, sums);
    else
        for (int column = 0; column < columns; column += WIDTH)
            dot_vectors(a + column, columns, rows, 1, b + column, sums);
}

/* A few rows at a time: that follows the order of memory, and keeps rounding small. */
static void sum_columns(const ColumnSums *given) {
    enum { ROWS = 8 };
    const ColumnSums job = *given;
    for (int first = 0; first < job.rows; first += ROWS) {
        const size_t later = first + 3 * ROWS <= job.rows ? 2 * ROWS * job.step : 0;
        const size_t end = at_most(first + ROWS, job.rows) * job.step;
        for (int column = 0; column < job.columns; column += WIDTH) {
            const Vector a_centre = job.a_centre ? load(job.a_centre + column) : splat(0);
            const Vector b_centre = job.b_centre ? load(job.b_centre + column) : splat(0);
            const float *other = job.b ? job.b : job.a;
            Vector sum = splat(0), product = splat(0);
            for (size_t at = first * job.step; at < end; at += job.step) {
                const Vector a = load(job.a + at + column) - a_centre;
                fetch(job.a + at + column + later, 1);
                fetch(other + at + column + later, 1);
                sum += a;
                product += a * (load(other + at + column) - b_centre);
            }
            add_to(job.sums + column, sum);
            if (job.b)
                add_to(job.products + column, product);
        }
    }
}

static void collect(float *copies, int count, size_t step, size_t length, float *total) {
    for (int copy = 0; copy < count; copy++, copies += step)
        for (size_t i = 0; i < length; i += WIDTH) {
            store(total + i, copy ? load(total + i) + load(copies + i) : load(copies + i));
            store(copies + i, splat(0));
        }
}
