/* The entries of the GPU's tables. */
#pragma once

#include "backend/cuda/gpu.h"

/* tensors.c */
void gpu_write(const Slice *slice, Tensor *tensor, const float *values);
void gpu_read(const Slice *slice, const Tensor *tensor, float *values);
void gpu_unpack(const Slice *slice, const Tensor *tensor, float *block, size_t at);
void gpu_finish(const Slice *slice, const Tensor *in, Tensor *out, const Finish *finish);
void gpu_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count);
void gpu_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out);
void gpu_resample(const Slice *slice, const Resampling *job);
void gpu_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);
void gpu_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                       int count);
void gpu_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to);

/* samples.c */
void gpu_softmax(const Slice *slice, Tensor *tensor);
void gpu_mean_samples(const Slice *slice, const Tensor *in, Tensor *out);
void gpu_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys);
void gpu_largest(const Slice *slice, const Tensor *flat, int *places);
void gpu_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums);
void gpu_feed(const Slice *slice, Tensor *tensor, const Album *album, const Pick *picks);
void gpu_prepare_scorer(Backend *backend, Scorer *scorer);
void gpu_score(const Slice *slice, const Scorer *scorer, const Album *album, const Pick *picks,
               Score *scores);

/* sums.c */
void gpu_channels_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                           const Tensor *error, float scale);
void gpu_depthwise_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                            const Tensor *error, float scale);
void gpu_prepare_statistics(Backend *backend, Statistics *statistics);
void gpu_measure(const Slice *slice, const Tensor *in, Statistics *statistics);
void gpu_recall(const Slice *slice, const Norm *norm, Statistics *statistics);
void gpu_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum,
               float unbias);
void gpu_normalise(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                   Tensor *out, const Finish *finish);
void gpu_norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                      const Tensor *error, Tensor *out, float scale);

/* convolution.c */
Weights *gpu_create_convolution(Backend *backend, const WeightsSpec *spec);
void gpu_convolve(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                  const Finish *finish);
void gpu_convolution_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                              const Tensor *error, float scale);

/* weights.c */
const WeightsOperations *gpu_operations_for(const WeightsSpec *spec);
void gpu_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count);
