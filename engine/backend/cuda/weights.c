/* Weights of each kind: their storage and updates, and the dense and depthwise products. A gradient to which
 * nothing has been added counts as zero, so it is never cleared. */
#include "backend/cuda/table.h"

#include <string.h>

/* Where a file has [channel, place], dense and depthwise weights are kept as [place, channel], as tensors
 * are. */
static size_t places_in(const WeightsSpec *spec) {
    return spec->kind == WEIGHTS_DENSE       ? pixels_in(spec->below)
           : spec->kind == WEIGHTS_DEPTHWISE ? spec->kernel * spec->kernel
                                             : 1;
}

static Transposing transposing(Gpu *gpu, const Weights *weights, bool to_file, const float *from, float *to) {
    const int places = (int)places_in(&weights->spec),
              channels = places > 1 ? weights->spec.below.channels : 1;
    return (Transposing){from, gpu_writes(gpu, to), to_file ? places : channels, to_file ? channels : places,
                         0,    (int)weights->stored};
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    Gpu *gpu = backend->state;
    const float *sent = gpu_send(gpu, values, weights->stored * sizeof(float));
    const Transposing job = transposing(gpu, weights, false, sent, weights->parts[part]);
    LAUNCH(gpu, transpose_kernel, job.count, job);
    queue_collect(gpu);
}

static void read_block(Backend *backend, const Weights *weights, const float *block, float *values) {
    Gpu *gpu = backend->state;
    float *room = gpu_scratch(gpu, weights->stored);
    const Transposing job = transposing(gpu, weights, true, gpu_reads(gpu, block), room);
    LAUNCH(gpu, transpose_kernel, job.count, job);
    gpu_download(gpu, values, room, weights->stored * sizeof(float));
}

static void read_part(Backend *backend, const Weights *weights, int part, float *values) {
    read_block(backend, weights, weights->parts[part], values);
}

static const float *gradient_of(const Weights *weights, Route route) {
    return weights->added[route] > 0 ? weights->gradients[route] : NULL;
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    if (gradient_of(weights, route))
        read_block(backend, weights, weights->gradients[route], values);
    else
        memset(values, 0, weights->stored * sizeof(float));
}

void gpu_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count) {
    Gpu *gpu = backend->state;
    for (int i = 0; i < count; i++) {
        Updating job = {.update = gpu_send(gpu, &updates[i], sizeof(Update)),
                        .count = (int64_t)weights[i]->stored};
        for (int part = 0; part <= weights[i]->spec.moments; part++)
            job.parts[part] = gpu_writes(gpu, weights[i]->parts[part]);
        for (Route route = 0; (int)route < DIRECTIONS; route++) {
            job.learns[route] = weights[i]->spec.learns[route];
            job.gradients[route] = gpu_reads(gpu, gradient_of(weights[i], route));
        }
        LAUNCH(gpu, update_kernel, job.count, job);
    }
}

static void dense_apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                        const Epilogue *epilogue) {
    gpu_multiply(gpu_of(slice),
                 (Product){gpu_epilogue(slice, out, epilogue), in->values, weights->parts[0], slice->samples,
                           (int)out->stride, (int)in->stride, route_rises(route) ? A_MK_B_NK : A_MK_B_KN,
                           .batches = 1, .scale = 1});
}

static void dense_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                           const Tensor *error, float scale) {
    const Tensor *above = route_rises(route) ? error : in, *below = route_rises(route) ? in : error;
    RawEpilogue epilogue = plain_epilogue(weights->gradients[route], weights->stored);
    epilogue.plus = gradient_so_far(slice, weights, route);
    gpu_multiply(gpu_of(slice),
                 (Product){epilogue, above->values, below->values, (int)above->stride, (int)below->stride,
                           slice->samples, A_KM_B_KN, .batches = 1, .scale = scale});
}

static void depthwise_apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                            const Epilogue *epilogue) {
    Gpu *gpu = gpu_of(slice);
    const WeightsSpec *spec = &weights->spec;
    const Convolving job = {gpu_result(slice, out, epilogue),
                            gpu_reads(gpu, in->values),
                            gpu_reads(gpu, weights->parts[0]),
                            {spec->below, spec->above, spec->kernel, spec->stride, spec->padding}};
    LAUNCH(gpu, route_rises(route) ? depthwise_kernel : fold_kernel,
           threads_for_quads(slice->samples, out->shape), job);
}

const WeightsOperations *gpu_operations_for(const WeightsSpec *spec) {
    static const WeightsOperations by_kind[] = {
        [WEIGHTS_DENSE] = {weights_create_plain, write_part, read_part, dense_apply, dense_gradient,
                           take_gradient},
        [WEIGHTS_CONVOLUTION] = {gpu_create_convolution, write_part, read_part, gpu_convolve,
                                 gpu_convolution_gradient, take_gradient},
        [WEIGHTS_CHANNELS] = {weights_create_plain, write_part, read_part, NULL, gpu_channels_gradient,
                              take_gradient},
        [WEIGHTS_DEPTHWISE] = {weights_create_plain, write_part, read_part, depthwise_apply,
                               gpu_depthwise_gradient, take_gradient},
    };
    return &by_kind[spec->kind];
}
