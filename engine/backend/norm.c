/* Batch normalisation: the running statistics, and the operations that go through the table. */
#include "backend/operations.h"

#include <string.h>

Statistics *statistics_create(Backend *backend, int channels) {
    Statistics *statistics = arena_allocate(backend->arena, sizeof *statistics);
    const int pitch = pitch_of(backend, channels);
    *statistics = (Statistics){channels, 0, allocate_floats(backend, pitch), allocate_floats(backend, pitch)};
    if (backend->tensors.prepare_statistics)
        backend->tensors.prepare_statistics(backend, statistics);
    return statistics;
}

void norm_measure(const Slice *slice, const Norm *norm, const Tensor *in, Statistics *statistics) {
    (void)norm;
    statistics->count = (double)slice->samples * pixel_count(in);
    slice->backend->tensors.measure(slice, in, statistics);
}

void norm_recall(const Slice *slice, const Norm *norm, Statistics *statistics) {
    (void)slice;
    statistics->count = 0;
    memcpy(statistics->mean, norm->mean->parts[0], statistics->channels * sizeof(float));
    memcpy(statistics->variance, norm->variance->parts[0], statistics->channels * sizeof(float));
}

void norm_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum) {
    (void)slice;
    const float unbias = statistics->count > 1 ? (float)(statistics->count / (statistics->count - 1)) : 1;
    float *mean = norm->mean->parts[0], *variance = norm->variance->parts[0];
    for (int c = 0; c < statistics->channels; c++) {
        mean[c] += momentum * (statistics->mean[c] - mean[c]);
        variance[c] += momentum * (unbias * statistics->variance[c] - variance[c]);
    }
}

void norm_apply(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                Tensor *out, Finish finish) {
    const Finish first = before_softmax(finish);
    slice->backend->tensors.normalise(slice, norm, statistics, in, out, &first);
    finish_softmax(slice, out, &finish);
}

void norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                  const Tensor *error, Tensor *out, float scale) {
    if (scale != 0) {
        norm->gain->added[ROUTE_UP] += slice->samples;
        norm->shift->added[ROUTE_UP] += slice->samples;
    }
    slice->backend->tensors.norm_adjoint(slice, norm, statistics, in, error, out, scale);
}
