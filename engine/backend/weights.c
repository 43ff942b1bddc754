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
    assert(in->values != out->values && values_of(finish.gate.positive) != out->values &&
           values_of(finish.gate.times) != out->values);
    const Finish first = before_softmax(finish);
    weights->operations->apply(slice, weights, route, in, out, &first);
    finish_softmax(slice, out, &finish);
}

void weights_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                          float scale) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route]);
    assert(slice->first + slice->samples <= slice->backend->workload.batch);
    weights->added[route] += slice->samples;
    weights->operations->add_gradient(slice, weights, route, in, error, scale);
}

/* A dense gradient is kept as its factors, with room for one pair from each sample. */
static bool is_complete(const Weights *weights, Route route, int samples) {
    return weights->spec.kind != WEIGHTS_DENSE || weights->added[route] == 0 ||
           weights->added[route] == samples;
}

void weights_take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values) {
    assert((int)route < DIRECTIONS && weights->spec.learns[route] && is_complete(weights, route, samples));
    weights->operations->take_gradient(backend, weights, route, values);
    weights->added[route] = 0;
}

typedef struct {
    Backend *backend;
    Weights *const *weights;
    const Update *updates;
    int count;
    Stage stage;
} Updating;

enum { PORTIONS = 1024 };

static void update_portions(const void *context, Span portions, float *scratch) {
    const Updating *job = context;
    for (int i = 0; i < job->count; i++) {
        Weights *weights = job->weights[i];
        const Portion portion = {portions, PORTIONS, .offset = (PORTIONS / 2 + i * 633) % PORTIONS};
        if (weights->operations->update[job->stage])
            weights->operations->update[job->stage](job->backend, weights, &job->updates[i], portion,
                                                    scratch);
    }
}

void weights_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count) {
    for (Stage stage = 0; stage < STAGES; stage++) {
        size_t floats = 0;
        for (int i = 0; i < count; i++)
            if (weights[i]->operations->update[stage])
                floats += weights[i]->stored * (4 + weights[i]->copies);
        if (floats > 0)
            for_spans(backend, PORTIONS, (double)floats / 4 / PORTIONS, update_portions,
                      &(Updating){backend, weights, updates, count, stage});
    }
    for (int i = 0; i < count; i++)
        for (Route route = 0; (int)route < DIRECTIONS; route++) {
            assert(is_complete(weights[i], route, updates[i].samples));
            weights[i]->added[route] = 0;
        }
}
