/* The public tensor operations: each notes what it overwrites, then goes through the table. */
#include "backend/operations.h"

#include <assert.h>

static Tensor *written(Tensor *tensor) {
    tensor->cache_fresh = false;
    return tensor;
}

size_t tensor_footprint(const Backend *backend, Shape shape) {
    return round_up(round_up(shape.channels, backend->vector_width) * shape.height * shape.width, PANEL);
}

static Tensor *describe(Backend *backend, Shape shape) {
    Tensor *tensor = arena_allocate(backend->arena, sizeof *tensor);
    tensor->shape = shape;
    tensor->pitch = (int)round_up(shape.channels, backend->vector_width);
    tensor->stride = tensor_footprint(backend, shape);
    return tensor;
}

Tensor *tensor_create(Backend *backend, Shape shape, bool reused) {
    Tensor *tensor = describe(backend, shape);
    tensor->values = arena_allocate(backend->arena, backend->facts.capacity * tensor->stride * sizeof(float));
    if (reused && backend->tensors.prepare_reuse)
        backend->tensors.prepare_reuse(backend, tensor);
    return tensor;
}

Tensor *tensor_view(Backend *backend, Tensor *storage, Shape shape) {
    Tensor *view = describe(backend, shape);
    assert(view->stride <= storage->stride && !storage->cache);
    view->values = storage->values;
    return view;
}

void tensor_write(const Slice *slice, Tensor *tensor, const float *values) {
    slice->backend->tensors.write(slice, written(tensor), values);
}

void tensor_read(const Slice *slice, const Tensor *tensor, float *values) {
    slice->backend->tensors.read(slice, tensor, values);
}

void tensor_activate(const Slice *slice, Activation activation, Tensor *tensor, Tensor *slope) {
    if (activation != ACTIVATION_LINEAR || slope)
        slice->backend->tensors.activate(slice, activation, written(tensor), slope ? written(slope) : NULL);
}

void tensor_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count) {
    Term present[MAX_TERMS];
    int kept = 0;
    assert(count <= MAX_TERMS);
    for (int i = 0; i < count; i++)
        if (terms[i].tensor && terms[i].scale != 0) {
            assert(terms[i].tensor->stride == out->stride);
            present[kept++] = terms[i];
        }
    slice->backend->tensors.mix(slice, written(out), gate, present, kept);
}

void tensor_pool(const Slice *slice, int side, const Tensor *large, Tensor *small) {
    slice->backend->tensors.pool(slice, side, large, written(small));
}

void tensor_unpool(const Slice *slice, int side, const Tensor *large, const Tensor *error, Tensor *out) {
    slice->backend->tensors.unpool(slice, side, large, error, written(out));
}

void tensor_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large) {
    slice->backend->tensors.stretch(slice, stretch, scale, small, written(large));
}

void tensor_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small) {
    slice->backend->tensors.shrink(slice, stretch, scale, large, written(small));
}

void weights_shift(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    slice->backend->tensors.shift(slice, weights, in, written(out));
}

void weights_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    slice->backend->tensors.scale(slice, weights, in, written(out));
}
