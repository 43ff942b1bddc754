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
void gpu_select(const Gpu *gpu) {
    gpu_check(gpu, cudaSetDevice(gpu->device));
}

void *gpu_allocate(Gpu *gpu, size_t bytes) {
    void *block = NULL;
    gpu_select(gpu);
    gpu_check(gpu, cudaMalloc(&block, bytes ? bytes : 1));
    gpu_check(gpu, cudaMemsetAsync(block, 0, bytes, gpu->stream));
    gpu->blocks = reallocate(gpu->blocks, gpu->block_count + 1, sizeof *gpu->blocks);
    return gpu->blocks[gpu->block_count++] = block;
}

static void *allocate_block(Backend *backend, size_t bytes) {
    gpu_check_size(backend->state, bytes / sizeof(float));
    return gpu_allocate(backend->state, bytes);
}

static const void *share(Backend *backend, const void *bytes, size_t count) {
    void *block = gpu_allocate(backend->state, count);
    gpu_upload(backend->state, block, bytes, count);
    return block;
}

static void collect(Backend *backend) {
    gpu_collect(backend->state);
}

static void close_gpu(Backend *backend) {
    Gpu *gpu = backend->state;
    gpu_select(gpu);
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

/* By position, so that the compiler refuses a table that lacks an operation. */
#pragma GCC diagnostic error "-Wmissing-field-initializers"
static const Operations operations = {
    allocate_block,
    share,
    collect,
    close_gpu,
    gpu_write,
    gpu_read,
    gpu_unpack,
    gpu_finish,
    gpu_softmax,
    gpu_mix,
    gpu_map,
    gpu_resample,
    gpu_scale,
    gpu_copy_channels,
    gpu_copy_samples,
    gpu_mean_samples,
    gpu_draw_mask,
    gpu_largest,
    gpu_dot,
    gpu_feed,
    gpu_prepare_scorer,
    gpu_score,
    gpu_prepare_statistics,
    gpu_measure,
    gpu_recall,
    gpu_track,
    gpu_normalise,
    gpu_norm_adjoint,
    gpu_operations_for,
    gpu_update_all,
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
