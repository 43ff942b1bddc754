/* Opening a GPU, its memory, and the table of operations. */
#include "backend/cuda/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void gpu_fail(const Gpu *gpu, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "dbpc: GPU %d: ", gpu->device);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void gpu_check(const Gpu *gpu, cudaError_t status) {
    if (status == cudaErrorMemoryAllocation)
        gpu_fail(gpu, "out of memory; reduce layers, batch, the data or --jobs");
    if (status != cudaSuccess)
        gpu_fail(gpu, "%s", cudaGetErrorString(status));
}

/* Kernels count in `int`, with room to overshoot. */
void gpu_check_size(const Gpu *gpu, size_t floats) {
    enum { MOST_FLOATS = 2000000000 };
    if (floats > MOST_FLOATS)
        gpu_fail(gpu, "one array has %zu numbers, and the limit is %d; reduce layers or batch", floats,
                 MOST_FLOATS);
}

/* A script may have runs open on several GPUs. */
void gpu_make_current(const Gpu *gpu) {
    gpu_check(gpu, cudaSetDevice(gpu->device));
}

void *gpu_block(Gpu *gpu, size_t bytes) {
    void *block = NULL;
    gpu_make_current(gpu);
    gpu_check(gpu, cudaMalloc(&block, bytes ? bytes : 1));
    gpu_check(gpu, cudaMemsetAsync(block, 0, bytes, gpu->stream));
    gpu->blocks = reallocate(gpu->blocks, gpu->block_count + 1, sizeof *gpu->blocks);
    return gpu->blocks[gpu->block_count++] = block;
}

void *gpu_allocate(Backend *backend, size_t bytes) {
    gpu_check_size(backend->state, bytes / sizeof(float));
    return gpu_block(backend->state, bytes);
}

const void *gpu_share(Backend *backend, const void *bytes, size_t count) {
    void *block = gpu_block(backend->state, count);
    gpu_upload(backend->state, block, bytes, count);
    return block;
}

void gpu_collect(Backend *backend) {
    queue_collect(backend->state);
}

void gpu_close(Backend *backend) {
    Gpu *gpu = backend->state;
    gpu_make_current(gpu);
    gpu_check(gpu, cudaStreamSynchronize(gpu->stream));
    for (Graph *graph = gpu->graphs; graph < gpu->graphs + GRAPHS; graph++)
        graph_forget(graph);
    if (gpu->cublas)
        cublasDestroy(gpu->cublas);
    for (size_t i = 0; i < gpu->block_count; i++)
        cudaFree(gpu->blocks[i]);
    for (Room *room = gpu->rooms; room < gpu->rooms + ROOMS; room++)
        cudaFree(room->values);
    cudaFreeHost(gpu->outbox);
    cudaStreamDestroy(gpu->stream);
    free(gpu->blocks);
    free(gpu->letters);
    free(gpu);
}

/* An operation that is left out is refused by name. */
static const Operations operations = {
    .allocate = gpu_allocate,
    .share = gpu_share,
    .collect = gpu_collect,
    .close = gpu_close,
    .write = gpu_write,
    .read = gpu_read,
    .unpack = gpu_unpack,
    .finish = gpu_finish,
    .softmax = gpu_softmax,
    .mix = gpu_mix,
    .map = gpu_map,
    .resample = gpu_resample,
    .scale = gpu_scale,
    .copy_channels = gpu_copy_channels,
    .copy_samples = gpu_copy_samples,
    .mean_samples = gpu_mean_samples,
    .draw_mask = gpu_draw_mask,
    .largest = gpu_largest,
    .dot = gpu_dot,
    .sum_units = gpu_sum_units,
    .spread = gpu_spread,
    .select = gpu_select,
    .mark_largest = gpu_mark_largest,
    .draw = gpu_draw,
    .reshape = gpu_reshape,
    .feed = gpu_feed,
    .prepare_scorer = gpu_prepare_scorer,
    .score = gpu_score,
    .prepare_statistics = gpu_prepare_statistics,
    .measure = gpu_measure,
    .recall = gpu_recall,
    .track = gpu_track,
    .normalise = gpu_normalise,
    .norm_adjoint = gpu_norm_adjoint,
    .operations_for = gpu_operations_for,
    .update_all = gpu_update_all,
};

static bool find_device(int device, struct cudaDeviceProp *properties, Error *error) {
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess)
        return bad_input(error, "device = cuda needs an NVIDIA GPU and its driver: %s",
                         cudaGetErrorString(status));
    if (device >= count)
        return bad_input(error, "there is no device cuda:%d; the last one here is cuda:%d", device,
                         count - 1);
    struct cudaFuncAttributes unused;
    if ((status = cudaSetDevice(device)) || (status = cudaGetDeviceProperties(properties, device)))
        return failure(error, "cuda:%d cannot be used: %s", device, cudaGetErrorString(status));
    return cudaFuncGetAttributes(&unused, (const void *)finish_kernel) == cudaSuccess ||
           bad_input(error, "this build has no kernels for the %.100s; add %d%d to CMAKE_CUDA_ARCHITECTURES",
                     properties->name, properties->major, properties->minor);
}

bool cuda_install(Backend *backend, int device, const json_t *settings, Error *error) {
    struct cudaDeviceProp properties;
    if (!find_device(device, &properties, error))
        return false;
    Gpu *gpu = backend->state = allocate(1, sizeof *gpu);
    gpu->device = device;
    gpu->winograd = setting_is(settings, "convolution", "winograd");
    gpu->tf32 = setting_is(settings, "precision", "tf32");
    gpu_check(gpu, cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    queue_open(gpu, backend->facts.capacity);
    backend->operations = operations;
    backend->facts.kernels = "cuda";
    snprintf(backend->facts.device, sizeof backend->facts.device, "%.60s", properties.name);
    snprintf(backend->facts.blas, sizeof backend->facts.blas, "cuBLAS %d.%d", CUBLAS_VER_MAJOR,
             CUBLAS_VER_MINOR);
    return true;
}
