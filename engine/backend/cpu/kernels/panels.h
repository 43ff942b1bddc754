/* Products with dense weights, which lie in panels: [input / PANEL, output, PANEL]. */
#pragma once

#include "backend/cpu/kernels/update.h"

/* ReLU leaves much of a layer at zero, and those rows are never read. */
INLINE void sum_list(const Sums *job, int list, bool accumulate, bool rectify, float *out) {
    const Entry *entry = job->entries + list * job->entry_step, *end = entry + job->counts[list];
    Vector sums[PANEL_VECTORS];
    unrolled (int i = 0; i < PANEL_VECTORS; i++)
        sums[i] = accumulate ? load(out + i * WIDTH) : splat(0);
    for (; entry < end; entry++) {
        const float *row = job->panel + entry->offset;
        unrolled (int i = 0; i < PANEL_VECTORS; i++)
            sums[i] += entry->value * load(row + i * WIDTH);
    }
    unrolled (int i = 0; i < PANEL_VECTORS; i++)
        store(out + i * WIDTH, rectify ? rectified(sums[i]) : sums[i]);
}

static void sum_rows(const Sums *job) {
    for (int list = 0; list < job->lists; list++) {
        fetch(job->ahead + list * job->ahead_per_list, job->ahead_per_list);
        sum_list(job, list, job->accumulate, job->rectify, job->out + list * job->out_step);
    }
}

INLINE void fetch_later_row(const float *row) {
    enum { ROWS_AHEAD = 3 };
    if (row)
        unrolled (int i = 0; i < PANEL; i += LINE_FLOATS)
            __builtin_prefetch(row + ROWS_AHEAD * PANEL + i);
}

/* One row at a time, so that a row's square roots are still in flight while the next one's gradient is
 * summed. */
static void update_rows(const Update *given, const Sums sums[DIRECTIONS], Block row) {
    const Update u = *given;
    const bool usual =
        is_plain(&u) && u.kind == UPDATE_ADAM_SPLIT && sums[ROUTE_UP].lists && sums[ROUTE_DOWN].lists;
    _Alignas(64) float gradients[DIRECTIONS][PANEL];
    const int rows = (int)(row.count / PANEL);
    row.count = PANEL;
    for (int list = 0; list < rows; list++) {
        unrolled (int route = 0; route < DIRECTIONS; route++) {
            fetch_later_row(row.parts[1 + 2 * route]);
            fetch_later_row(row.parts[2 + 2 * route]);
            row.gradients[route] = sums[route].lists ? gradients[route] : NULL;
            if (sums[route].lists)
                sum_list(&sums[route], list, false, false, gradients[route]);
        }
        fetch_later_row(row.parts[0]);
        if (usual)
            update_split(u, row, true);
        else
            update(given, row);
        unrolled (int part = 0; part <= MAX_MOMENTS; part++)
            row.parts[part] = row.parts[part] ? row.parts[part] + PANEL : NULL;
    }
}

/* For too few samples to fill a vector: one sample's dot product with each of the rows. */
static void dot_rows(const float *weights, size_t panel_step, int rows, const Tensor *in, int sample,
                     float *out) {
    Vector sums[ROW_BLOCK];
    for (int row = 0; row < rows; row++)
        sums[row] = splat(0);
    const float *input = in->values + sample * in->stride;
    for (size_t first = 0; first < in->stride; first += PANEL, weights += panel_step) {
        Vector across[PANEL_VECTORS];
        unrolled (int i = 0; i < PANEL_VECTORS; i++)
            across[i] = load(input + first + i * WIDTH);
        for (int row = 0; row < rows; row++) {
            Vector sum = across[0] * load(weights + row * PANEL);
            unrolled (int i = 1; i < PANEL_VECTORS; i++)
                sum += across[i] * load(weights + row * PANEL + i * WIDTH);
            sums[row] += sum;
        }
    }
    for (int row = 0; row < rows; row++) {
        out[row] = 0;
        for (int i = 0; i < WIDTH; i++)
            out[row] += sums[row][i];
    }
}
