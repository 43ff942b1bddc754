/* Batch normalisation, from its definition. */
#include "backend/ref/ref.h"

#include <math.h>
#include <string.h>

Statistics *statistics_create(Backend *backend, int channels) {
    Statistics *statistics = arena_allocate(backend->arena, sizeof *statistics);
    *statistics = (Statistics){channels, 0, allocate_floats(backend, round_up(channels, PANEL)),
                               allocate_floats(backend, round_up(channels, PANEL)),
                               tensor_create(backend, (Shape){channels, 1, 1}, false)};
    return statistics;
}

static float *value_at(const Tensor *tensor, size_t index, int channel) {
    return pixel_of(tensor, (int)(index / pixel_count(tensor)), 0, (int)(index % pixel_count(tensor))) +
           channel;
}

void norm_measure(const Slice *slice, const Norm *norm, const Tensor *in, Statistics *statistics) {
    (void)norm;
    const size_t count = slice->samples * pixel_count(in);
    statistics->count = (double)count;
    for (int c = 0; c < statistics->channels; c++) {
        double mean = 0, variance = 0;
        for (size_t i = 0; i < count; i++)
            mean += *value_at(in, i, c) / statistics->count;
        for (size_t i = 0; i < count; i++)
            variance += pow(*value_at(in, i, c) - mean, 2) / statistics->count;
        statistics->mean[c] = (float)mean;
        statistics->variance[c] = (float)variance;
    }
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

typedef struct {
    const Norm *norm;
    const Statistics *statistics;
    const Tensor *in;
} Normalising;

static double deviation(const Normalising *job, int channel) {
    return sqrt((double)job->statistics->variance[channel] + job->norm->epsilon);
}

static double standardised(const Normalising *job, float value, int channel) {
    return ((double)value - job->statistics->mean[channel]) / deviation(job, channel);
}

static double normalised(const void *context, int sample, int pixel, int channel) {
    const Normalising *job = context;
    return job->norm->gain->parts[0][channel] *
               standardised(job, pixel_of(job->in, sample, 0, pixel)[channel], channel) +
           job->norm->shift->parts[0][channel];
}

void norm_apply(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                Tensor *out, Finish finish) {
    written(finish.slope);
    ref_produce(slice, normalised, &(Normalising){norm, statistics, in}, written(out), &finish);
}

void norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                  const Tensor *error, Tensor *out, float scale) {
    const Normalising job = {norm, statistics, in};
    const size_t count = slice->samples * pixel_count(in);
    const double each = statistics->count ? 1 / statistics->count : 0;
    if (scale != 0)
        weights_add_gradient(slice, norm->shift, ROUTE_UP, NULL, error, scale);
    for (int c = 0; c < statistics->channels; c++) {
        double plain = 0, weighted = 0;
        for (size_t i = 0; i < count; i++) {
            plain += *value_at(error, i, c);
            weighted += *value_at(error, i, c) * standardised(&job, *value_at(in, i, c), c);
        }
        statistics->sums->values[c] = (float)weighted;
        for (size_t i = 0; out && i < count; i++) {
            const double through_statistics =
                each * (plain + weighted * standardised(&job, *value_at(in, i, c), c));
            *value_at(out, i, c) = (float)(norm->gain->parts[0][c] / deviation(&job, c) *
                                           (*value_at(error, i, c) - through_statistics));
        }
    }
    if (scale != 0)
        weights_add_gradient(&(Slice){slice->backend, slice->lane, slice->first, 1}, norm->gain, ROUTE_UP,
                             NULL, statistics->sums, scale);
    if (out)
        ref_clear_padding(slice, written(out));
}
