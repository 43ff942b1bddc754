/* Products with dense weights. Each reads every weight once, with no packing. */
#include "backend/cpu/dense.h"

#include <string.h>

/* SPARSE_ROWS of a panel fit in the first-level cache. Below FEW_SAMPLES, vectors go along the inputs. */
enum { SPARSE_ROWS = 96, FEW_SAMPLES = 8 };

/* The way down and the update share out panels among the threads. The way up sums its inputs in two halves to
 * match, or weights would cross between the cores' caches in every step. */
enum { HALVES = 2 };

typedef struct {
    Backend *backend;
    const Kernels *kernels;
    const Dense *dense;
    const Tensor *in;
    Tensor *out;
    int samples;
    bool rectify;
    void *operand;
    int *counts;
    float *sums; /* [half, output, padded samples] */
} Job;

void dense_reserve(Backend *backend, const Dense *dense) {
    const size_t samples = round_up(backend->facts.capacity, backend->vector_width);
    const size_t transposed = backend->facts.capacity < FEW_SAMPLES ? 0 : samples * dense->panels * PANEL;
    const size_t entries = samples * round_up(dense->outputs, SPARSE_ROWS) * sizeof(Entry) / sizeof(float);
    cpu_reserve(backend, (size_t[SCRATCH_KINDS]){
                             [SCRATCH_OPERAND] = transposed > entries ? transposed : entries,
                             [SCRATCH_COUNTS] = samples * divide_up(dense->outputs, SPARSE_ROWS),
                             [SCRATCH_SUMS] = HALVES * samples * dense->outputs,
                         });
}

static const float *rows_of(const Dense *dense, int panel, int row) {
    return dense->base.parts[0] + ((size_t)panel * dense->outputs + row) * PANEL;
}

static size_t padded_samples(const Job *job) {
    return round_up(job->samples, job->kernels->width);
}

static void transpose_panel(void *context, int panel, int worker) {
    (void)worker;
    const Job *job = context;
    const size_t columns = padded_samples(job);
    float *transposed = (float *)job->operand + panel * PANEL * columns;
    if (columns > (size_t)job->samples)
        memset(transposed, 0, PANEL * columns * sizeof(float));
    for (int n = 0; n < job->samples; n++) {
        const float *values = job->in->values + n * job->in->stride + panel * PANEL;
        for (int i = 0; i < PANEL; i++)
            transposed[i * columns + n] = values[i];
    }
}

static float *sums_of(const Job *job, int half, int row) {
    return job->sums + ((size_t)half * job->dense->outputs + row) * padded_samples(job);
}

/* out^T = W in^T, so that the weights are read in place. */
static void rise_half(void *context, int task, int worker) {
    (void)worker;
    const Job *job = context;
    const int blocks = divide_up(job->dense->outputs, ROW_BLOCK), half = task / blocks,
              panels = job->dense->panels;
    const int first = task % blocks * ROW_BLOCK, rows = at_most(ROW_BLOCK, job->dense->outputs - first);
    const int start = panels * half / HALVES, end = panels * (half + 1) / HALVES;
    const size_t columns = padded_samples(job);
    const size_t inputs = (size_t)job->in->shape.height * job->in->shape.width * job->in->pitch;
    if (start == end)
        memset(sums_of(job, half, first), 0, rows * columns * sizeof(float));
    for (int panel = start; panel < end; panel++) {
        const bool last = panel + 1 == end;
        job->kernels->multiply(&(Product){
            .rows = rows,
            .columns = (int)columns,
            .depth = panel + 1 == panels ? (int)(inputs - (size_t)panel * PANEL) : PANEL,
            .a = rows_of(job->dense, panel, first),
            .a_row_step = PANEL,
            .a_depth_step = 1,
            .b = (float *)job->operand + panel * PANEL * columns,
            .b_step = columns,
            .c = sums_of(job, half, first),
            .c_step = columns,
            .accumulate = panel > start,
            .ahead = {last ? rows_of(job->dense, start, first + rows)
                           : rows_of(job->dense, panel + 1, first)},
            .ahead_count = {(size_t)rows * PANEL},
        });
    }
}

static void join_halves(void *context, int block, int worker) {
    (void)worker;
    const Job *job = context;
    const int first = block * ROW_BLOCK, rows = at_most(ROW_BLOCK, job->dense->outputs - first);
    const size_t columns = padded_samples(job);
    float *restrict sums = sums_of(job, 0, first);
    const float *restrict other = sums_of(job, 1, first);
    for (size_t i = 0; i < rows * columns; i++) {
        const float sum = sums[i] + other[i];
        sums[i] = job->rectify && sum <= 0 ? 0 : sum;
    }
    for (int n = 0; n < job->samples; n++)
        for (int row = 0; row < rows; row++)
            job->out->values[n * job->out->stride + first + row] = sums[row * columns + n];
}

static void rise_few(void *context, int block, int worker) {
    (void)worker;
    const Job *job = context;
    const int first = block * ROW_BLOCK, rows = at_most(ROW_BLOCK, job->dense->outputs - first);
    for (int n = 0; n < job->samples; n++) {
        float *out = job->out->values + n * job->out->stride + first;
        job->kernels->dot_rows(rows_of(job->dense, 0, first), (size_t)job->dense->outputs * PANEL, rows,
                               job->in, n, out);
        for (int row = 0; job->rectify && row < rows; row++)
            out[row] = out[row] <= 0 ? 0 : out[row];
    }
}

static void rise(Job *job) {
    const int outputs = job->dense->outputs;
    for (int n = 0; n < job->samples; n++)
        memset(job->out->values + n * job->out->stride + outputs, 0,
               (job->out->stride - outputs) * sizeof(float));
    Pool *pool = job->backend->pool;
    const int blocks = divide_up(outputs, ROW_BLOCK);
    if (job->samples < FEW_SAMPLES) {
        pool_run(pool, blocks, rise_few, job);
        return;
    }
    pool_run(pool, job->dense->panels, transpose_panel, job);
    pool_run(pool, HALVES * blocks, rise_half, job);
    pool_run(pool, blocks, join_halves, job);
}

/* The operand is [block of rows, sample, SPARSE_ROWS]. */
static void list_block(void *context, int block, int worker) {
    (void)worker;
    const Job *job = context;
    const int first = block * SPARSE_ROWS, rows = at_most(SPARSE_ROWS, job->dense->outputs - first);
    for (int n = 0; n < job->samples; n++) {
        const size_t list = (size_t)block * job->samples + n;
        job->counts[list] = list_nonzero(job->in->values + n * job->in->stride + first, 1, rows,
                                         (Entry *)job->operand + list * SPARSE_ROWS);
    }
}

static void fall_panel(void *context, int panel, int worker) {
    (void)worker;
    const Job *job = context;
    const int outputs = job->dense->outputs;
    for (int first = 0; first < outputs; first += SPARSE_ROWS) {
        const size_t list = (size_t)(first / SPARSE_ROWS) * job->samples;
        const int rows = at_most(SPARSE_ROWS, outputs - first);
        job->kernels->sum_rows(&(Sums){
            .lists = job->samples,
            .entries = (Entry *)job->operand + list * SPARSE_ROWS,
            .entry_step = SPARSE_ROWS,
            .counts = job->counts + list,
            .panel = rows_of(job->dense, panel, first),
            .out = job->out->values + panel * PANEL,
            .out_step = job->out->stride,
            .accumulate = first > 0,
            .rectify = job->rectify && first + rows == outputs,
            .ahead = rows_of(job->dense, panel, first + rows),
            .ahead_per_list = job->samples < FEW_SAMPLES ? 0 : rows * PANEL / job->samples,
        });
    }
}

void dense_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify) {
    Backend *backend = slice->backend;
    Job job = {
        .backend = backend,
        .kernels = cpu_of(backend)->kernels,
        .dense = (const Dense *)weights,
        .in = in,
        .out = out,
        .samples = slice->samples,
        .rectify = rectify,
        .operand = scratch_of(backend, slice->lane, SCRATCH_OPERAND),
        .counts = scratch_of(backend, slice->lane, SCRATCH_COUNTS),
        .sums = scratch_of(backend, slice->lane, SCRATCH_SUMS),
    };
    if (route_rises(route)) {
        rise(&job);
        return;
    }
    pool_run(backend->pool, divide_up(job.dense->outputs, SPARSE_ROWS), list_block, &job);
    pool_run(backend->pool, job.dense->panels, fall_panel, &job);
}
