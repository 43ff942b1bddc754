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

/* These serve `cpu` too, and so allow for padding. */
void ref_read(const Slice *slice, const Tensor *tensor, float *values);
void ref_unpack(const Slice *slice, const Tensor *tensor, float *block, size_t at);
void ref_softmax(const Slice *slice, Tensor *tensor);
void ref_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out);
void ref_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to);
void ref_mean_samples(const Slice *slice, const Tensor *in, Tensor *out);
void ref_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys);
void ref_largest(const Slice *slice, const Tensor *flat, int *places);
void ref_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums);
void ref_feed(const Slice *slice, Tensor *tensor, const Album *album, const Pick *picks);
void ref_prepare_scorer(Backend *backend, Scorer *scorer);
void ref_score(const Slice *slice, const Scorer *scorer, const Album *album, const Pick *picks,
               Score *scores);
void ref_recall(const Slice *slice, const Norm *norm, Statistics *statistics);
void ref_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum,
               float unbias);
void ref_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count);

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
