/* The plain loops that other back ends keep, or are tested against. */
#pragma once

#include "backend/operations.h"

void ref_write(const Slice *slice, Tensor *tensor, const float *values);
void ref_read(const Slice *slice, const Tensor *tensor, float *values);
void ref_activate(const Slice *slice, Activation activation, Tensor *tensor, Tensor *slope);
void ref_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count);
void ref_shift(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);
void ref_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);
void ref_clear(const Slice *slice, Tensor *tensor);

void ref_pool(const Slice *slice, int side, const Tensor *large, Tensor *small);
void ref_unpool(const Slice *slice, int side, const Tensor *large, const Tensor *error, Tensor *out);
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
