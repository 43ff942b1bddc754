/* Dense and convolutional products straight from their definitions, summed in double precision. */
#include "backend/ref/ref.h"

#include <stdio.h>

typedef struct {
    const Weights *weights;
    Route route;
    const Tensor *in, *out;
    KernelMap map;
} Operands;

static float *unit_of(const Tensor *tensor, int sample, size_t unit) {
    return &tensor->values[sample * tensor->stride + column_place(tensor->shape, tensor->pitch, unit)];
}

static size_t dense_index(Route route, size_t from, size_t from_count, size_t to, size_t to_count) {
    return route_rises(route) ? to * from_count + from : from * to_count + to;
}

static double dense_result(const void *context, int sample, int pixel, int channel) {
    const Operands *o = context;
    const size_t from_count = shape_size(o->in->shape), to_count = shape_size(o->out->shape);
    const size_t to = channel * pixel_count(o->out) + pixel;
    double sum = 0;
    for (size_t from = 0; from < from_count; from++)
        sum += (double)o->weights->parts[0][dense_index(o->route, from, from_count, to, to_count)] *
               *unit_of(o->in, sample, from);
    return sum;
}

static void dense_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                        const Finish *finish) {
    ref_produce(slice, dense_result, &(Operands){weights, route, in, out}, out, finish);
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

/* Along one axis, the input under a tap for an output's position, or -1. Downwards, a stride spreads the
 * input out. */
static int input_position(const Operands *o, int position, int tap, int size) {
    const int stride = o->weights->spec.stride, offset = tap - o->weights->spec.kernel / 2;
    int found = position * stride + offset;
    if (!route_rises(o->route))
        found = (position + offset) % stride == 0 ? (position + offset) / stride : -1;
    return found < size ? found : -1;
}

static const float *under_tap(const Operands *o, int tap, int sample, int pixel) {
    const int kernel = o->weights->spec.kernel, width = o->out->shape.width;
    const int y = input_position(o, pixel / width, tap / kernel, o->in->shape.height);
    const int x = input_position(o, pixel % width, tap % kernel, o->in->shape.width);
    return y >= 0 && x >= 0 ? pixel_of(o->in, sample, y, x) : NULL;
}

static Span channels_feeding(const Operands *o, int to) {
    return o->weights->spec.kind == WEIGHTS_DEPTHWISE ? (Span){to, to + 1} : (Span){0, o->map.from_count};
}

static double convolution_result(const void *context, int sample, int pixel, int to) {
    const Operands *o = context;
    const Span feeding = channels_feeding(o, to);
    double sum = 0;
    for (int tap = 0; tap < o->weights->spec.kernel * o->weights->spec.kernel; tap++) {
        const float *values = under_tap(o, tap, sample, pixel);
        const float *row = o->weights->parts[0] + o->map.first + to * o->map.to_step + tap * o->map.tap_step;
        for (int from = feeding.first; values && from < feeding.end; from++)
            sum += (double)row[from * o->map.from_step] * values[from];
    }
    return sum;
}

void ref_convolve(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                  const Finish *finish) {
    ref_produce(slice, convolution_result,
                &(Operands){weights, route, in, out, kernel_map(&weights->spec, route)}, out, finish);
}

void ref_sum_kernel(const Slice *slice, const Weights *weights, Route route, const Tensor *in,
                    const Tensor *error, float scale, float *sums) {
    const KernelMap map = kernel_map(&weights->spec, route);
    const Operands o = {weights, route, in, error, map};
    for (int to = 0; to < map.to_count; to++)
        for (int from = channels_feeding(&o, to).first; from < channels_feeding(&o, to).end; from++)
            for (int tap = 0; tap < weights->spec.kernel * weights->spec.kernel; tap++) {
                double sum = 0;
                for (int n = 0; n < slice->samples; n++)
                    for (int p = 0; p < (int)pixel_count(error); p++) {
                        const float *values = under_tap(&o, tap, n, p);
                        sum += values ? (double)values[from] * pixel_of(error, n, 0, p)[to] : 0;
                    }
                sums[map.first + from * map.from_step + to * map.to_step + tap * map.tap_step] += scale * sum;
            }
}

static void convolution_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in,
                                     const Tensor *error, float scale) {
    ref_sum_kernel(slice, weights, route, in, error, scale, weights->gradients[route]);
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

static const WeightsOperations *operations_for(const WeightsSpec *spec) {
    static const WeightsOperations dense = {create,      ref_weights_write,  ref_weights_read,
                                            dense_apply, dense_add_gradient, ref_take_gradient,
                                            ref_update};
    static const WeightsOperations kernel = {create,       ref_weights_write,        ref_weights_read,
                                             ref_convolve, convolution_add_gradient, ref_take_gradient,
                                             ref_update};
    static const WeightsOperations channels = {create,    ref_weights_write,     ref_weights_read,
                                               NULL,      channels_add_gradient, ref_take_gradient,
                                               ref_update};
    return spec->kind == WEIGHTS_DENSE ? &dense : spec->kind == WEIGHTS_CHANNELS ? &channels : &kernel;
}

void ref_install(Backend *backend) {
    backend->vector_width = 1;
    backend->facts.kernels = "ref";
    snprintf(backend->facts.blas, sizeof backend->facts.blas, "none");
    backend->tensors = (TensorOperations){
        .write = ref_write,
        .read = ref_read,
        .finish = ref_finish,
        .mix = ref_mix,
        .max_pool = ref_max_pool,
        .max_unpool = ref_max_unpool,
        .mean_pool = ref_mean_pool,
        .mean_unpool = ref_mean_unpool,
        .stretch = ref_stretch,
        .shrink = ref_shrink,
        .scale = ref_scale,
    };
    backend->operations_for = operations_for;
}
