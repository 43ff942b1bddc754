/* Convolution weights: a packed filter for each route, and slices cut into shares. */
#include "backend/cpu/cpu.h"

#include "backend/ref/ref.h"

#include <string.h>

typedef struct {
    Weights base;
    bool winograd;
    int filter_count; /* unless reshaped, the adjoints reuse the first two */
    float *filters[ROUTE_COUNT];
    Partials partials[DIRECTIONS];
} Filters;

static size_t pitch_of(const Backend *backend, int channels) {
    return round_up(channels, backend->vector_width);
}

static size_t larger_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Filters *self = arena_allocate(backend->arena, sizeof *self);
    ref_weights_allocate(backend, &self->base, spec, round_up(weights_count(spec), PANEL));
    self->winograd = cpu_of(backend)->winograd && spec->kernel == 3;
    self->filter_count = spec->reshaped ? ROUTE_COUNT : DIRECTIONS;

    const size_t in = pitch_of(backend, spec->below.channels), out = pitch_of(backend, spec->above.channels);
    const size_t plain_size = in * out * spec->kernel * spec->kernel, widest = larger_size(in, out);
    const size_t filter_size = self->winograd ? winograd_filter_size(in, out) : plain_size;
    for (int route = 0; route < self->filter_count; route++)
        self->filters[route] = arena_allocate(backend->values, filter_size * sizeof(float));
    for (int route = 0; route < DIRECTIONS; route++)
        if (spec->learns[route])
            partials_create(backend, &self->partials[route], plain_size);

    const size_t spectrum =
        winograd_size(backend, (Shape){(int)widest, spec->below.height, spec->below.width});
    cpu_reserve(backend, (size_t[SCRATCH_KINDS]){
                             [SCRATCH_INPUT] =
                                 self->winograd ? spectrum : direct_size(spec->below, widest, spec->kernel),
                             [SCRATCH_OUTPUT] = self->winograd ? spectrum : 0,
                             [SCRATCH_KERNEL] = filter_size,
                             [SCRATCH_ZEROS] = widest,
                             [SCRATCH_DISCARD] = widest,
                         });
    return &self->base;
}

/* Copies between a weights file's order and a route's [tap, from pitch, to pitch]. */
static void rearrange(const Backend *backend, const WeightsSpec *spec, Route route, const float *source,
                      float *target, bool packing) {
    const KernelMap map = kernel_map(spec, route);
    const size_t to_pitch = pitch_of(backend, map.to_count),
                 plane = pitch_of(backend, map.from_count) * to_pitch;
    for (int from = 0; from < map.from_count; from++)
        for (int tap = 0; tap < spec->kernel * spec->kernel; tap++) {
            const size_t packed = tap * plane + from * to_pitch;
            const ptrdiff_t stored = map.first + from * map.from_step + tap * map.tap_step;
            if (packing)
                for (int to = 0; to < map.to_count; to++)
                    target[packed + to] = source[stored + to * map.to_step];
            else
                for (int to = 0; to < map.to_count; to++)
                    target[stored + to * map.to_step] = source[packed + to];
        }
}

typedef struct {
    Backend *backend;
    Filters *self;
    const float *totals[DIRECTIONS];
} Upkeep;

static void pack_filter(void *context, int route, int worker) {
    const Upkeep *job = context;
    const Filters *self = job->self;
    const WeightsSpec *spec = &self->base.spec;
    const size_t plane =
        pitch_of(job->backend, spec->below.channels) * pitch_of(job->backend, spec->above.channels);
    float *taps = self->winograd ? scratch_of(job->backend, worker, SCRATCH_KERNEL) : self->filters[route];
    memset(taps, 0, plane * spec->kernel * spec->kernel * sizeof(float));
    rearrange(job->backend, spec, route, self->base.parts[0], taps, true);
    if (self->winograd)
        winograd_pack(job->backend, taps, plane, self->filters[route]);
}

static void pack_filters(Backend *backend, Filters *self) {
    pool_run(backend->pool, self->filter_count, pack_filter, &(Upkeep){.backend = backend, .self = self});
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    ref_weights_write(backend, weights, part, values);
    if (part == 0)
        pack_filters(backend, (Filters *)weights);
}

typedef struct {
    const Slice *slice;
    Filters *self;
    Route route;
    Tensor *in;
    const Tensor *other;
    bool rectify;
    float scale;
} Pass;

static Convolution share_of(const Pass *pass, int share, int worker) {
    Backend *backend = pass->slice->backend;
    const int first = share * backend->share, samples = at_most(backend->share, pass->slice->samples - first);
    return (Convolution){backend,  worker,     pass->self->base.spec.kernel, first, samples,
                         pass->in, pass->other};
}

static void for_shares(Pass *pass, TaskFunction function) {
    const Backend *backend = pass->slice->backend;
    pool_run(backend->pool, divide_up(pass->slice->samples, backend->share), function, pass);
    if (pass->self->winograd)
        pass->in->cache_fresh = pass->in->cache != NULL;
}

static void apply_share(void *context, int share, int worker) {
    const Pass *pass = context;
    const Convolution job = share_of(pass, share, worker);
    const Route twin = route_rises(pass->route) ? ROUTE_UP : ROUTE_DOWN;
    const float *filter = pass->self->filters[pass->self->base.spec.reshaped ? pass->route : twin];
    (pass->self->winograd ? winograd_apply : direct_apply)(&job, filter, pass->rectify);
    cpu_clear_tails(job.other, job.first, job.samples);
}

static void apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify) {
    for_shares(&(Pass){slice, (Filters *)weights, route, in, out, .rectify = rectify}, apply_share);
}

static void gradient_share(void *context, int share, int worker) {
    const Pass *pass = context;
    const Convolution job = share_of(pass, share, worker);
    bool fresh;
    float *taps = partials_open(&pass->self->partials[pass->route],
                                pass->slice->first / job.backend->share + share, &fresh);
    (pass->self->winograd ? winograd_gradient : direct_gradient)(&job, pass->scale, !fresh, taps);
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                         float scale) {
    for_shares(&(Pass){slice, (Filters *)weights, route, in, error, .scale = scale}, gradient_share);
}

static void take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    (void)samples;
    const float *total = partials_close(backend, &((Filters *)weights)->partials[route]);
    rearrange(backend, &weights->spec, route, total, values, false);
}

static void unpack_gradient(void *context, int route, int worker) {
    (void)worker;
    const Upkeep *job = context;
    const Weights *weights = &job->self->base;
    if (job->totals[route])
        rearrange(job->backend, &weights->spec, route, job->totals[route], weights->gradients[route], false);
}

static void update_filters(Backend *backend, Weights *weights, const Update *update) {
    Upkeep job = {.backend = backend, .self = (Filters *)weights};
    for (int route = 0; route < DIRECTIONS; route++)
        if (weights->spec.learns[route])
            job.totals[route] = partials_close(backend, &job.self->partials[route]);
    pool_run(backend->pool, DIRECTIONS, unpack_gradient, &job);
    cpu_update_flat(backend, weights, update);
    pack_filters(backend, job.self);
}

static void apply_finished(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                           const Finish *finish) {
    cpu_finish_product(slice, weights, route, in, out, finish, apply);
}

const WeightsOperations cpu_convolution = {
    create, write_part, ref_weights_read, apply_finished, add_gradient, take_gradient, update_filters,
};
