/* What needs sums over all pixels: the gradients of channels and of depthwise kernels, and normalisation. */
#include "backend/cuda/table.h"

enum { WANTED_BLOCKS = 1024, LEAST_ROWS_EACH = 8 };

/* `a` is the sliding's small tensor. */
static Summed sum_under(const Slice *slice, const Tensor *a, const Tensor *b, Sliding sliding) {
    Gpu *gpu = gpu_of(slice);
    const int channels = a->shape.channels, rows = slice->samples * pixel_count(a);
    const int width = at_most(channels, WARP), groups = divide_up(channels, width);
    const int taps = at_least(sliding.kernel * sliding.kernel, 1);
    const int parts =
        at_most(divide_up(WANTED_BLOCKS, groups * taps), divide_up(rows, THREADS / width * LEAST_ROWS_EACH));
    Sums *sums = gpu_scratch(gpu, (size_t)taps * channels * parts * sizeof *sums / sizeof(float));
    const Summing job = {
        gpu_reads(gpu, a->values), gpu_reads(gpu, values_of(b)), gpu_writes(gpu, sums), sliding, rows, width};
    gpu_launch(gpu, (const void *)sum_kernel, (unsigned[]){groups, parts, taps}, THREADS, &job, sizeof job);
    return (Summed){gpu_reads(gpu, sums), taps * channels, parts};
}

/* The next launch must be the one that reads them. */
static Summed sum_channels(const Slice *slice, const Tensor *a, const Tensor *b) {
    return sum_under(slice, a, b, (Sliding){.small = a->shape});
}

static Growing growing(const Slice *slice, const Weights *weights, Route route) {
    return (Growing){gpu_writes(gpu_of(slice), weights->gradients[route]),
                     gradient_so_far(slice, weights, route)};
}

void gpu_channels_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                           const Tensor *error, float scale) {
    Gpu *gpu = gpu_of(slice);
    const Summed summed = sum_channels(slice, error, in);
    LAUNCH(gpu, channel_gradient_kernel, summed.channels * WARP,
           (ChannelGradient){summed, growing(slice, weights, route),
                             in ? gpu_reads(gpu, weights->parts[0]) : NULL, in != NULL, scale});
}

void gpu_depthwise_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                            const Tensor *error, float scale) {
    const WeightsSpec *spec = &weights->spec;
    const Summed summed =
        sum_under(slice, route_rises(route) ? error : in, route_rises(route) ? in : error,
                  (Sliding){spec->below, spec->above, spec->kernel, spec->stride, spec->padding});
    LAUNCH(gpu_of(slice), channel_gradient_kernel, summed.channels * WARP,
           (ChannelGradient){summed, growing(slice, weights, route), NULL, true, scale});
}

void gpu_prepare_statistics(Backend *backend, Statistics *statistics) {
    statistics->work = allocate_floats(backend, 2 * statistics->channels);
}

void gpu_measure(const Slice *slice, const Tensor *in, Statistics *statistics) {
    Gpu *gpu = gpu_of(slice);
    const Summed summed = sum_channels(slice, in, in);
    LAUNCH(gpu, measure_kernel, summed.channels * WARP,
           (Measuring){summed, gpu_writes(gpu, statistics->mean), gpu_writes(gpu, statistics->variance),
                       statistics->count});
}

void gpu_recall(const Slice *slice, const Norm *norm, Statistics *statistics) {
    const int count = statistics->channels;
    gpu_copy(gpu_of(slice),
             (Copying){norm->mean->parts[0], statistics->mean, .width = count, .count = count});
    gpu_copy(gpu_of(slice),
             (Copying){norm->variance->parts[0], statistics->variance, .width = count, .count = count});
}

void gpu_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum,
               float unbias) {
    Gpu *gpu = gpu_of(slice);
    LAUNCH(gpu, track_kernel, statistics->channels,
           (Tracking){gpu_reads(gpu, statistics->mean), gpu_reads(gpu, statistics->variance),
                      gpu_writes(gpu, norm->mean->parts[0]), gpu_writes(gpu, norm->variance->parts[0]),
                      momentum, unbias, statistics->channels});
}

static Normalising normalising(Gpu *gpu, const Norm *norm, const Statistics *statistics, const Tensor *in) {
    return (Normalising){
        .in = gpu_reads(gpu, values_of(in)),
        .gain = gpu_reads(gpu, norm->gain->parts[0]),
        .shift = gpu_reads(gpu, norm->shift->parts[0]),
        .mean = gpu_reads(gpu, statistics->mean),
        .variance = gpu_reads(gpu, statistics->variance),
        .each = statistics->count > 0 ? 1 / statistics->count : 0,
        .epsilon = norm->epsilon,
    };
}

void gpu_normalise(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                   Tensor *out, const Epilogue *epilogue) {
    Normalising job = normalising(gpu_of(slice), norm, statistics, in);
    job.epilogue = gpu_result(slice, out, epilogue);
    LAUNCH(gpu_of(slice), normalise_kernel, threads_for_several(slice, out), job);
}

void gpu_norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                      const Tensor *error, Tensor *out, float scale) {
    Gpu *gpu = gpu_of(slice);
    const Summed summed = sum_channels(slice, error, in);
    Normalising job = normalising(gpu, norm, statistics, NULL);
    job.summed = summed;
    job.through = gpu_writes(gpu, statistics->work);
    job.scale = scale;
    if (scale != 0) {
        job.gain_gradient = growing(slice, norm->gain, ROUTE_UP);
        job.shift_gradient = growing(slice, norm->shift, ROUTE_UP);
    }
    LAUNCH(gpu, norm_gradients_kernel, summed.channels * WARP, job);
    if (!out)
        return;
    job = normalising(gpu, norm, statistics, in);
    job.epilogue = gpu_result(slice, out, &PLAIN);
    job.error = gpu_reads(gpu, error->values);
    job.through = (float *)gpu_reads(gpu, statistics->work);
    LAUNCH(gpu, norm_adjoint_kernel, threads_for_several(slice, out), job);
}
