/* The plain loops that other back ends keep, or are tested against. */
#pragma once

#include "backend/operations.h"

void ref_write(const Slice *slice, Tensor *tensor, const float *values);
void ref_read(const Slice *slice, const Tensor *tensor, float *values);
void ref_finish(const Slice *slice, const Tensor *in, Tensor *out, const Finish *finish);
void ref_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count);
void ref_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);
void ref_clear(const Slice *slice, Tensor *tensor);
void ref_clear_padding(const Slice *slice, const Tensor *tensor);

/* Fills `out` with finished results, one at a time. */
typedef double (*Result)(const void *context, int sample, int pixel, int channel);
void ref_produce(const Slice *slice, Result result, const void *context, Tensor *out, const Finish *finish);

void ref_convolve(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                  const Finish *finish);
void ref_sum_kernel(const Slice *slice, const Weights *weights, Route route, const Tensor *in,
                    const Tensor *error, float scale, float *sums);

void ref_max_pool(const Slice *slice, Window window, const Tensor *large, Tensor *small);
void ref_max_unpool(const Slice *slice, Window window, const Tensor *large, const Tensor *error, Tensor *out);
void ref_mean_pool(const Slice *slice, Window window, float scale, const Tensor *large, Tensor *small);
void ref_mean_unpool(const Slice *slice, Window window, float scale, const Tensor *small, Tensor *large);
void ref_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large);
void ref_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small);

/* Gives `weights` its parts and gradients, each of `stored` floats. */
void ref_weights_allocate(Backend *backend, Weights *weights, const WeightsSpec *spec, size_t stored);
void ref_weights_write(Backend *backend, Weights *weights, int part, const float *values);
void ref_weights_read(Backend *backend, const Weights *weights, int part, float *values);
void ref_take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values);
void ref_update(Backend *backend, Weights *weights, const Update *update);

/* Adds the gradient of weights_scale, or without `in` that of weights_shift, to `sums`. */
void ref_sum_channels(const Slice *slice, const Weights *weights, const Tensor *in, const Tensor *error,
                      float scale, float *sums);
