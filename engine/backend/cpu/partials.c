/* Gradients summed in an order that no thread count changes, and the weights that need nothing more. */
#include "backend/cpu/cpu.h"

#include "backend/ref/ref.h"

#include <string.h>

enum { SUM_BLOCK = 32 * PANEL, UPDATE_BLOCK = 64 * PANEL };

void partials_create(Backend *backend, Partials *partials, size_t size) {
    partials->size = round_up(size, PANEL);
    partials->count = divide_up(backend->workload.batch, backend->share);
    partials->sums = arena_allocate(backend->values, partials->count * partials->size * sizeof(float));
    partials->used = arena_allocate(backend->arena, partials->count * sizeof(bool));
}

float *partials_open(Partials *partials, int share, bool *fresh) {
    *fresh = !partials->used[share];
    partials->used[share] = true;
    return partials->sums + share * partials->size;
}

static void add_block(void *context, int task, int worker) {
    (void)worker;
    const Partials *partials = context;
    const size_t first = (size_t)task * SUM_BLOCK;
    const size_t count = partials->size - first < SUM_BLOCK ? partials->size - first : SUM_BLOCK;
    float *restrict total = partials->sums + first;
    if (!partials->used[0])
        memset(total, 0, count * sizeof(float));
    for (int share = 1; share < partials->count; share++) {
        const float *restrict sums = partials->sums + share * partials->size + first;
        if (partials->used[share])
            for (size_t i = 0; i < count; i++)
                total[i] += sums[i];
    }
}

const float *partials_close(Backend *backend, Partials *partials) {
    pool_run(backend->pool, divide_up(partials->size, SUM_BLOCK), add_block, partials);
    memset(partials->used, 0, partials->count * sizeof(bool));
    return partials->sums;
}

typedef struct {
    const Kernels *kernels;
    const Weights *weights;
    const Update *update;
} FlatUpdate;

static void update_block(void *context, int task, int worker) {
    (void)worker;
    const FlatUpdate *job = context;
    const Weights *weights = job->weights;
    const size_t first = (size_t)task * UPDATE_BLOCK;
    Block block = {.count = weights->stored - first < UPDATE_BLOCK ? weights->stored - first : UPDATE_BLOCK};
    for (int part = 0; part <= weights->spec.moments; part++)
        block.parts[part] = weights->parts[part] + first;
    for (int route = 0; route < DIRECTIONS; route++)
        if (weights->spec.learns[route])
            block.gradients[route] = weights->gradients[route] + first;
    job->kernels->update(job->update, block);
}

void cpu_update_flat(Backend *backend, Weights *weights, const Update *update) {
    FlatUpdate job = {cpu_of(backend)->kernels, weights, update};
    pool_run(backend->pool, divide_up(weights->stored, UPDATE_BLOCK), update_block, &job);
}

typedef struct {
    Weights base;
    Partials partials[DIRECTIONS];
} Channels;

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Channels *channels = arena_allocate(backend->arena, sizeof *channels);
    ref_weights_allocate(backend, &channels->base, spec, round_up(weights_count(spec), PANEL));
    for (int route = 0; route < DIRECTIONS; route++)
        if (spec->learns[route])
            partials_create(backend, &channels->partials[route], weights_count(spec));
    return &channels->base;
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                         float scale) {
    Partials *partials = &((Channels *)weights)->partials[route];
    bool fresh;
    float *sums = partials_open(partials, slice->first / slice->backend->share, &fresh);
    if (fresh)
        memset(sums, 0, partials->size * sizeof(float));
    if (weights->spec.kind == WEIGHTS_CHANNELS)
        ref_sum_channels(slice, weights, in, error, scale, sums);
    else
        ref_sum_kernel(slice, weights, route, in, error, scale, sums);
}

static void take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    (void)samples;
    const float *total = partials_close(backend, &((Channels *)weights)->partials[route]);
    memcpy(values, total, weights_count(&weights->spec) * sizeof(float));
}

static void update_channels(Backend *backend, Weights *weights, const Update *update) {
    for (Route route = 0; (int)route < DIRECTIONS; route++)
        if (weights->spec.learns[route])
            take_gradient(backend, weights, route, update->samples, weights->gradients[route]);
    cpu_update_flat(backend, weights, update);
}

const WeightsOperations cpu_channels = {
    create, ref_weights_write, ref_weights_read, ref_convolve, add_gradient, take_gradient, update_channels,
};
