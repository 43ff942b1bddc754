/* The public operations on weights, through the table for their kind. */
#include "backend/operations.h"

#include <assert.h>

static const WeightsOperations *operations(const Backend *backend, const Weights *weights) {
    return &backend->weights[weights->spec.kind];
}

size_t weights_count(const WeightsSpec *spec) {
    const size_t outputs = spec->above.channels;
    if (spec->kind == WEIGHTS_DENSE)
        return outputs * shape_size(spec->below);
    if (spec->kind == WEIGHTS_CONVOLUTION)
        return outputs * spec->below.channels * spec->kernel * spec->kernel;
    return outputs;
}

KernelMap kernel_map(const WeightsSpec *spec, Route route) {
    const int in = spec->below.channels, out = spec->above.channels, taps = spec->kernel * spec->kernel;
    const int from = route_rises(route) ? in : out, to = route_rises(route) ? out : in;
    const bool as_stored = route == ROUTE_UP || (spec->reshaped && route == ROUTE_DOWN);
    const bool transposed_twice = route == ROUTE_DOWN_ADJOINT && !spec->reshaped;
    if (as_stored || transposed_twice)
        return (KernelMap){from, to, 0, taps, (ptrdiff_t)from * taps, 1};
    return (KernelMap){from, to, taps - 1, (ptrdiff_t)to * taps, taps, -1};
}

Weights *weights_create(Backend *backend, const WeightsSpec *spec) {
    return backend->weights[spec->kind].create(backend, spec);
}

void weights_write(Backend *backend, Weights *weights, int part, const float *values) {
    assert(part <= weights->spec.moments);
    operations(backend, weights)->write(backend, weights, part, values);
}

void weights_read(Backend *backend, const Weights *weights, int part, float *values) {
    assert(part <= weights->spec.moments);
    operations(backend, weights)->read(backend, weights, part, values);
}

void weights_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify) {
    assert(in->values != out->values);
    out->cache_fresh = false;
    operations(slice->backend, weights)->apply(slice, weights, route, in, out, rectify);
}

void weights_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                          float scale) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    assert(slice->first + slice->samples <= slice->backend->workload.batch);
    operations(slice->backend, weights)->add_gradient(slice, weights, route, in, error, scale);
}

void weights_take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    operations(backend, weights)->take_gradient(backend, weights, route, samples, values);
}

void weights_update(Backend *backend, Weights *weights, const Update *update) {
    operations(backend, weights)->update(backend, weights, update);
}
