/* The public tensor operations: each notes what it overwrites, then goes through the table. */
#include "backend/operations.h"

#include <assert.h>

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
    tensor->values = allocate_floats(backend, backend->facts.capacity * tensor->stride);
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

void tensor_finish(const Slice *slice, const Tensor *in, Tensor *out, Finish finish) {
    written(finish.slope);
    if (in->values != out->values || !is_plain_finish(&finish))
        slice->backend->tensors.finish(slice, in, written(out), &finish);
}

void tensor_activate(const Slice *slice, Activation activation, Tensor *tensor, Tensor *slope) {
    tensor_finish(slice, tensor, tensor, (Finish){.activation = activation, .slope = slope});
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
    tensor_max_pool(slice, (Window){side, side}, large, small);
}

void tensor_unpool(const Slice *slice, int side, const Tensor *large, const Tensor *error, Tensor *out) {
    tensor_max_unpool(slice, (Window){side, side}, large, error, out);
}

void tensor_max_pool(const Slice *slice, Window window, const Tensor *large, Tensor *small) {
    slice->backend->tensors.max_pool(slice, window, large, written(small));
}

void tensor_max_unpool(const Slice *slice, Window window, const Tensor *large, const Tensor *error,
                       Tensor *out) {
    slice->backend->tensors.max_unpool(slice, window, large, error, written(out));
}

void tensor_mean_pool(const Slice *slice, Window window, float scale, const Tensor *large, Tensor *small) {
    slice->backend->tensors.mean_pool(slice, window, scale, large, written(small));
}

void tensor_mean_unpool(const Slice *slice, Window window, float scale, const Tensor *small, Tensor *large) {
    slice->backend->tensors.mean_unpool(slice, window, scale, small, written(large));
}

void tensor_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large) {
    slice->backend->tensors.stretch(slice, stretch, scale, small, written(large));
}

void tensor_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small) {
    slice->backend->tensors.shrink(slice, stretch, scale, large, written(small));
}

void weights_shift(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    tensor_finish(slice, in, out, (Finish){.bias = weights, .activation = ACTIVATION_LINEAR});
}

void weights_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    slice->backend->tensors.scale(slice, weights, in, written(out));
}
