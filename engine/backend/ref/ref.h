/* The plain loops that other back ends are tested against. Their own tensors have no padding, but those that
 * `cpu` does not replace must allow for it. */
#pragma once

#include "backend/operations.h"

#define DECLARE_REF(name, like) __typeof__(like) ref_##name;
EACH_OPERATION(DECLARE_REF)

/* Fills `out` with finished results, one at a time. */
typedef double (*Result)(const void *context, int sample, int pixel, int channel);
void ref_produce(const Slice *slice, Result result, const void *context, Tensor *out,
                 const Epilogue *epilogue);

/* For weights that are kept as in a weights file. */
void ref_weights_write(Backend *backend, Weights *weights, int part, const float *values);
void ref_weights_read(Backend *backend, const Weights *weights, int part, float *values);
void ref_take_gradient(Backend *backend, Weights *weights, Route route, float *values);
void ref_update(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch);
