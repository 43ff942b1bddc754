/* Who makes a product: cuBLAS, or which of our tiles, in how many parts. The choice depends on the sizes
 * alone, never on a timing or on the card, so that a run repeats. */
#include "backend/cuda/gpu.h"

enum { WORKSPACE_FLOATS = 1 << 21 };

static Method cut(const Product *product, const Tile *tile, int parts) {
    const int depth = (int)round_up(divide_up(product->k, parts), tile->depth);
    return (Method){tile, divide_up(product->k, depth), depth};
}

static int tiles_in(const Product *product, const Tile *tile) {
    return divide_up(product->m, tile->rows) * divide_up(product->n, tile->columns);
}

static int threads_in(const Tile *tile) {
    return tile->rows / tile->tall * tile->columns / tile->wide * tile->teams;
}

/* Winograd's transform would magnify TF32's rounding, so its batches are spared. */
static bool may_round(const Gpu *gpu, const Product *product) {
    return gpu->tf32 && product->batches == 1;
}

/* In microseconds. The factors were fitted on an H100, to products from the networks of `dbpc bench`. */
static double cost_of(const Product *product, Method method) {
    enum { MULTIPROCESSORS = 132 };
    const Tile *tile = method.tile;
    const double turns =
        divide_up((size_t)tiles_in(product, tile) * product->batches * method.parts, MULTIPROCESSORS);
    const double area = tile->rows * tile->columns,
                 results = (double)product->batches * product->m * product->n;
    const double arithmetic = 4.2e-6 * area * (double)round_up(threads_in(tile), WARP) / threads_in(tile);
    const double loads = 6.2e-5 * (tile->rows + tile->columns);
    const double block = 0.33 + method.depth * (arithmetic + loads) + 9.1e-5 * area * tile->teams;
    const double latency = 0.17 * method.depth / tile->depth + 0.016 * tile->tall * tile->wide;
    return latency + turns * block + (method.parts > 1 ? 2.2 + method.parts * (0.02 + 2.9e-7 * results) : 0);
}

static bool suits_cublas(const Gpu *gpu, const Product *product) {
    const double results = (double)product->batches * product->m * product->n;
    return (at_most(product->m, product->n) >= 128 && product->k >= 128 && results >= 1 << 19 &&
            results >= 1000.0 * at_most(product->k, 2048)) ||
           (may_round(gpu, product) && results * product->k >= 1e8);
}

static Method choose(const Gpu *gpu, const Product *product) {
    /* Within a step, other kernels fill what a batch of products leaves idle. */
    const int most_parts = product->batches > 1 ? 4 : 256;
    Method best = {NULL, 1, product->k};
    double least = INFINITY;
    for (const Tile *tile = product_tiles; tile->rows && !suits_cublas(gpu, product); tile++)
        for (int parts = 1; parts == 1 || (parts <= most_parts && 2 * parts * tile->depth <= product->k);
             parts += divide_up(parts, 4)) {
            const Method method = cut(product, tile, parts);
            const double cost = cost_of(product, method);
            best = cost < least ? method : best;
            least = fmin(cost, least);
        }
    return best;
}

/* Choosing takes longer than many a product. */
static Method method_for(Gpu *gpu, const Product *product) {
    for (const Choice *choice = gpu->choices; choice < gpu->choices + gpu->choice_count; choice++)
        if (choice->m == product->m && choice->n == product->n && choice->k == product->k &&
            choice->batches == product->batches)
            return choice->method;
    gpu->choice_count %= MOST_CHOICES;
    gpu->choices[gpu->choice_count] =
        (Choice){product->m, product->n, product->k, product->batches, choose(gpu, product)};
    return gpu->choices[gpu->choice_count++].method;
}

typedef struct {
    Product product;
    void *workspace;
} LibraryJob;

static void check_cublas(const Gpu *gpu, cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
        gpu_fail(gpu, "cuBLAS: %s", cublasGetStatusString(status));
}

/* cuBLAS goes by columns, so it makes the transpose, from b and a. */
void gpu_run_cublas(Gpu *gpu, const void *job) {
    const Product *p = job;
    const bool a_by_k = p->layout != A_KM_B_KN, b_by_k = p->layout == A_MK_B_NK;
    if (!gpu->cublas) {
        check_cublas(gpu, cublasCreate(&gpu->cublas));
        check_cublas(gpu, cublasSetStream(gpu->cublas, gpu->stream));
    }
    check_cublas(gpu, cublasSetWorkspace(gpu->cublas, ((const LibraryJob *)job)->workspace,
                                         WORKSPACE_FLOATS * sizeof(float)));
    check_cublas(
        gpu, cublasGemmStridedBatchedEx(
                 gpu->cublas, b_by_k ? CUBLAS_OP_T : CUBLAS_OP_N, a_by_k ? CUBLAS_OP_N : CUBLAS_OP_T, p->n,
                 p->m, p->k, &p->scale, p->b, CUDA_R_32F, b_by_k ? p->k : p->n, (long long)p->n * p->k, p->a,
                 CUDA_R_32F, a_by_k ? p->k : p->m, (long long)p->m * p->k, &(float){0}, p->epilogue.out,
                 CUDA_R_32F, p->n, (long long)p->m * p->n, p->batches,
                 may_round(gpu, p) ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

static void queue_product(Gpu *gpu, Product product, Method method) {
    void *workspace = method.tile ? NULL : gpu_scratch(gpu, WORKSPACE_FLOATS);
    product.parts = method.parts;
    product.depth = method.depth;
    /* Winograd's products let the short transforms between them pass, and a gradient is needed last. */
    if (product.batches > 1)
        gpu->queue[gpu->count].patience = product.layout == A_KM_B_KN ? MOST_PATIENCE : 1;
    gpu_uses(gpu, product.epilogue);
    gpu_reads(gpu, product.a);
    gpu_reads(gpu, product.b);
    if (method.tile)
        gpu_launch(gpu, method.tile->kernels[product.layout],
                   (unsigned[]){tiles_in(&product, method.tile), product.batches * method.parts, 1},
                   threads_in(method.tile), &product, sizeof product);
    else
        gpu_launch(gpu, NULL, (unsigned[3]){0}, 0, &(LibraryJob){product, gpu_writes(gpu, workspace)},
                   sizeof(LibraryJob));
}

void gpu_multiply(Gpu *gpu, Product product) {
    const Method method = method_for(gpu, &product);
    const RawEpilogue epilogue = product.epilogue;
    if (method.tile ? method.parts == 1 : changes_nothing(&epilogue)) {
        queue_product(gpu, product, method);
        return;
    }
    const size_t count = (size_t)method.parts * epilogue.count;
    product.epilogue = plain_epilogue(gpu_scratch(gpu, count), count);
    queue_product(gpu, product, method);
    const Finishing job = {gpu_uses(gpu, epilogue), gpu_reads(gpu, product.epilogue.out), NULL, method.parts,
                           1};
    if (method.parts > 1)
        LAUNCH(gpu, add_parts_kernel, epilogue.count, job);
    else
        LAUNCH(gpu, finish_kernel, divide_up(epilogue.count, SEVERAL), job);
}
