/* The product of two matrices in float32, for the thin and the small ones that these networks are made of.
 * Panels of both stream through shared memory, several steps ahead of the arithmetic. */
#include "backend/cuda/kernels/common.cuh"

#include <cuda_pipeline_primitives.h>

enum { SHARED_FLOATS = 48 * 1024 / sizeof(float) };

/* ROWS of a matrix, DEPTH of k at a time, laid out as the matrix is. A thread reads EACH of the rows. */
template <int ROWS, int EACH, int DEPTH, bool K_LAST, int BLOCK> struct Panel {
    static constexpr int LINES = K_LAST ? ROWS : DEPTH; /* NOLINT(bugprone-branch-clone): they may be equal */
    static constexpr int WIDTH = ROWS * DEPTH / LINES, READERS = ROWS / EACH;
    static constexpr int PITCH = K_LAST ? DEPTH + QUAD : ROWS; /* neighbouring rows lie in other banks */
    static constexpr int FLOATS = LINES * PITCH;

    static constexpr int QUADS = LINES * WIDTH / QUAD, SHARE = (QUADS + BLOCK - 1) / BLOCK;

    const float *corner;
    int pitch, rows;
    int sources[SHARE]; /* of this thread's quads. Rows beyond the matrix repeat its last: their results are
                           dropped. */

    INLINE int line_of(int i) {
        return (i * BLOCK + threadIdx.x) / (WIDTH / QUAD);
    }

    INLINE int x_of(int i) {
        return (i * BLOCK + threadIdx.x) % (WIDTH / QUAD) * QUAD;
    }

    __device__ Panel(const float *matrix, int all_rows, int k, int first_row, int first_k)
        : pitch(K_LAST ? k : all_rows), rows(all_rows - first_row) {
        corner = matrix + (K_LAST ? first_row * pitch + first_k : first_k * pitch + first_row);
        unrolled (int i = 0; i < SHARE; i++)
            sources[i] = K_LAST ? at_most(line_of(i), rows - 1) * pitch + x_of(i)
                                : line_of(i) * pitch + at_most(x_of(i), rows - QUAD);
    }

    /* Starts to copy from `k` on, with zeros from `end` on. */
    __device__ __forceinline__ void fetch(float *to, int k, int end) const {
        const float *from = corner + (K_LAST ? k : k * pitch);
        if (pitch % QUAD != 0) {
            fetch_singly(to, from, end - k);
            return;
        }
        unrolled (int i = 0; i < SHARE; i++) {
            float *place = to + line_of(i) * PITCH + x_of(i);
            if ((i + 1) * BLOCK > QUADS && line_of(i) >= LINES)
                break;
            if ((K_LAST ? x_of(i) : line_of(i)) < end - k)
                __pipeline_memcpy_async(place, from + sources[i], sizeof(float4));
            else
                quad_at(place) = {0, 0, 0, 0};
        }
    }

    __device__ __forceinline__ void fetch_singly(float *to, const float *from, int depth) const {
#pragma unroll 4
        for (unsigned at = threadIdx.x; at < LINES * WIDTH; at += BLOCK) {
            const int line = at / WIDTH, x = at % WIDTH;
            if (line < (K_LAST ? rows : depth) && x < (K_LAST ? depth : rows))
                __pipeline_memcpy_async(to + line * PITCH + x, from + line * pitch + x, sizeof(float));
            else
                to[line * PITCH + x] = 0;
        }
    }

    INLINE int row_of(int reader, int i) {
        return K_LAST ? i * READERS + reader : (i / QUAD * READERS + reader) * QUAD + i % QUAD;
    }

    /* A reader's rows, at four values of k. */
    INLINE void read(float *panel, int reader, int k, float (&v)[EACH][QUAD]) {
        unrolled (int i = 0; i < EACH; i++) {
            const int j = i % QUAD, row = i - j;
            const float4 q = quad_at(
                panel + (K_LAST ? row_of(reader, i) * PITCH + k : (k + j) * PITCH + row_of(reader, row)));
            const float values[QUAD] = {q.x, q.y, q.z, q.w};
            unrolled (int c = 0; c < QUAD; c++)
                (K_LAST ? v[i][c] : v[row + c][j]) = values[c];
        }
    }
};

/* Adds up the teams' results, [team, row, PITCH], and finishes them. */
template <int ROWS, int COLUMNS, int PITCH, int TEAMS, int BLOCK>
INLINE void deliver(const Product &job, float *results, int first_row, int first_column) {
    const RawEpilogue &e = job.epilogue;
    const int corner = (blockIdx.y * job.m + first_row) * job.n + first_column;
    const int rows = job.m - first_row, columns = job.n - first_column;
    constexpr int N = ROWS * COLUMNS >= SEVERAL * BLOCK ? SEVERAL : 1;
    for (unsigned first = threadIdx.x; first < ROWS * COLUMNS; first += N * BLOCK) {
        float v[N] = {0};
        int at[N];
        unrolled (int i = 0; i < N; i++) {
            const int row = (first + i * BLOCK) / COLUMNS, column = (first + i * BLOCK) % COLUMNS;
            at[i] = row < ROWS && row < rows && column < columns ? corner + row * job.n + column : -1;
            unrolled (int team = 0; team < TEAMS; team++)
                v[i] += row < ROWS ? results[(team * ROWS + row) * PITCH + column] : 0;
        }
        finish(e, v, at);
    }
}

/* A thread makes TALL x WIDE of the block's ROWS x COLUMNS. The blocks are [part and batch, tile]. */
template <int ROWS, int COLUMNS, int TALL, int WIDE, int DEPTH, int TEAMS> struct Tiled {
    static constexpr int TEAM = ROWS / TALL * COLUMNS / WIDE, BLOCK = TEAM * TEAMS;

    template <Layout LAYOUT> INLINE void multiply(const Product &job) {
        using A = Panel<ROWS, TALL, DEPTH, LAYOUT != A_KM_B_KN, BLOCK>;
        using B = Panel<COLUMNS, WIDE, DEPTH, LAYOUT == A_MK_B_NK, BLOCK>;
        constexpr int STAGE = A::FLOATS + B::FLOATS, MOST = TEAMS > 2 ? 5 : 3;
        constexpr int STAGES = SHARED_FLOATS / STAGE < MOST ? SHARED_FLOATS / STAGE : MOST;
        constexpr int PITCH = COLUMNS + QUAD, RESULTS = TEAMS * ROWS * PITCH;
        __shared__ float4 room[(RESULTS > STAGES * STAGE ? RESULTS : STAGES * STAGE) / QUAD];
        float *shared = (float *)room;

        const unsigned across = (job.n + COLUMNS - 1) / COLUMNS;
        const int first_row = blockIdx.x / across * ROWS, first_column = blockIdx.x % across * COLUMNS;
        const int batch = blockIdx.y % job.batches, first_k = blockIdx.y / job.batches * job.depth;
        const int depth = at_most(job.depth, job.k - first_k);
        const A a(job.a + batch * job.m * job.k, job.m, job.k, first_row, first_k);
        const B b(job.b + batch * job.n * job.k, job.n, job.k, first_column, first_k);
        const int team = threadIdx.x / TEAM, y = threadIdx.x % TEAM / B::READERS,
                  x = threadIdx.x % B::READERS;

        float sums[TALL][WIDE] = {{0}};
#pragma unroll 1
        for (int step = 1 - STAGES; step * DEPTH < depth; step++) {
            if (step >= 0) {
                __pipeline_wait_prior(STAGES - 2);
                __syncthreads();
            }
            const unsigned ahead = step + STAGES - 1;
            if (int(ahead) * DEPTH < depth) {
                a.fetch(shared + ahead % STAGES * STAGE, ahead * DEPTH, depth);
                b.fetch(shared + ahead % STAGES * STAGE + A::FLOATS, ahead * DEPTH, depth);
            }
            __pipeline_commit();
            if (step < 0)
                continue;
            float *stage = shared + unsigned(step) % STAGES * STAGE;
            unrolled (int k = 0; k < DEPTH; k += TEAMS * QUAD) {
                float left[TALL][QUAD], right[WIDE][QUAD];
                A::read(stage, y, k + team * QUAD, left);
                B::read(stage + A::FLOATS, x, k + team * QUAD, right);
                unrolled (int c = 0; c < QUAD; c++)
                    unrolled (int i = 0; i < TALL; i++)
                        unrolled (int j = 0; j < WIDE; j++)
                            sums[i][j] += left[i][c] * right[j][c];
            }
        }
        if (TEAMS == 1 && LAYOUT != A_MK_B_NK && changes_nothing(&job.epilogue) && job.n % QUAD == 0) {
            unrolled (int i = 0; i < TALL; i++)
                unrolled (int j = 0; j < WIDE; j += QUAD) {
                    const int row = first_row + A::row_of(y, i), column = first_column + B::row_of(x, j);
                    const float *q = &sums[i][j], scale = job.scale;
                    if (row < job.m && column < job.n)
                        quad_at(job.epilogue.out + (blockIdx.y * job.m + row) * job.n +
                                column) = {scale * q[0], scale * q[1], scale * q[2], scale * q[3]};
                }
            return;
        }
        __syncthreads();
        unrolled (int i = 0; i < TALL; i++)
            unrolled (int j = 0; j < WIDE; j++)
                shared[(team * ROWS + A::row_of(y, i)) * PITCH + B::row_of(x, j)] = job.scale * sums[i][j];
        __syncthreads();
        deliver<ROWS, COLUMNS, PITCH, TEAMS, BLOCK>(job, shared, first_row, first_column);
    }
};

template <typename T, Layout LAYOUT>
static __global__ void __launch_bounds__(T::BLOCK, T::BLOCK > 128 ? 2 : 3) product_kernel(JOB(Product)) {
    T::template multiply<LAYOUT>(job);
}

template <int ROWS, int COLUMNS, int TALL, int WIDE, int DEPTH, int TEAMS> static Tile tile() {
    using T = Tiled<ROWS, COLUMNS, TALL, WIDE, DEPTH, TEAMS>;
    return {ROWS,
            COLUMNS,
            TALL,
            WIDE,
            DEPTH,
            TEAMS,
            {(const void *)product_kernel<T, A_MK_B_NK>, (const void *)product_kernel<T, A_MK_B_KN>,
             (const void *)product_kernel<T, A_KM_B_KN>}};
}

const Tile product_tiles[] = {
    tile<16, 16, 4, 4, 64, 16>(), tile<32, 32, 4, 4, 32, 4>(),  tile<48, 48, 4, 12, 16, 2>(),
    tile<128, 16, 4, 4, 16, 1>(), tile<128, 32, 8, 4, 16, 1>(), tile<128, 64, 8, 8, 16, 1>(),
    tile<64, 48, 8, 4, 16, 1>(),  tile<64, 64, 8, 4, 16, 1>(),  tile<64, 96, 4, 12, 16, 1>(),
    tile<96, 96, 12, 8, 16, 1>(), tile<32, 128, 4, 8, 16, 1>(), {},
};
