/* A simulated GPU. It is as unhelpful as a real one may be. New memory is full of NaN, and so is a copy's
 * target until it is waited for. A graph runs each node as late as its edges allow, so that a missing edge
 * changes the result. */
#include "cublas_v2.h"
#include "threads.h"

#include "base/memory.h"

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const size_t LARGEST_BLOCK = (size_t)1 << 32;

typedef struct {
    const float *values;
    long long across, along, stride;
} Matrix;

typedef struct {
    Matrix a, b;
    float *c, alpha;
    int m, n, k, batches;
} Multiplying;

/* A node, or a graph: a node that only waits for all of its own. */
typedef struct Work {
    struct Work **after;
    size_t count;
    bool done, kept;
    struct cudaKernelNodeParams kernel;
    const void *job;
    Multiplying product;
} Work;

static Work *capture;

static void multiply(const Multiplying *p) {
    for (long long at = 0; at < (long long)p->batches * p->n * p->m; at++) {
        const long long batch = at / p->m / p->n;
        const float *a = p->a.values + batch * p->a.stride + at % p->m * p->a.across;
        const float *b = p->b.values + batch * p->b.stride + at / p->m % p->n * p->b.across;
        float sum = 0;
        for (int i = 0; i < p->k; i++)
            sum += a[i * p->a.along] * b[i * p->b.along];
        p->c[at] = p->alpha * sum;
    }
}

static void perform(Work *work) {
    if (work->done)
        return;
    for (size_t i = work->count; i-- > 0;)
        perform(work->after[i]);
    if (work->kernel.func)
        run_kernel((void (*)(const void *))work->kernel.func, work->job, work->kernel.gridDim,
                   work->kernel.blockDim.x);
    multiply(&work->product);
    work->done = true;
}

static Work *add_node(Work *graph, Work node, const cudaGraphNode_t *after, size_t count) {
    node.after = allocate(count, sizeof(Work *));
    for (node.count = 0; node.count < count; node.count++)
        node.after[node.count] = after[count - 1 - node.count];
    graph->after = reallocate(graph->after, graph->count + 1, sizeof(Work *));
    return graph->after[graph->count++] = memcpy(allocate(1, sizeof node), &node, sizeof node);
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    *graph = allocate(1, sizeof(Work));
    return cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                                   size_t count, const struct cudaKernelNodeParams *kernel) {
    *node = add_node(graph, (Work){.kernel = *kernel, .job = kernel->kernelParams[0]}, after, count);
    return cudaSuccess;
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                                       size_t count, cudaGraph_t child) {
    *node = add_node(graph, *child, after, count);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph,
                                          unsigned long long flags) {
    (*ready = graph)->kept = true;
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    ready->done = false;
    for (size_t i = 0; i < ready->count; i++)
        ready->after[i]->done = false;
    perform(ready);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    for (size_t i = 0; i < ready->count; i++) {
        free(ready->after[i]->after);
        free(ready->after[i]);
    }
    free(ready->after);
    free(ready);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return graph->kept ? cudaSuccess : cudaGraphExecDestroy(graph);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int mode) {
    return cudaGraphCreate(&capture, 0);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    *graph = capture;
    capture = NULL;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments, size_t shared,
                             cudaStream_t stream) {
    perform(&(Work){.kernel = {(void *)kernel, blocks, threads}, .job = arguments[0]});
    return cudaSuccess;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, int a_op, int b_op, int m, int n, int k,
                                          const void *alpha, const void *a, int a_type, int a_pitch,
                                          long long a_stride, const void *b, int b_type, int b_pitch,
                                          long long b_stride, const void *beta, void *c, int c_type,
                                          int c_pitch, long long c_stride, int batches, int computing,
                                          int algorithm) {
    const Matrix left = {a, a_op == CUBLAS_OP_N ? 1 : a_pitch, a_op == CUBLAS_OP_N ? a_pitch : 1, a_stride};
    const Matrix right = {b, b_op == CUBLAS_OP_T ? 1 : b_pitch, b_op == CUBLAS_OP_T ? b_pitch : 1, b_stride};
    const Multiplying product = {left, right, c, *(const float *)alpha, m, n, k, batches};
    if (capture)
        capture->product = product;
    else
        multiply(&product);
    return CUBLAS_STATUS_SUCCESS;
}

cudaError_t cudaMalloc(void **block, size_t bytes) {
    if (bytes > LARGEST_BLOCK)
        return cudaErrorMemoryAllocation;
    *block = memset(allocate(bytes, 1), 0xff, bytes);
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **block, size_t bytes, unsigned flags) {
    return cudaMalloc(block, bytes);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    *properties = (struct cudaDeviceProp){"simulated GPU"};
    return cudaSuccess;
}

/* The copy to the host that has not been waited for. */
static struct {
    void *to, *bytes;
    size_t count;
} arriving;

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    if (arriving.to)
        memcpy(arriving.to, arriving.bytes, arriving.count);
    free(arriving.bytes);
    arriving.to = arriving.bytes = NULL;
    return cudaSuccess;
}

/* The stream keeps its order, so only the host could see a copy arrive late. */
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    if (kind == cudaMemcpyHostToDevice) {
        memcpy(to, from, bytes);
        return cudaSuccess;
    }
    assert(!arriving.to);
    arriving.bytes = memcpy(allocate(bytes, 1), from, bytes);
    arriving.to = memset(to, 0xff, bytes);
    arriving.count = bytes;
    return cudaSuccess;
}

/* clang-format off */
cudaError_t cudaGetDeviceCount(int *count) { *count = 1; return cudaSuccess; }
cudaError_t cudaFree(void *block) { free(block); return cudaSuccess; }
cudaError_t cudaFreeHost(void *block) { return cudaFree(block); }
cudaError_t cudaMemsetAsync(void *block, int value, size_t bytes, cudaStream_t stream) {
    memset(block, value, bytes); return cudaSuccess; }

/* Nothing here waits, fails or has a state. */
const char *cudaGetErrorString(cudaError_t status) { return "a simulated fault"; }
const char *cublasGetStatusString(cublasStatus_t status) { return "a simulated fault"; }
cudaError_t cudaSetDevice(int device) { return cudaSuccess; }
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) { return cudaSuccess; }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) { return cudaSuccess; }
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaSuccess; }
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaSuccess; }
cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, int which, const cudaKernelNodeAttrValue *value) {
    return cudaSuccess; }
cublasStatus_t cublasCreate(cublasHandle_t *handle) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy(cublasHandle_t handle) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes) { return CUBLAS_STATUS_SUCCESS; }
/* clang-format on */
