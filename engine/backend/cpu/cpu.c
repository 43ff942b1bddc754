/* Chooses the kernels, keeps the scratch memory, and shares out the elementwise operations. */
#include "backend/cpu/cpu.h"

#include "backend/ref/ref.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Enough floats to outweigh handing them to another thread. */
enum { ELEMENTS_PER_TASK = 256 * PANEL };

static const Kernels *choose_kernels(const char *wanted) {
    const Kernels *usable[4];
    int count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        usable[count++] = &kernels_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &kernels_avx2;
#endif
    usable[count++] = &kernels_portable;
    usable[count++] = &kernels_wide;
    for (int i = 0; i < count; i++)
        if (strcmp(wanted, "auto") == 0 || strcmp(wanted, usable[i]->name) == 0)
            return usable[i];
    return NULL;
}

void cpu_reserve(Backend *backend, const size_t floats[SCRATCH_KINDS]) {
    Cpu *cpu = cpu_of(backend);
    bool grown = false;
    for (int kind = 0; kind < SCRATCH_KINDS; kind++)
        if (floats[kind] * sizeof(float) > cpu->scratch_bytes[kind]) {
            cpu->scratch_bytes[kind] = floats[kind] * sizeof(float);
            grown = true;
        }
    if (!grown)
        return;
    arena_destroy(cpu->scratch_arena);
    cpu->scratch_arena = backend->workload.dry ? arena_create_dry() : arena_create();
    for (int worker = 0; worker < backend->facts.threads; worker++)
        for (int kind = 0; kind < SCRATCH_KINDS; kind++)
            cpu->scratch[worker][kind] = arena_allocate(cpu->scratch_arena, cpu->scratch_bytes[kind]);
    backend->scratch_bytes = arena_bytes(cpu->scratch_arena);
}

void cpu_clear_tails(const Tensor *tensor, int first, int samples) {
    const size_t used = (size_t)tensor->shape.height * tensor->shape.width * tensor->pitch;
    for (int n = first; n < first + samples; n++)
        memset(tensor->values + n * tensor->stride + used, 0, (tensor->stride - used) * sizeof(float));
}

typedef struct {
    const Kernels *kernels;
    size_t count;
    Tensor *out, *slope;
    Activation activation;
    Gate gate;
    const Term *terms;
    int term_count;
} Elementwise;

static size_t task_length(size_t count, size_t first) {
    return count - first < ELEMENTS_PER_TASK ? count - first : ELEMENTS_PER_TASK;
}

static void mix_task(void *context, int task, int worker) {
    (void)worker;
    const Elementwise *job = context;
    const size_t first = (size_t)task * ELEMENTS_PER_TASK;
    job->kernels->mix(job->out->values, job->gate, job->terms, job->term_count, first,
                      task_length(job->count, first));
}

static void mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count) {
    Elementwise job = {cpu_of(slice->backend)->kernels,
                       slice->samples * out->stride,
                       out,
                       .gate = gate,
                       .terms = terms,
                       .term_count = count};
    pool_run(slice->backend->pool, divide_up(job.count, ELEMENTS_PER_TASK), mix_task, &job);
}

static void activate_task(void *context, int task, int worker) {
    (void)worker;
    const Elementwise *job = context;
    const size_t first = (size_t)task * ELEMENTS_PER_TASK;
    job->kernels->activate(job->activation, job->out->values + first,
                           job->slope ? job->slope->values + first : NULL, task_length(job->count, first));
}

static void finish_tensor(const Slice *slice, const Tensor *in, Tensor *out, const Finish *finish) {
    const Activation activation = finish->activation;
    if (activation == ACTIVATION_SOFTMAX) {
        ref_finish(slice, in, out, finish);
        return;
    }
    if (finish->plus || in->values != out->values)
        mix(slice, out, (Gate){0}, (Term[]){{1, in}, {1, finish->plus}}, finish->plus ? 2 : 1);
    for (int n = 0; finish->bias && n < slice->samples; n++)
        for (int p = 0; p < (int)pixel_count(out); p++) {
            float *restrict pixel = pixel_of(out, n, 0, p);
            for (int c = 0; c < out->shape.channels; c++)
                pixel[c] += finish->bias->parts[0][c];
        }
    Elementwise job = {cpu_of(slice->backend)->kernels, slice->samples * out->stride, out, finish->slope,
                       .activation = activation};
    if (activation != ACTIVATION_LINEAR || finish->slope)
        pool_run(slice->backend->pool, divide_up(job.count, ELEMENTS_PER_TASK), activate_task, &job);
    if (activation == ACTIVATION_SIGMOID) /* the only one that moves zero */
        ref_clear_padding(slice, out);
    if (finish->gate.positive || finish->gate.times)
        mix(slice, out, finish->gate, &(Term){1, out}, 1);
}

void cpu_finish_product(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                        const Finish *finish, Rectifying product) {
    Finish rest = *finish;
    const bool rectify = rest.activation == ACTIVATION_RELU || rest.activation == ACTIVATION_RELU_PASS;
    const bool fused = rectify && !rest.bias && !rest.plus && !rest.slope;
    Tensor result = *out;
    if (rest.plus || rest.gate.positive || rest.gate.times)
        result.values = allocate(slice->samples * out->stride, sizeof(float));
    product(slice, weights, route, in, &result, fused);
    rest.activation = fused ? ACTIVATION_LINEAR : rest.activation;
    finish_tensor(slice, &result, out, &rest);
    if (result.values != out->values)
        free(result.values);
}

/* A dense layer is already in the caller's order. */
static void write_tensor(const Slice *slice, Tensor *tensor, const float *values) {
    const size_t units = shape_size(tensor->shape);
    if (units != (size_t)tensor->shape.channels) {
        ref_write(slice, tensor, values);
        return;
    }
    for (int n = 0; n < slice->samples; n++)
        memcpy(tensor->values + n * tensor->stride, values + n * units, units * sizeof(float));
    ref_clear_padding(slice, tensor);
}

static bool is_tiling(Window window, const Tensor *large, const Tensor *small) {
    return window.side && window.side == window.stride && !window.padding &&
           small->shape.height * window.side <= large->shape.height &&
           small->shape.width * window.side <= large->shape.width;
}

static void max_pool(const Slice *slice, Window window, const Tensor *large, Tensor *small) {
    if (!is_tiling(window, large, small)) {
        ref_max_pool(slice, window, large, small);
        return;
    }
    cpu_clear_tails(small, 0, slice->samples);
    cpu_of(slice->backend)->kernels->pool(slice->samples, window.side, large, small, NULL);
}

static void max_unpool(const Slice *slice, Window window, const Tensor *large, const Tensor *error,
                       Tensor *out) {
    if (!is_tiling(window, large, error)) {
        ref_max_unpool(slice, window, large, error, out);
        return;
    }
    ref_clear(slice, out);
    cpu_of(slice->backend)->kernels->pool(slice->samples, window.side, large, error, out);
}

static void stretch(const Slice *slice, Stretch how, float scale, const Tensor *small, Tensor *large) {
    ref_clear(slice, large);
    cpu_of(slice->backend)->kernels->resample(slice->samples, how, scale, small, large, true);
}

static void shrink(const Slice *slice, Stretch how, float scale, const Tensor *large, Tensor *small) {
    ref_clear(slice, small);
    cpu_of(slice->backend)->kernels->resample(slice->samples, how, scale, small, large, false);
}

static void prepare_reuse(Backend *backend, Tensor *tensor) {
    const size_t shares = divide_up(backend->facts.capacity, backend->share);
    if (cpu_of(backend)->winograd && tensor->shape.height * tensor->shape.width > 1)
        tensor->cache =
            arena_allocate(backend->values, shares * winograd_size(backend, tensor->shape) * sizeof(float));
}

static void release(void *state) {
    const Cpu *cpu = state;
    arena_destroy(cpu->scratch_arena);
}

static const WeightsOperations *operations_for(const WeightsSpec *spec) {
    if (spec->kind == WEIGHTS_DENSE)
        return &cpu_dense;
    return spec->kind == WEIGHTS_CONVOLUTION && spec->stride == 1 ? &cpu_convolution : &cpu_channels;
}

bool backend_has_kernels(const char *name) {
    return choose_kernels(name) != NULL;
}

bool cpu_install(Backend *backend, const json_t *settings, Error *error) {
    const Kernels *kernels = choose_kernels(setting_text(settings, "kernels"));
    if (!kernels)
        return bad_input(error, "kernels = %s needs instructions that this processor lacks",
                         setting_text(settings, "kernels"));
    Cpu *cpu = arena_allocate(backend->arena, sizeof *cpu);
    cpu->kernels = kernels;
    cpu->winograd = setting_is(settings, "convolution", "winograd");
    cpu->scratch = arena_allocate(backend->arena, backend->facts.threads * sizeof *cpu->scratch);
    backend->state = cpu;
    backend->release = release;
    backend->vector_width = kernels->width;
    backend->facts.kernels = kernels->name;

    /* OpenBLAS's own threads would make the bits depend on their number. */
    openblas_set_num_threads(1);
    snprintf(backend->facts.blas, sizeof backend->facts.blas, "%.15s %s", openblas_get_config(),
             openblas_get_corename());

    backend->tensors.prepare_reuse = prepare_reuse;
    backend->tensors.write = write_tensor;
    backend->tensors.mix = mix;
    backend->tensors.finish = finish_tensor;
    backend->tensors.max_pool = max_pool;
    backend->tensors.max_unpool = max_unpool;
    backend->tensors.stretch = stretch;
    backend->tensors.shrink = shrink;
    backend->operations_for = operations_for;
    return true;
}
