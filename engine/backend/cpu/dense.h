/* Dense weights and their moments lie in panels: [input / PANEL, output, PANEL]. */
#pragma once

#include "backend/cpu/cpu.h"

/* A dense gradient is never stored. Its two factors are kept, and multiplied as the weights are updated. */
typedef struct {
    float *below;   /* [panel, sample, PANEL] */
    float *above;   /* [sample, output] */
    bool *used;     /* by share */
    Entry *entries; /* [output, sample]: the nonzero part of `above` */
    int *counts;    /* [output] */
} Factors;

typedef struct {
    Weights base;
    int outputs, panels;
    Factors factors[DIRECTIONS];
} Dense;

void dense_reserve(Backend *backend, const Dense *dense);
void dense_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify);

/* Lists the nonzero ones of `count` values, `step` apart, for rows 0, 1, ... of a panel. Without a branch,
 * which would be mispredicted half of the time. */
static inline int list_nonzero(const float *values, size_t step, int count, Entry *entries) {
    int listed = 0;
    for (int i = 0; i < count; i++) {
        entries[listed] = (Entry){i * PANEL, values[i * step]};
        listed += values[i * step] != 0;
    }
    return listed;
}
