/* Products with dense weights. Each reads every weight once, with no packing. */
#include "backend/cpu/dense.h"

#include <string.h>

/* SPARSE_ROWS of a panel fit in the first-level cache. Below FEW_SAMPLES, vectors go along the inputs. */
enum { SPARSE_ROWS = 96, FEW_SAMPLES = 8 };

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
} Job;

void dense_reserve(Backend *backend, const Dense *dense) {
    const size_t samples = round_up(backend->facts.capacity, backend->vector_width);
    const size_t transposed = backend->facts.capacity < FEW_SAMPLES ? 0 : samples * dense->panels * PANEL;
    const size_t entries = samples * round_up(dense->outputs, SPARSE_ROWS) * sizeof(Entry) / sizeof(float);
    cpu_reserve(backend, (size_t[SCRATCH_KINDS]){
                             [SCRATCH_OPERAND] = transposed > entries ? transposed : entries,
                             [SCRATCH_COUNTS] = samples * divide_up(dense->outputs, SPARSE_ROWS),
                             [SCRATCH_BLOCK] = samples * ROW_BLOCK,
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

/* out^T = W in^T, so that the weights are read in place. */
static void rise_many(void *context, int block, int worker) {
    const Job *job = context;
    const int first = block * ROW_BLOCK, rows = at_most(ROW_BLOCK, job->dense->outputs - first);
    const size_t columns = padded_samples(job);
    const size_t inputs = (size_t)job->in->shape.height * job->in->shape.width * job->in->pitch;
    float *sums = scratch_of(job->backend, worker, SCRATCH_BLOCK);
    for (int panel = 0; panel < job->dense->panels; panel++) {
        const bool last = panel + 1 == job->dense->panels;
        job->kernels->multiply(&(Product){
            .rows = rows,
            .columns = (int)columns,
            .depth = last ? (int)(inputs - (size_t)panel * PANEL) : PANEL,
            .a = rows_of(job->dense, panel, first),
            .a_row_step = PANEL,
            .a_depth_step = 1,
            .b = (float *)job->operand + panel * PANEL * columns,
            .b_step = columns,
            .c = sums,
            .c_step = columns,
            .accumulate = panel > 0,
            .ahead = {last ? NULL : rows_of(job->dense, panel + 1, first)},
            .ahead_count = {last ? 0 : rows * PANEL},
        });
    }
    if (job->rectify)
        job->kernels->activate(ACTIVATION_RELU, sums, NULL, rows * columns);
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
    const bool few = job->samples < FEW_SAMPLES;
    if (!few)
        pool_run(job->backend->pool, job->dense->panels, transpose_panel, job);
    pool_run(job->backend->pool, divide_up(outputs, ROW_BLOCK), few ? rise_few : rise_many, job);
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
            .ahead = {rows_of(job->dense, panel, first + rows)},
            .ahead_streams = job->samples >= FEW_SAMPLES,
            .ahead_per_list = rows * PANEL / job->samples,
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
    };
    if (route_rises(route)) {
        rise(&job);
        return;
    }
    pool_run(backend->pool, divide_up(job.dense->outputs, SPARSE_ROWS), list_block, &job);
    pool_run(backend->pool, job.dense->panels, fall_panel, &job);
}
