/* The public operations on weights, through the table for their kind. */
#include "backend/operations.h"

#include <assert.h>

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

Weights *weights_create(Backend *backend, const WeightsSpec *spec) {
    WeightsSpec complete = *spec;
    complete.stride = at_least(spec->stride, 1);
    assert(!spec->reshaped || spec->kind == WEIGHTS_DENSE ||
           (spec->kind != WEIGHTS_DEPTHWISE && complete.stride == 1));
    const WeightsOperations *operations = backend->operations_for(&complete);
    Weights *weights = operations->create(backend, &complete);
    weights->operations = operations;
    return weights;
}

void weights_write(Backend *backend, Weights *weights, int part, const float *values) {
    assert(part <= weights->spec.moments);
    if (!backend->workload.dry)
        weights->operations->write(backend, weights, part, values);
}

void weights_read(Backend *backend, const Weights *weights, int part, float *values) {
    assert(part <= weights->spec.moments);
    weights->operations->read(backend, weights, part, values);
}

void weights_map(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, Finish finish) {
    assert(in->values != out->values);
    written(finish.slope);
    weights->operations->apply(slice, weights, route, in, written(out), &finish);
}

void weights_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify) {
    weights_map(slice, weights, route, in, out,
                (Finish){.activation = rectify ? ACTIVATION_RELU : ACTIVATION_LINEAR});
}

void weights_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                          float scale) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    assert(slice->first + slice->samples <= slice->backend->workload.batch);
    weights->operations->add_gradient(slice, weights, route, in, error, scale);
}

void weights_take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    weights->operations->take_gradient(backend, weights, route, samples, values);
}

void weights_update(Backend *backend, Weights *weights, const Update *update) {
    weights->operations->update(backend, weights, update);
}

void weights_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count) {
    for (int i = 0; i < count; i++)
        weights_update(backend, weights[i], &updates[i]);
}
