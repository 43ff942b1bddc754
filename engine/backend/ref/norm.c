/* Batch normalisation, from its definition. */
#include "backend/ref/ref.h"

#include <string.h>

void ref_measure(const Slice *slice, const Tensor *in, Statistics *statistics) {
    const int rows = slice->samples * pixel_count(in);
    for (int c = 0; c < statistics->channels; c++) {
        double mean = 0, variance = 0;
        for (int row = 0; row < rows; row++)
            mean += row_of(in, row)[c] / statistics->count;
        for (int row = 0; row < rows; row++)
            variance += pow(row_of(in, row)[c] - mean, 2) / statistics->count;
        statistics->mean[c] = (float)mean;
        statistics->variance[c] = (float)variance;
    }
}

void ref_recall(const Slice *slice, const Norm *norm, Statistics *statistics) {
    (void)slice;
    memcpy(statistics->mean, norm->mean->parts[0], statistics->channels * sizeof(float));
    memcpy(statistics->variance, norm->variance->parts[0], statistics->channels * sizeof(float));
}

void ref_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum,
               float unbias) {
    (void)slice;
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

static double standardised(const Normalising *job, int row, int channel) {
    return ((double)row_of(job->in, row)[channel] - job->statistics->mean[channel]) / deviation(job, channel);
}

static double normalised(const void *context, int sample, int pixel, int channel) {
    const Normalising *job = context;
    return job->norm->gain->parts[0][channel] *
               standardised(job, sample * pixel_count(job->in) + pixel, channel) +
           job->norm->shift->parts[0][channel];
}

void ref_normalise(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                   Tensor *out, const Epilogue *epilogue) {
    ref_produce(slice, normalised, &(Normalising){norm, statistics, in}, out, epilogue);
}

void ref_norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                      const Tensor *error, Tensor *out, float scale) {
    const Normalising job = {norm, statistics, in};
    const int rows = slice->samples * pixel_count(in);
    const double each = statistics->count > 0 ? 1 / statistics->count : 0;
    for (int c = 0; c < statistics->channels; c++) {
        double plain = 0, weighted = 0;
        for (int row = 0; row < rows; row++) {
            plain += row_of(error, row)[c];
            weighted += row_of(error, row)[c] * standardised(&job, row, c);
        }
        for (int row = 0; out && row < rows; row++) {
            const double through_statistics = each * (plain + weighted * standardised(&job, row, c));
            row_of(out, row)[c] = (float)(norm->gain->parts[0][c] / deviation(&job, c) *
                                          (row_of(error, row)[c] - through_statistics));
        }
        if (scale != 0) {
            norm->gain->gradients[ROUTE_UP][c] += scale * weighted;
            norm->shift->gradients[ROUTE_UP][c] += scale * plain;
        }
    }
}
