/* Dense weights and their moments are matrices of [output, input], in panels. */
#pragma once

#include "backend/cpu/cpu.h"

/* With fewer, memory sets the pace and not arithmetic. */
enum { FEW_SAMPLES = 10 };

/* A dense gradient is never stored. Its two factors are kept, and multiplied as the weights are updated. */
typedef struct {
    Panels below; /* [sample, input] */
    Panels above; /* [sample, output], times the gradient's scale */
} Factors;

typedef struct {
    Weights base;
    int inputs, outputs;
    Factors factors[DIRECTIONS];
} Dense;

static inline Panels dense_part(const Dense *dense, int part) {
    return (Panels){dense->base.parts[part], dense->outputs, dense->inputs};
}

void dense_reserve(Backend *backend);
void dense_apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                 const Finish *finish);
