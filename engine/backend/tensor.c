/* Creating tensors, and the operations on them that go through the table. */
#include "backend/operations.h"

#include <assert.h>

size_t tensor_footprint(const Backend *backend, Shape shape) {
    return (size_t)pitch_of(backend, shape.channels) * pixels_in(shape);
}

static Tensor *describe(Backend *backend, Shape shape) {
    Tensor *tensor = arena_allocate(backend->arena, sizeof *tensor);
    *tensor = (Tensor){shape, pitch_of(backend, shape.channels), tensor_footprint(backend, shape)};
    return tensor;
}

Tensor *tensor_create(Backend *backend, Shape shape) {
    Tensor *tensor = describe(backend, shape);
    tensor->values = allocate_floats(backend, backend->facts.capacity * tensor->stride);
    return tensor;
}

/* A flat tensor is small, and has memory of its own: shared, its samples would lie in another thread's cache.
 */
Tensor *tensor_view(Backend *backend, Tensor *storage, Shape shape) {
    if (pixels_in(shape) == 1)
        return tensor_create(backend, shape);
    Tensor *view = describe(backend, shape);
    assert(view->stride <= storage->stride);
    view->values = storage->values;
    return view;
}

void tensor_write(const Slice *slice, Tensor *tensor, const float *values) {
    OPERATION(slice->backend, write)(slice, tensor, values);
}

void tensor_read(const Slice *slice, const Tensor *tensor, float *values) {
    OPERATION(slice->backend, read)(slice, tensor, values);
}

RawEpilogue raw_epilogue(const Tensor *out, const Epilogue *epilogue) {
    return (RawEpilogue){
        .out = out->values,
        .slope = values_of(epilogue->slope),
        .bias = epilogue->bias ? epilogue->bias->parts[0] : NULL,
        .plus = values_of(epilogue->plus),
        .positive = values_of(epilogue->gate.positive),
        .times = values_of(epilogue->gate.times),
        .activation = epilogue->activation == ACTIVATION_RELU_PASS && !epilogue->slope ? ACTIVATION_RELU
                                                                                       : epilogue->activation,
        .capped = epilogue->gate.capped,
        .channels = out->shape.channels,
        .pitch = out->pitch,
    };
}

Epilogue before_softmax(Epilogue epilogue) {
    return epilogue.activation == ACTIVATION_SOFTMAX
               ? (Epilogue){epilogue.bias, epilogue.plus, ACTIVATION_LINEAR}
               : epilogue;
}

void finish_softmax(const Slice *slice, Tensor *out, const Epilogue *epilogue) {
    if (epilogue->activation != ACTIVATION_SOFTMAX)
        return;
    OPERATION(slice->backend, softmax)(slice, out);
    tensor_finish(
        slice, out, out,
        (Epilogue){.activation = ACTIVATION_LINEAR, .slope = epilogue->slope, .gate = epilogue->gate});
}

void tensor_finish(const Slice *slice, const Tensor *in, Tensor *out, Epilogue epilogue) {
    const Epilogue first = before_softmax(epilogue);
    if (in->values != out->values || first.bias || first.plus || first.activation != ACTIVATION_LINEAR ||
        first.slope || first.gate.positive || first.gate.times)
        OPERATION(slice->backend, finish)(slice, in, out, &first);
    finish_softmax(slice, out, &epilogue);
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
    OPERATION(slice->backend, mix)(slice, out, gate, present, kept);
}

void tensor_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                          int count) {
    assert(from_first + count <= from->shape.channels && to_first + count <= to->shape.channels);
    OPERATION(slice->backend, copy_channels)(slice, from, from_first, to, to_first, count);
}

void tensor_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to) {
    assert(from->values != to->values);
    OPERATION(slice->backend, copy_samples)(slice, from, first, to);
}

void tensor_mean_samples(const Slice *slice, const Tensor *in, Tensor *out) {
    OPERATION(slice->backend, mean_samples)(slice, in, out);
}

void tensor_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys) {
    OPERATION(slice->backend, draw_mask)(slice, mask, share, keys);
}

void tensor_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out) {
    OPERATION(slice->backend, map)(slice, map, parameter, in, out);
}

void tensor_largest(const Slice *slice, const Tensor *flat, int *places) {
    OPERATION(slice->backend, largest)(slice, flat, places);
}

void tensor_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums) {
    OPERATION(slice->backend, dot)(slice, a, b, sums);
}

void tensor_sum_units(const Slice *slice, const Tensor *in, Tensor *numbers) {
    assert(shape_size(numbers->shape) == 1);
    OPERATION(slice->backend, sum_units)(slice, in, numbers);
}

void tensor_spread(const Slice *slice, const Tensor *numbers, Tensor *out) {
    assert(shape_size(numbers->shape) == 1);
    OPERATION(slice->backend, spread)(slice, numbers, out);
}

void tensor_select(const Slice *slice, const Tensor *condition, const Tensor *a, const Tensor *b,
                   Tensor *out) {
    assert(condition->stride == out->stride && a->stride == out->stride && b->stride == out->stride);
    OPERATION(slice->backend, select)(slice, condition, a, b, out);
}

void tensor_mark_largest(const Slice *slice, const Tensor *in, Tensor *out) {
    OPERATION(slice->backend, mark_largest)(slice, in, out);
}

void tensor_draw(const Slice *slice, Tensor *out, bool normal, const uint64_t *keys) {
    OPERATION(slice->backend, draw)(slice, out, normal, keys);
}

void tensor_reshape(const Slice *slice, const Tensor *from, Tensor *to) {
    assert(shape_size(from->shape) == shape_size(to->shape) && from->values != to->values);
    assert(pixel_count(from) == 1 || pixel_count(to) == 1);
    OPERATION(slice->backend, reshape)(slice, from, to);
}

static void resample(const Slice *slice, Resampling job) {
    OPERATION(slice->backend, resample)(slice, &job);
}

void tensor_max_pool(const Slice *slice, Window window, const Tensor *large, Tensor *small) {
    resample(slice, (Resampling){POOL_MAX, large, small, .window = window});
}

void tensor_max_unpool(const Slice *slice, Window window, const Tensor *large, const Tensor *error,
                       Tensor *out) {
    resample(slice, (Resampling){UNPOOL_MAX, out, error, .compared = large, .window = window});
}

void tensor_mean_pool(const Slice *slice, Window window, float scale, const Tensor *large, Tensor *small) {
    resample(slice, (Resampling){POOL_MEAN, large, small, .window = window, .scale = scale});
}

void tensor_mean_unpool(const Slice *slice, Window window, float scale, const Tensor *small, Tensor *large) {
    resample(slice, (Resampling){UNPOOL_MEAN, large, small, .window = window, .scale = scale});
}

void tensor_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large) {
    resample(slice, (Resampling){STRETCH, large, small, .stretch = stretch, .scale = scale});
}

void tensor_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small) {
    resample(slice, (Resampling){SHRINK, large, small, .stretch = stretch, .scale = scale});
}

void weights_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    OPERATION(slice->backend, scale)(slice, weights, in, out);
}
