/* Dense weights: their layout, and both gradients fused with the update so that each weight and moment is
 * touched once. */
#include "backend/cpu/dense.h"

#include <assert.h>
#include <string.h>

/* A task updates this many rows of one panel. */
enum { TASK_ROWS = 256 };

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Dense *dense = arena_allocate(backend->arena, sizeof *dense);
    const size_t inputs = tensor_footprint(backend, spec->below), batch = backend->workload.batch;
    dense->outputs = spec->above.channels;
    dense->panels = (int)(inputs / PANEL);
    dense->base.spec = *spec;
    dense->base.stored = inputs * dense->outputs;
    /* The parts are read side by side: staggering them keeps them out of each other's cache sets. */
    for (int part = 0; part <= spec->moments; part++) {
        const size_t stagger = (size_t)part * 3 * PANEL;
        dense->base.parts[part] =
            (float *)arena_allocate(backend->values, (dense->base.stored + stagger) * sizeof(float)) +
            stagger;
    }
    for (int route = 0; route < DIRECTIONS; route++)
        if (spec->learns[route])
            dense->factors[route] = (Factors){
                .below = arena_allocate(backend->values, batch * inputs * sizeof(float)),
                .above = arena_allocate(backend->values, batch * dense->outputs * sizeof(float)),
                .used = arena_allocate(backend->values, divide_up(batch, backend->share) * sizeof(bool)),
                .entries = arena_allocate(backend->values, batch * dense->outputs * sizeof(Entry)),
                .counts = arena_allocate(backend->arena, dense->outputs * sizeof(int)),
            };
    dense_reserve(backend, dense);
    return &dense->base;
}

/* Copies between a weights file's order and the panels. */
static void rearrange(const Backend *backend, const Dense *dense, const float *source, float *target,
                      bool packing) {
    const Shape below = dense->base.spec.below;
    const int pitch = (int)round_up(below.channels, backend->vector_width);
    const size_t pixels = (size_t)below.height * below.width;
    size_t stored = 0;
    for (int row = 0; row < dense->outputs; row++)
        for (int channel = 0; channel < below.channels; channel++)
            for (size_t pixel = 0; pixel < pixels; pixel++, stored++) {
                const size_t place = pixel * pitch + channel;
                const size_t packed = (place / PANEL * dense->outputs + row) * PANEL + place % PANEL;
                target[packing ? packed : stored] = source[packing ? stored : packed];
            }
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    rearrange(backend, (Dense *)weights, values, weights->parts[part], true);
}

static void read_part(Backend *backend, const Weights *weights, int part, float *values) {
    rearrange(backend, (const Dense *)weights, weights->parts[part], values, false);
}

static float *below_panel(const Backend *backend, const Factors *factors, int panel) {
    return factors->below + (size_t)panel * backend->workload.batch * PANEL;
}

typedef struct {
    const Slice *slice;
    const Factors *factors;
    const Tensor *below;
} Keeping;

static void keep_panel(void *context, int panel, int worker) {
    (void)worker;
    const Keeping *job = context;
    const Slice *slice = job->slice;
    float *kept = below_panel(slice->backend, job->factors, panel) + (size_t)slice->first * PANEL;
    for (int n = 0; n < slice->samples; n++)
        memcpy(kept + (size_t)n * PANEL, job->below->values + n * job->below->stride + (size_t)panel * PANEL,
               PANEL * sizeof(float));
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                         float scale) {
    const Dense *dense = (Dense *)weights;
    const Factors *factors = &dense->factors[route];
    const Tensor *below = route == ROUTE_UP ? in : error, *above = route == ROUTE_UP ? error : in;
    bool *used = &factors->used[slice->first / slice->backend->share];
    assert(!*used);
    *used = true;
    pool_run(slice->backend->pool, dense->panels, keep_panel, &(Keeping){slice, factors, below});
    for (int n = 0; n < slice->samples; n++) {
        float *restrict kept = factors->above + (size_t)(slice->first + n) * dense->outputs;
        for (int row = 0; row < dense->outputs; row++)
            kept[row] = scale * above->values[n * above->stride + row];
    }
}

typedef struct {
    Backend *backend;
    Dense *dense;
    int samples;
    const Factors *factors; /* the ones being listed */
    const Update *update;
} Job;

static void list_rows(void *context, int block, int worker) {
    (void)worker;
    const Job *job = context;
    const Factors *factors = job->factors;
    const int outputs = job->dense->outputs, samples = factors->used[0] ? job->samples : 0;
    for (int row = block * PANEL; row < at_most((block + 1) * PANEL, outputs); row++)
        factors->counts[row] = list_nonzero(factors->above + row, outputs, samples,
                                            factors->entries + (size_t)row * job->samples);
}

static void close_factors(Job *job, Route route) {
    const Backend *backend = job->backend;
    job->factors = &job->dense->factors[route];
    pool_run(backend->pool, divide_up(job->dense->outputs, PANEL), list_rows, job);
    memset(job->factors->used, 0, divide_up(backend->workload.batch, backend->share) * sizeof(bool));
}

static Sums gradient_rows(const Job *job, Route route, int panel, int first, int rows, float *out) {
    const Factors *factors = &job->dense->factors[route];
    return (Sums){
        .lists = rows,
        .entries = factors->entries + (size_t)first * job->samples,
        .entry_step = job->samples,
        .counts = factors->counts + first,
        .panel = below_panel(job->backend, factors, panel),
        .out = out,
        .ahead = factors->below,
        .out_step = PANEL,
    };
}

static void take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    Job job = {.backend = backend, .dense = (Dense *)weights, .samples = samples};
    const int outputs = job.dense->outputs;
    Arena *temporary = arena_create();
    float *packed = arena_allocate(temporary, weights->stored * sizeof(float));
    close_factors(&job, route);
    for (int panel = 0; panel < job.dense->panels; panel++) {
        const Sums sums =
            gradient_rows(&job, route, panel, 0, outputs, packed + (size_t)panel * outputs * PANEL);
        cpu_of(backend)->kernels->sum_rows(&sums);
    }
    rearrange(backend, job.dense, packed, values, false);
    arena_destroy(temporary);
}

static void update_rows(void *context, int task, int worker) {
    (void)worker;
    const Job *job = context;
    const Weights *weights = &job->dense->base;
    const int outputs = job->dense->outputs, blocks = divide_up(outputs, TASK_ROWS);
    const int panel = task / blocks, first = task % blocks * TASK_ROWS,
              rows = at_most(TASK_ROWS, outputs - first);
    Block block = {.count = (size_t)rows * PANEL};
    for (int part = 0; part <= weights->spec.moments; part++)
        block.parts[part] = weights->parts[part] + ((size_t)panel * outputs + first) * PANEL;
    Sums gradients[DIRECTIONS] = {0};
    for (Route route = 0; (int)route < DIRECTIONS; route++)
        if (weights->spec.learns[route])
            gradients[route] = gradient_rows(job, route, panel, first, rows, NULL);
    cpu_of(job->backend)->kernels->update_rows(job->update, gradients, block);
}

static void update_dense(Backend *backend, Weights *weights, const Update *update) {
    Job job = {.backend = backend, .dense = (Dense *)weights, .samples = update->samples, .update = update};
    for (Route route = 0; (int)route < DIRECTIONS; route++)
        if (weights->spec.learns[route])
            close_factors(&job, route);
    pool_run(backend->pool, job.dense->panels * divide_up(job.dense->outputs, TASK_ROWS), update_rows, &job);
}

static void apply_finished(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                           const Finish *finish) {
    cpu_finish_product(slice, weights, route, in, out, finish, dense_apply);
}

const WeightsOperations cpu_dense = {
    create, write_part, read_part, apply_finished, add_gradient, take_gradient, update_dense,
};
