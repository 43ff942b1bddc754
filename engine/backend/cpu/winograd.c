/* 3x3 convolutions as 36 matrix products, one for each position of a transformed tile. */
#include "backend/cpu/cpu.h"

/* An odd number of cache lines, so that the 36 positions fall in different cache sets. */
static size_t spread(size_t floats) {
    enum { LINE = 16 };
    return (round_up(floats, LINE) / LINE | 1) * LINE;
}

static int tile_count(Shape shape) {
    return divide_up(shape.height, TILE) * divide_up(shape.width, TILE);
}

size_t winograd_size(const Backend *backend, Shape shape) {
    return POSITIONS *
           spread(round_up(shape.channels, backend->vector_width) * tile_count(shape) * backend->share);
}

size_t winograd_filter_size(size_t from_pitch, size_t to_pitch) {
    return POSITIONS * spread(from_pitch * to_pitch);
}

void winograd_pack(const Backend *backend, const float *taps, size_t count, float *filter) {
    cpu_of(backend)->kernels->taps_to_spectrum(taps, count, filter, spread(count));
}

static Maps maps_of(const Convolution *job, const Tensor *tensor, ScratchKind scratch) {
    return (Maps){
        .tensor = tensor,
        .first = job->first,
        .samples = job->samples,
        .spectrum = scratch_of(job->backend, job->worker, scratch),
        .position_step = spread((size_t)tensor->pitch * tile_count(tensor->shape) * job->samples),
        .zeros = scratch_of(job->backend, job->worker, SCRATCH_ZEROS),
        .discard = scratch_of(job->backend, job->worker, SCRATCH_DISCARD),
    };
}

/* An activity feeds up to four products in a step, and is transformed once for them all. */
static Maps transformed_input(const Convolution *job) {
    const Tensor *in = job->in;
    Maps maps = maps_of(job, in, SCRATCH_INPUT);
    if (in->cache)
        maps.spectrum = in->cache + job->first / job->backend->share * winograd_size(job->backend, in->shape);
    if (!in->cache_fresh)
        cpu_of(job->backend)->kernels->input_to_spectrum(&maps);
    return maps;
}

static void multiply_positions(const Kernels *kernels, Product product, const size_t steps[3]) {
    for (int position = 0; position < POSITIONS; position++) {
        const float *const next[3] = {product.a + steps[0], product.b + steps[1], product.c + steps[2]};
        for (int i = 0; i < 3; i++) {
            product.ahead[i] = next[i];
            product.ahead_count[i] = position + 1 < POSITIONS ? steps[i] : 0;
        }
        kernels->multiply(&product);
        product.a += steps[0];
        product.b += steps[1];
        product.c += steps[2];
    }
}

void winograd_apply(const Convolution *job, const float *filter, bool rectify) {
    const Kernels *kernels = cpu_of(job->backend)->kernels;
    const Maps in = transformed_input(job), out = maps_of(job, job->other, SCRATCH_OUTPUT);
    const size_t from_pitch = in.tensor->pitch, to_pitch = out.tensor->pitch;
    const Product product = {
        .rows = tile_count(in.tensor->shape) * job->samples,
        .columns = (int)to_pitch,
        .depth = in.tensor->shape.channels,
        .a = in.spectrum,
        .a_row_step = from_pitch,
        .a_depth_step = 1,
        .b = filter,
        .b_step = to_pitch,
        .c = out.spectrum,
        .c_step = to_pitch,
    };
    multiply_positions(kernels, product,
                       (size_t[]){in.position_step, spread(from_pitch * to_pitch), out.position_step});
    kernels->spectrum_to_output(&out, rectify);
}

void winograd_gradient(const Convolution *job, float scale, bool add, float *taps) {
    const Kernels *kernels = cpu_of(job->backend)->kernels;
    const Maps in = transformed_input(job), error = maps_of(job, job->other, SCRATCH_OUTPUT);
    const size_t from_pitch = in.tensor->pitch, to_pitch = error.tensor->pitch, plane = from_pitch * to_pitch;
    kernels->error_to_spectrum(&error);
    const Product product = {
        .rows = (int)from_pitch,
        .columns = (int)to_pitch,
        .depth = tile_count(in.tensor->shape) * job->samples,
        .a = in.spectrum,
        .a_row_step = 1,
        .a_depth_step = from_pitch,
        .b = error.spectrum,
        .b_step = to_pitch,
        .c = scratch_of(job->backend, job->worker, SCRATCH_KERNEL),
        .c_step = to_pitch,
    };
    multiply_positions(kernels, product, (size_t[]){in.position_step, error.position_step, spread(plane)});
    kernels->spectrum_to_taps(product.c, spread(plane), plane, scale, add, taps);
}
