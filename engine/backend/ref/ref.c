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
    return pixel_of(tensor, sample, 0, (int)(unit % pixel_count(tensor))) + unit / pixel_count(tensor);
}

static size_t dense_index(Route route, size_t from, size_t from_count, size_t to, size_t to_count) {
    return route_rises(route) ? to * from_count + from : from * to_count + to;
}

static double dense_result(const void *context, int sample, int pixel, int channel) {
    const Operands *o = context;
    const size_t from_count = shape_size(o->in->shape), to_count = shape_size(o->out->shape);
    const size_t to = (size_t)channel * pixel_count(o->out) + pixel;
    double sum = 0;
    for (size_t from = 0; from < from_count; from++)
        sum += (double)o->weights->parts[0][dense_index(o->route, from, from_count, to, to_count)] *
               *unit_of(o->in, sample, from);
    return sum;
}

static void dense_apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                        const Epilogue *epilogue) {
    ref_produce(slice, dense_result, &(Operands){weights, route, in, out}, out, epilogue);
}

static void dense_add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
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
    const int stride = o->weights->spec.stride,
              offset = tap - padding_of(&o->weights->spec, route_rises(o->route));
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

static void convolve(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                     const Epilogue *epilogue) {
    ref_produce(slice, convolution_result,
                &(Operands){weights, route, in, out, kernel_map(&weights->spec, route)}, out, epilogue);
}

static void convolution_add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                                     const Tensor *error, float scale) {
    float *sums = weights->gradients[route];
    const KernelMap map = kernel_map(&weights->spec, route);
    const Operands o = {weights, route, in, error, map};
    for (int to = 0; to < map.to_count; to++)
        for (int from = channels_feeding(&o, to).first; from < channels_feeding(&o, to).end; from++)
            for (int tap = 0; tap < weights->spec.kernel * weights->spec.kernel; tap++) {
                double sum = 0;
                for (int n = 0; n < slice->samples; n++)
                    for (int p = 0; p < pixel_count(error); p++) {
                        const float *values = under_tap(&o, tap, n, p);
                        sum += values ? (double)values[from] * pixel_of(error, n, 0, p)[to] : 0;
                    }
                sums[map.first + from * map.from_step + to * map.to_step + tap * map.tap_step] += scale * sum;
            }
}

/* The gradient of weights_scale, or without `in` that of a bias. */
static void channels_add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                                  const Tensor *error, float scale) {
    for (int c = 0; c < error->shape.channels; c++) {
        double sum = 0;
        for (int row = 0; row < slice->samples * pixel_count(error); row++)
            sum += (double)row_of(error, row)[c] * (!in                        ? 1
                                                    : weights->parts[0][c] > 0 ? row_of(in, row)[c]
                                                                               : 0);
        weights->gradients[route][c] += scale * sum;
    }
}

const WeightsOperations *ref_operations_for(const WeightsSpec *spec) {
    static const WeightsOperations dense = {
        weights_create_plain, ref_weights_write, ref_weights_read,           dense_apply,
        dense_add_gradient,   ref_take_gradient, {[STAGE_STEP] = ref_update}};
    static const WeightsOperations kernel = {
        weights_create_plain,     ref_weights_write, ref_weights_read,           convolve,
        convolution_add_gradient, ref_take_gradient, {[STAGE_STEP] = ref_update}};
    static const WeightsOperations channels = {
        weights_create_plain,  ref_weights_write, ref_weights_read,           NULL,
        channels_add_gradient, ref_take_gradient, {[STAGE_STEP] = ref_update}};
    return spec->kind == WEIGHTS_DENSE ? &dense : spec->kind == WEIGHTS_CHANNELS ? &channels : &kernel;
}

void *ref_allocate(Backend *backend, size_t bytes) {
    return arena_allocate(backend->values, bytes);
}

const void *ref_share(Backend *backend, const void *bytes, size_t count) {
    (void)backend, (void)count;
    return bytes;
}

/* The host finishes each operation before it returns. */
void ref_collect(Backend *backend) {
    (void)backend;
}

/* Its memory goes with the arenas. */
void ref_close(Backend *backend) {
    (void)backend;
}

void ref_prepare_statistics(Backend *backend, Statistics *statistics) {
    (void)backend, (void)statistics;
}

void ref_install(Backend *backend) {
    backend->vector_width = 1;
    backend->facts.kernels = "ref";
    snprintf(backend->facts.blas, sizeof backend->facts.blas, "none");
#define REF_ENTRY(name, like) ref_##name,
    backend->operations = (Operations){EACH_OPERATION(REF_ENTRY)};
}
