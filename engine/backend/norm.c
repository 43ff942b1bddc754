/* Batch normalisation, through the table. */
#include "backend/operations.h"

Statistics *statistics_create(Backend *backend, int channels) {
    Statistics *statistics = arena_allocate(backend->arena, sizeof *statistics);
    const int pitch = pitch_of(backend, channels);
    *statistics = (Statistics){channels, 0, allocate_floats(backend, pitch), allocate_floats(backend, pitch)};
    OPERATION(backend, prepare_statistics)(backend, statistics);
    return statistics;
}

void norm_measure(const Slice *slice, const Norm *norm, const Tensor *in, Statistics *statistics) {
    (void)norm;
    statistics->count = (double)slice->samples * pixel_count(in);
    OPERATION(slice->backend, measure)(slice, in, statistics);
}

void norm_recall(const Slice *slice, const Norm *norm, Statistics *statistics) {
    statistics->count = 0;
    OPERATION(slice->backend, recall)(slice, norm, statistics);
}

void norm_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum) {
    const float unbias = statistics->count > 1 ? (float)(statistics->count / (statistics->count - 1)) : 1;
    OPERATION(slice->backend, track)(slice, norm, statistics, momentum, unbias);
}

void norm_apply(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                Tensor *out, Epilogue epilogue) {
    const Epilogue first = before_softmax(epilogue);
    OPERATION(slice->backend, normalise)(slice, norm, statistics, in, out, &first);
    finish_softmax(slice, out, &epilogue);
}

void norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                  const Tensor *error, Tensor *out, float scale) {
    if (scale != 0) {
        norm->gain->added[ROUTE_UP] += slice->samples;
        norm->shift->added[ROUTE_UP] += slice->samples;
    }
    OPERATION(slice->backend, norm_adjoint)(slice, norm, statistics, in, error, out, scale);
}
