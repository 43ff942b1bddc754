/* Products with dense weights, which lie in panels: [input / PANEL, output, PANEL]. */
#pragma once

#include "backend/cpu/kernels/vector.h"

/* ReLU leaves most of a layer at zero, and those rows are never read. */
static void sum_rows(const Sums *job) {
    for (int list = 0; list < job->lists; list++) {
        const Entry *entry = job->entries + list * job->entry_step, *end = entry + job->counts[list];
        float *out = job->out + list * job->out_step;
        for (int stream = 0; stream < job->ahead_streams; stream++)
            fetch(job->ahead[stream] + list * job->ahead_per_list, job->ahead_per_list);
        Vector sums[PANEL_VECTORS];
        unrolled (int i = 0; i < PANEL_VECTORS; i++)
            sums[i] = job->accumulate ? load(out + i * WIDTH) : splat(0);
        for (; entry < end; entry++) {
            const float *row = job->panel + entry->offset;
            unrolled (int i = 0; i < PANEL_VECTORS; i++)
                sums[i] += entry->value * load(row + i * WIDTH);
        }
        unrolled (int i = 0; i < PANEL_VECTORS; i++)
            store(out + i * WIDTH, job->rectify ? rectified(sums[i]) : sums[i]);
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
