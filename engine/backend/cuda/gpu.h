/* The CUDA back end. An operation only queues its kernels. The queue starts when a result is needed, as one
 * graph if the same queue has been seen before: so any rule's step becomes a graph, without knowing it. */
#pragma once

#include "backend/cuda/kernels/jobs.h"
#include "backend/operations.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

enum { MOST_USES = 24, JOB_BYTES = 256, MOST_PATIENCE = 2 };

typedef struct {
    const void *kernel; /* NULL for a product that cuBLAS makes */
    unsigned blocks[3], threads;
    int64_t
        patience; /* from 0 to MOST_PATIENCE: where launches run side by side, the patient ones give way */
    const void *uses[MOST_USES]; /* the blocks of memory that it touches */
    unsigned use_count, written; /* a bit for each use */
    uint64_t job[JOB_BYTES / sizeof(uint64_t)];
} Launch;

typedef struct {
    Launch *launches;
    int count;
    cudaGraphExec_t ready; /* NULL until the launches come a second time */
    long long used;
} Graph;

/* Where tensor_largest's answers will arrive, and where they are wanted. */
typedef struct {
    const volatile int *from;
    int *to;
    int count;
} Delivery;

/* What some values were made from, and how. They serve again until either is overwritten. */
typedef struct {
    const float *source;
    int details[8];
} Recipe;

typedef struct {
    Recipe recipe;
    float *values;
} Memo;

typedef struct {
    float *values;
    size_t floats;
    long long used;
} Room;

typedef struct {
    const Tile *tile; /* NULL for cuBLAS */
    int parts, depth;
} Method;

typedef struct {
    int m, n, k, batches;
    Method method;
} Choice;

enum {
    MOST_LAUNCHES = 2048,
    GRAPHS = 32,
    MOST_DELIVERIES = 16,
    MOST_MEMOS = 128,
    MOST_CHOICES = 512,
    ROOMS = 10
};

typedef struct {
    int device;
    bool winograd, tf32;
    cudaStream_t stream;
    cublasHandle_t cublas; /* NULL until a product needs it */
    void **blocks;         /* all that was allocated */
    size_t block_count;

    /* queue.c */
    Launch queue[MOST_LAUNCHES + 1]; /* queue[count] is being put together */
    int count;
    char *letters, *inbox; /* small inputs of the queue, on the host and on the GPU */
    size_t letter_bytes;
    int *outbox; /* host memory that kernels write to */
    int outbox_size, outbox_used;
    Delivery deliveries[MOST_DELIVERIES];
    int delivery_count;

    /* graph.c */
    Graph graphs[GRAPHS];
    long long starts;

    /* scratch.c */
    Room rooms[ROOMS];
    long long clock;
    Memo memos[MOST_MEMOS];
    int memo_count;

    /* product.c */
    Choice choices[MOST_CHOICES];
    int choice_count;
} Gpu;

static inline Gpu *gpu_of(const Slice *slice) {
    return slice->backend->state;
}

/* device.c. A GPU that fails or is full ends the program, as a lack of the host's memory does. */
__attribute__((noreturn, format(printf, 2, 3))) void gpu_fail(const Gpu *gpu, const char *format, ...);
void gpu_check(const Gpu *gpu, cudaError_t status);
void gpu_make_current(const Gpu *gpu);
void gpu_check_size(const Gpu *gpu, size_t floats);
void *gpu_block(Gpu *gpu, size_t bytes); /* zeroed */

/* queue.c. Every pointer in a job comes through gpu_reads or gpu_writes, which note the use for the next
 * launch. They take the start of an allocation, or NULL. */
void queue_open(Gpu *gpu, int capacity);
const void *gpu_reads(Gpu *gpu, const void *block);
void *gpu_writes(Gpu *gpu, void *block);
void gpu_launch(Gpu *gpu, const void *kernel, const unsigned blocks[3], unsigned threads, const void *job,
                size_t bytes);

/* Enough blocks for `threads`. The inner sizeof only checks the job's type. */
#define LAUNCH(gpu, kernel, threads, ...)                                                              \
    gpu_launch(gpu, (const void *)(kernel), (unsigned[3]){divide_up(threads, THREADS), 1, 1}, THREADS, \
               &(__VA_ARGS__), sizeof((kernel)(__VA_ARGS__), (__VA_ARGS__)))

/* A copy for the next launch to read. It comes before any gpu_reads or gpu_writes for that launch. */
const void *gpu_send(Gpu *gpu, const void *bytes, size_t count);

/* Room for answers that reach `places` in queue_collect. Likewise. */
int *gpu_expect(Gpu *gpu, int *places, int count);

void gpu_start(Gpu *gpu);
void queue_collect(Gpu *gpu);

/* Both wait for everything before them. */
void gpu_upload(Gpu *gpu, void *block, const void *from, size_t bytes);
void gpu_download(Gpu *gpu, void *to, const void *block, size_t bytes);

/* graph.c */
void graph_run(Gpu *gpu, const Launch *launches, int count);
void graph_forget(Graph *graph);

/* scratch.c. An operation may hold up to five rooms. It takes them before it sends or notes anything. */
void *gpu_scratch(Gpu *gpu, size_t floats);
void scratch_reset(Gpu *gpu);
float *memo_find(Gpu *gpu, const Recipe *recipe);
float *memo_keep(Gpu *gpu, const Recipe *recipe, float *values);
void memo_forget(Gpu *gpu, const void *overwritten);

/* tensors.c */
RawEpilogue gpu_epilogue(const Slice *slice, const Tensor *out, const Epilogue *epilogue);
RawEpilogue gpu_uses(Gpu *gpu, RawEpilogue epilogue); /* notes all that it reads and writes */
void gpu_copy(Gpu *gpu, Copying job);

/* product.c. It chooses the parts and their depth, and notes every use. */
void gpu_multiply(Gpu *gpu, Product product);
void gpu_run_cublas(Gpu *gpu, const void *job);

static inline RawEpilogue gpu_result(const Slice *slice, const Tensor *out, const Epilogue *epilogue) {
    return gpu_uses(gpu_of(slice), gpu_epilogue(slice, out, epilogue));
}

static inline RawEpilogue plain_epilogue(float *out, size_t count) {
    return (RawEpilogue){out, .activation = ACTIVATION_LINEAR, .channels = 1, .count = (int)count};
}

static inline int value_count(const Slice *slice, const Tensor *tensor) {
    return slice->samples * (int)tensor->stride;
}

static inline int threads_for_several(const Slice *slice, const Tensor *tensor) {
    return divide_up(value_count(slice, tensor), SEVERAL);
}

static inline size_t threads_for_quads(int samples, Shape shape) {
    return (size_t)samples * pixels_in(shape) * divide_up(shape.channels, QUAD);
}

/* What the slice's gradient is added to; NULL if it is the first. */
static inline const float *gradient_so_far(const Slice *slice, const Weights *weights, Route route) {
    return weights->added[route] > slice->samples ? weights->gradients[route] : NULL;
}
