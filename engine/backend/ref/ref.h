/* The plain loops that other back ends are tested against. Their tensors have no padding. */
#pragma once

#include "backend/operations.h"

void ref_write(const Slice *slice, Tensor *tensor, const float *values);
void ref_finish(const Slice *slice, const Tensor *in, Tensor *out, const Finish *finish);
void ref_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count);
void ref_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);
void ref_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                       int count);
void ref_resample(const Slice *slice, const Resampling *job);

/* Fills `out` with finished results, one at a time. */
typedef double (*Result)(const void *context, int sample, int pixel, int channel);
void ref_produce(const Slice *slice, Result result, const void *context, Tensor *out, const Finish *finish);

void ref_measure(const Slice *slice, const Tensor *in, Statistics *statistics);
void ref_normalise(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                   Tensor *out, const Finish *finish);
void ref_norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                      const Tensor *error, Tensor *out, float scale);

/* For weights that are kept as in a weights file. */
void ref_weights_write(Backend *backend, Weights *weights, int part, const float *values);
void ref_weights_read(Backend *backend, const Weights *weights, int part, float *values);
void ref_take_gradient(Backend *backend, Weights *weights, Route route, float *values);
void ref_update(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch);
