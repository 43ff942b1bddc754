/* Depthwise weights, which lie as [tap, pitch]. */
#include "backend/cpu/cpu.h"

#include <string.h>

static int tap_count(const WeightsSpec *spec) {
    return spec->kernel * spec->kernel;
}

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Weights *weights = arena_allocate(backend->arena, sizeof *weights);
    const size_t stored = (size_t)tap_count(spec) * pitch_of(backend, spec->above.channels);
    weights_allocate(backend, weights, spec, stored,
                     copies_for(backend, rows_in_slice(backend, spec->above) / FEWEST_SHARED_ROWS));
    return weights;
}

static size_t place_of(const Weights *weights, size_t index) {
    const size_t taps = tap_count(&weights->spec);
    return index % taps * (weights->stored / taps) + index / taps;
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    (void)backend;
    for (size_t i = 0; i < weights_count(&weights->spec); i++)
        weights->parts[part][place_of(weights, i)] = values[i];
}

static void unpack(const Weights *weights, const float *packed, float *values) {
    for (size_t i = 0; i < weights_count(&weights->spec); i++)
        values[i] = packed[place_of(weights, i)];
}

static void read_part(Backend *backend, const Weights *weights, int part, float *values) {
    (void)backend;
    unpack(weights, weights->parts[part], values);
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    total_gradient(backend, weights, route, WHOLE);
    unpack(weights, weights->gradients[route], values);
    memset(weights->gradients[route], 0, weights->stored * sizeof(float));
}

typedef struct {
    const Slice *slice;
    const Weights *weights;
    Route route;
    const Tensor *below, *above;
    RawEpilogue epilogue;
    float scale;
} Job;

static Windows windows_of(const Job *job, Span pixels) {
    const WeightsSpec *spec = &job->weights->spec;
    return (Windows){job->below, job->above, spec->kernel, spec->stride, spec->padding, pixels};
}

static double cycles_for_pixel(const Weights *weights) {
    return (double)weights->stored / 12;
}

static void apply_to_pixels(const void *context, Span pixels, float *scratch) {
    (void)scratch;
    const Job *job = context;
    const Windows windows = windows_of(job, pixels);
    kernels_of(job->slice->backend)
        ->depthwise(&windows, route_rises(job->route), job->weights->parts[0], &job->epilogue);
}

static void apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                  const Epilogue *epilogue) {
    const bool rises = route_rises(route);
    for_spans(slice->backend, slice->samples * pixel_count(out), cycles_for_pixel(weights), apply_to_pixels,
              &(Job){slice, weights, route, rises ? in : out, rises ? out : in, raw_epilogue(out, epilogue)});
}

static void add_shares(const void *context, Span shares, float *scratch) {
    (void)scratch;
    const Job *job = context;
    const Backend *backend = job->slice->backend;
    for (int share = shares.first; share < shares.end; share++) {
        const Windows windows = windows_of(job, even_part(job->slice->samples * pixel_count(job->above),
                                                          share, shares_in_slice(backend, job->weights)));
        kernels_of(backend)->depthwise_gradient(&windows, job->scale,
                                                share_gradient(job->slice, job->weights, job->route, share));
    }
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                         const Tensor *error, float scale) {
    const Job job = {
        slice,         weights, route, route == ROUTE_UP ? in : error, route == ROUTE_UP ? error : in,
        .scale = scale};
    const int shares = shares_in_slice(slice->backend, weights);
    for_spans(slice->backend, shares,
              cycles_for_pixel(weights) * slice->samples * pixel_count(job.above) / shares, add_shares, &job);
}

const WeightsOperations cpu_depthwise = {
    create, write_part, read_part, apply, add_gradient, take_gradient, {[STAGE_STEP] = step_weights},
};
