/* Dense and convolutional products straight from their definitions, summed in double precision. */
#include "backend/ref/ref.h"

#include <stdio.h>

static float finish(double sum, bool rectify) {
    return rectify && sum <= 0 ? 0 : (float)sum;
}

static float *unit_of(const Tensor *tensor, int sample, size_t unit) {
    return &tensor->values[sample * tensor->stride + column_place(tensor->shape, tensor->pitch, unit)];
}

static size_t dense_index(Route route, size_t from, size_t from_count, size_t to, size_t to_count) {
    return route_rises(route) ? to * from_count + from : from * to_count + to;
}

static void dense_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                        bool rectify) {
    const size_t from_count = shape_size(in->shape), to_count = shape_size(out->shape);
    ref_clear(slice, out);
    for (int n = 0; n < slice->samples; n++)
        for (size_t to = 0; to < to_count; to++) {
            double sum = 0;
            for (size_t from = 0; from < from_count; from++)
                sum += (double)weights->parts[0][dense_index(route, from, from_count, to, to_count)] *
                       *unit_of(in, n, from);
            *unit_of(out, n, to) = finish(sum, rectify);
        }
}

static void dense_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in,
                               const Tensor *error, float scale) {
    const size_t from_count = shape_size(in->shape), to_count = shape_size(error->shape);
    for (size_t to = 0; to < to_count; to++)
        for (size_t from = 0; from < from_count; from++) {
            double sum = 0;
            for (int n = 0; n < slice->samples; n++)
                sum += (double)*unit_of(error, n, to) * *unit_of(in, n, from);
            weights->gradients[route][dense_index(route, from, from_count, to, to_count)] += scale * sum;
        }
}

/* The input under a kernel's tap when it is centred on (y, x), or NULL beyond the edge. */
static const float *under_tap(const Tensor *in, int kernel, int tap, int sample, int y, int x) {
    y += tap / kernel - kernel / 2;
    x += tap % kernel - kernel / 2;
    return y >= 0 && y < in->shape.height && x >= 0 && x < in->shape.width ? pixel_of(in, sample, y, x)
                                                                           : NULL;
}

static void convolution_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                              bool rectify) {
    const KernelMap map = kernel_map(&weights->spec, route);
    const int kernel = weights->spec.kernel, width = in->shape.width;
    ref_clear(slice, out);
    for (int n = 0; n < slice->samples; n++)
        for (int p = 0; p < in->shape.height * width; p++)
            for (int to = 0; to < map.to_count; to++) {
                double sum = 0;
                for (int tap = 0; tap < kernel * kernel; tap++) {
                    const float *pixel = under_tap(in, kernel, tap, n, p / width, p % width);
                    const float *row = weights->parts[0] + map.first + to * map.to_step + tap * map.tap_step;
                    for (int from = 0; pixel && from < map.from_count; from++)
                        sum += (double)row[from * map.from_step] * pixel[from];
                }
                pixel_of(out, n, p / width, p % width)[to] = finish(sum, rectify);
            }
}

static void convolution_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in,
                                     const Tensor *error, float scale) {
    const KernelMap map = kernel_map(&weights->spec, route);
    const int kernel = weights->spec.kernel, width = in->shape.width;
    for (int to = 0; to < map.to_count; to++)
        for (int from = 0; from < map.from_count; from++)
            for (int tap = 0; tap < kernel * kernel; tap++) {
                double sum = 0;
                for (int n = 0; n < slice->samples; n++)
                    for (int p = 0; p < in->shape.height * width; p++) {
                        const float *pixel = under_tap(in, kernel, tap, n, p / width, p % width);
                        sum += pixel ? (double)pixel[from] * pixel_of(error, n, p / width, p % width)[to] : 0;
                    }
                const ptrdiff_t i = map.first + from * map.from_step + to * map.to_step + tap * map.tap_step;
                weights->gradients[route][i] += scale * sum;
            }
}

static void channels_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in,
                                  const Tensor *error, float scale) {
    ref_sum_channels(slice, weights, in, error, scale, weights->gradients[route]);
}

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Weights *weights = arena_allocate(backend->arena, sizeof *weights);
    ref_weights_allocate(backend, weights, spec, weights_count(spec));
    return weights;
}

void ref_install(Backend *backend) {
    backend->vector_width = 1;
    backend->facts.kernels = "ref";
    snprintf(backend->facts.blas, sizeof backend->facts.blas, "none");
    backend->tensors = (TensorOperations){
        .write = ref_write,
        .read = ref_read,
        .activate = ref_activate,
        .mix = ref_mix,
        .pool = ref_pool,
        .unpool = ref_unpool,
        .stretch = ref_stretch,
        .shrink = ref_shrink,
        .shift = ref_shift,
        .scale = ref_scale,
    };
    for (size_t kind = 0; kind < COUNT_OF(backend->weights); kind++)
        backend->weights[kind] = (WeightsOperations){
            .create = create,
            .write = ref_weights_write,
            .read = ref_weights_read,
            .take_gradient = ref_take_gradient,
            .update = ref_update,
        };
    backend->weights[WEIGHTS_DENSE].apply = dense_apply;
    backend->weights[WEIGHTS_DENSE].add_gradient = dense_add_gradient;
    backend->weights[WEIGHTS_CONVOLUTION].apply = convolution_apply;
    backend->weights[WEIGHTS_CONVOLUTION].add_gradient = convolution_add_gradient;
    backend->weights[WEIGHTS_CHANNELS].add_gradient = channels_add_gradient;
}
