/* The public operations on weights, through the table for their kind. */
#include "backend/operations.h"

#include <assert.h>
#include <string.h>

size_t weights_count(const WeightsSpec *spec) {
    const size_t outputs = spec->above.channels;
    if (spec->kind == WEIGHTS_DENSE)
        return outputs * shape_size(spec->below);
    if (spec->kind == WEIGHTS_CONVOLUTION)
        return outputs * spec->below.channels * spec->kernel * spec->kernel;
    return spec->kind == WEIGHTS_DEPTHWISE ? outputs * spec->kernel * spec->kernel : outputs;
}

KernelMap kernel_map(const WeightsSpec *spec, Route route) {
    const int in = spec->below.channels, out = spec->above.channels, taps = spec->kernel * spec->kernel;
    const int from = route_rises(route) ? in : out, to = route_rises(route) ? out : in;
    const bool as_stored = route == ROUTE_UP || (spec->reshaped && route == ROUTE_DOWN);
    const bool transposed_twice = route == ROUTE_DOWN_ADJOINT && !spec->reshaped;
    if (spec->kind == WEIGHTS_DEPTHWISE)
        return (KernelMap){from, to, route_rises(route) ? 0 : taps - 1, 0, taps, route_rises(route) ? 1 : -1};
    if (as_stored || transposed_twice)
        return (KernelMap){from, to, 0, taps, (ptrdiff_t)from * taps, 1};
    return (KernelMap){from, to, taps - 1, (ptrdiff_t)to * taps, taps, -1};
}

void weights_allocate(Backend *backend, Weights *weights, const WeightsSpec *spec, size_t stored,
                      int copies) {
    weights->spec = *spec;
    weights->stored = stored;
    weights->copies = copies;
    /* The parts are read side by side: a gap after each keeps them out of each other's cache sets. */
    for (int part = 0; part <= spec->moments; part++)
        weights->parts[part] = allocate_floats(backend, stored + (stored % 1024 ? 0 : 3 * PANEL));
    for (int route = 0; route < DIRECTIONS && copies > 0; route++)
        if (spec->learns[route])
            weights->gradients[route] = allocate_floats(backend, copies * stored);
}

Weights *weights_create_plain(Backend *backend, const WeightsSpec *spec) {
    Weights *weights = arena_allocate(backend->arena, sizeof *weights);
    weights_allocate(backend, weights, spec, weights_count(spec), 1);
    return weights;
}

Weights *weights_create(Backend *backend, const WeightsSpec *spec) {
    WeightsSpec complete = *spec;
    complete.stride = at_least(spec->stride, 1);
    complete.turns = at_least(spec->turns, 1);
    assert(!spec->reshaped || spec->kind == WEIGHTS_DENSE ||
           (spec->kind != WEIGHTS_DEPTHWISE && complete.stride == 1));
    const WeightsOperations *operations = OPERATION(backend, operations_for)(&complete);
    Weights *weights = operations->create(backend, &complete);
    weights->operations = operations;
    return weights;
}

void weights_write(Backend *backend, Weights *weights, int part, const float *values) {
    assert(part <= weights->spec.moments);
    if (backend->workload.dry)
        return;
    /* Divergence leaves NaN in the padding too. A GPU's weights have no padding. */
    if (weights->stored > weights_count(&weights->spec))
        memset(weights->parts[part], 0, weights->stored * sizeof(float));
    weights->operations->write(backend, weights, part, values);
}

void weights_read(Backend *backend, const Weights *weights, int part, float *values) {
    assert(part <= weights->spec.moments);
    weights->operations->read(backend, weights, part, values);
}

void weights_map(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                 Epilogue epilogue) {
    assert(in->values != out->values && values_of(epilogue.gate.positive) != out->values &&
           values_of(epilogue.gate.times) != out->values);
    const Epilogue first = before_softmax(epilogue);
    weights->operations->apply(slice, weights, route, in, out, &first);
    finish_softmax(slice, out, &epilogue);
}

void weights_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                          float scale) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    assert(slice->first + slice->samples <= slice->backend->workload.batch);
    weights->added[route] += slice->samples;
    weights->operations->add_gradient(slice, weights, route, in, error, scale);
}

/* A dense gradient is kept as its factors, so every sample must have added equally often. */
static void forget_gradient(const Backend *backend, Weights *weights, Route route, int samples) {
    int *turns = weights->turns[route];
    if (turns) {
        assert(weights->added[route] == turns[0] * samples);
        memset(turns, 0, backend->workload.batch * sizeof *turns);
    }
    weights->added[route] = 0;
}

void weights_take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    weights->operations->take_gradient(backend, weights, route, values);
    forget_gradient(backend, weights, route, samples);
}

void weights_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count) {
    OPERATION(backend, update_all)(backend, weights, updates, count);
    for (int i = 0; i < count; i++)
        for (Route route = 0; (int)route < DIRECTIONS; route++)
            forget_gradient(backend, weights[i], route, updates[i].samples);
}
