/* Products with dense weights, which are read in place in both directions. */
#include "backend/cpu/dense.h"

#include <string.h>

/* Threads divide the rows in steps of ROW_STEP, and each takes up to MOST_ROWS at a time.
 */
enum { ROW_STEP = 16, MOST_ROWS = 256, LONG_ROW = 2048 };

typedef struct Job Job;
typedef void RowFinder(const Job *, Span samples, Span rows, float *scratch);

struct Job {
    const Kernels *kernels;
    Squares matrix;
    const Tensor *in, *out;
    RawEpilogue epilogue;
    int samples, block; /* the samples in all, and in a block */
    RowFinder *find;
};

void dense_reserve(Backend *backend) {
    reserve_scratch(backend, 2 * MOST_ROWS * PANEL + 2 * PANEL * PANEL);
}

static void finish_block(const Job *job, const float *results, size_t step, Span samples, Span units) {
    job->kernels->finish(&job->epilogue, &(Source){results, step}, span_length(samples),
                         (int)round_up(span_length(units), job->kernels->width),
                         samples.first * job->out->stride + units.first, job->out->stride);
}

static void will_write(Ahead *ahead, const Job *job, Span samples, Span units) {
    forget_needs(ahead);
    ahead->written = (Region){job->out->values + samples.first * job->out->stride + units.first,
                              span_length(units), span_length(samples), job->out->stride};
}

/* The next square alone: fetching another thread's weights would slow its next update. */
static void will_need_square(Ahead *ahead, const Job *job, Span rows, int column) {
    ahead->current = ahead->count = 0;
    ahead->next = ahead->end = NULL;
    if (column < job->matrix.columns && span_length(rows) > 0)
        will_need(ahead, square_at(job->matrix, rows.first, column),
                  (size_t)span_length(rows) * square_width(job->matrix, column));
}

/* out^T = W in^T, with vectors along the samples. */
static void rows_by_products(const Job *job, Span samples, Span rows, float *scratch) {
    const Kernels *kernels = job->kernels;
    const int columns = (int)round_up(span_length(samples), kernels->width);
    float *transposed = scratch, *sums = transposed + PANEL * PANEL, *results = sums + MOST_ROWS * PANEL;
    Ahead ahead;
    will_write(&ahead, job, samples, rows);
    for (int column = 0; column < job->matrix.columns; column += PANEL) {
        const int width = square_width(job->matrix, column);
        kernels->transpose(job->in->values + samples.first * job->in->stride + column, job->in->stride,
                           span_length(samples), width, transposed, columns);
        for (Span band = band_from(rows.first, rows.end); band.first < rows.end;
             band = band_from(band.end, rows.end)) {
            const bool last = band.end == rows.end;
            will_need_square(&ahead, job, band_from(last ? rows.first : band.end, rows.end),
                             last ? column + PANEL : column);
            kernels->multiply(&(Product){span_length(band), columns, width,
                                         square_at(job->matrix, band.first, column), width, 1, transposed,
                                         columns, sums + (band.first - rows.first) * columns, columns,
                                         .add = column > 0, &ahead});
        }
    }
    for (int first = rows.first; first < rows.end; first += PANEL) {
        const Span units = block_from(first, PANEL, rows.end);
        kernels->transpose(sums + (first - rows.first) * columns, columns, span_length(units), columns,
                           results, PANEL);
        finish_block(job, results, PANEL, samples, units);
    }
}

/* out = in W^T within one band, transposing each square on the way. It gives the same bits as the above, but
 * wastes no vector on absent samples, and skips the input's zeros. */
static void rows_by_transposing(const Job *job, Span samples, Span rows, float *scratch) {
    const int count = (int)round_up(span_length(rows), job->kernels->width);
    float *square = scratch, *results = square + PANEL * PANEL;
    Ahead ahead;
    will_write(&ahead, job, samples, rows);
    for (int column = 0; column < job->matrix.columns; column += PANEL) {
        const int width = square_width(job->matrix, column);
        job->kernels->transpose(square_at(job->matrix, rows.first, column), width, span_length(rows), width,
                                square, count);
        will_need_square(&ahead, job, rows, column + PANEL);
        job->kernels->multiply_sparse(&(Product){
            span_length(samples), count, width, job->in->values + samples.first * job->in->stride + column,
            job->in->stride, 1, square, count, results, count, .add = column > 0, &ahead});
    }
    finish_block(job, results, count, samples, rows);
}

/* For few samples or few long rows, within one band: vectors go along the inputs, and are summed at the end.
 */
static void rows_by_dots(const Job *job, Span samples, Span rows, float *scratch) {
    const Kernels *kernels = job->kernels;
    const int count = span_length(rows), each = count * kernels->width,
              padded = (int)round_up(count, kernels->width);
    float *transposed = scratch, *results = transposed + MOST_ROWS * ROW_STEP, *sums = results + MOST_ROWS;
    memset(sums, 0, (size_t)span_length(samples) * each * sizeof(float));
    for (int column = 0; column < job->matrix.columns; column += PANEL)
        for (int n = samples.first; n < samples.end; n++)
            kernels->dot_rows(
                square_at(job->matrix, rows.first, column), count, square_width(job->matrix, column),
                job->in->values + n * job->in->stride + column, sums + (n - samples.first) * each);
    for (int n = samples.first; n < samples.end; n++, sums += each) {
        kernels->transpose(sums, kernels->width, count, kernels->width, transposed, padded);
        kernels->collect(transposed, kernels->width, padded, padded, results);
        finish_block(job, results, 0, (Span){n, n + 1}, rows);
    }
}

/* The items are steps of rows within blocks of samples. */
static void find_rows(const void *context, Span items, float *scratch) {
    const Job *job = context;
    const int steps = divide_up(job->matrix.rows, ROW_STEP);
    for (int item = items.first, count; item < items.end; item += count) {
        const int left = at_most(steps - item % steps, items.end - item);
        count =
            job->find != rows_by_products
                ? span_length(band_from(item % steps * ROW_STEP, (item % steps + left) * ROW_STEP)) / ROW_STEP
                : divide_up(left, divide_up(left, MOST_ROWS / ROW_STEP));
        job->find(job, block_from(item / steps * job->block, job->block, job->samples),
                  block_from(item % steps * ROW_STEP, count * ROW_STEP, job->matrix.rows), scratch);
    }
}

/* The items are panels within blocks of samples. */
static void find_columns(const void *context, Span items, float *scratch) {
    const Job *job = context;
    const int panels = divide_up(job->matrix.columns, PANEL);
    for (int item = items.first; item < items.end; item++) {
        const Span samples = block_from(item / panels * job->block, job->block, job->samples);
        const Span units = block_from(item % panels * PANEL, PANEL, job->matrix.columns);
        const int width = span_length(units);
        Ahead ahead;
        will_write(&ahead, job, samples, units);
        for (int first = 0; first < job->matrix.rows; first += PANEL) {
            const Span rows = block_from(first, PANEL, job->matrix.rows);
            const bool last = rows.end == job->matrix.rows;
            if (span_length(samples) >= FEW_SAMPLES)
                will_need_square(&ahead, job, band_from(last ? 0 : rows.end, job->matrix.rows),
                                 last ? units.end : units.first);
            job->kernels->multiply_sparse(&(Product){span_length(samples), width, span_length(rows),
                                                     row_of(job->in, samples.first) + first, job->in->stride,
                                                     1, square_at(job->matrix, first, units.first), width,
                                                     scratch, width, .add = first > 0, &ahead});
        }
        finish_block(job, scratch, width, samples, units);
    }
}

/* Of the first two samples. */
static double nonzero_share(const Tensor *in) {
    int nonzero = 0;
    for (size_t i = 0; i < 2 * in->stride; i++)
        nonzero += in->values[i] != 0;
    return nonzero / (2.0 * (double)in->stride);
}

static bool suits_dots(const Slice *slice, Squares matrix) {
    return slice->samples < FEW_SAMPLES || (matrix.rows <= ROW_STEP && matrix.columns >= LONG_ROW);
}

/* Costs are counted in samples of a plain product. */
static RowFinder *row_finder(const Slice *slice, Squares matrix, const Tensor *in) {
    static const double TRANSPOSING = 4, SPARSE_ROW = 0.2, SPARSE_VALUE = 1.45;
    if (suits_dots(slice, matrix))
        return rows_by_dots;
    const double each = fmin(1, SPARSE_ROW + SPARSE_VALUE * nonzero_share(in));
    const double transposing = TRANSPOSING * divide_up(slice->samples, PANEL) + each * slice->samples;
    const double padded = (double)round_up(slice->samples, slice->backend->vector_width);
    return matrix.rows >= PANEL && transposing < padded ? rows_by_transposing : rows_by_products;
}

void dense_apply(const Slice *slice, Weights *weights, Route route, const Tensor *in, Tensor *out,
                 const Epilogue *epilogue) {
    const Dense *dense = (Dense *)weights;
    /* Dots round differently from the other products, so a mirror never takes their place. */
    const bool mirrored =
        leads_to_rows(dense, route) && dense->mirror.values && !suits_dots(slice, dense->matrix);
    const bool to_rows = leads_to_rows(dense, route) && !mirrored;
    const Squares matrix = mirrored ? dense->mirror : dense->matrix;
    RowFinder *find = to_rows ? row_finder(slice, matrix, in) : NULL;
    const int block = find != rows_by_dots ? PANEL : slice->samples < FEW_SAMPLES ? slice->samples : 4;
    const int items = divide_up(slice->samples, block) *
                      (to_rows ? divide_up(matrix.rows, ROW_STEP) : divide_up(matrix.columns, PANEL));
    const double cycles = (double)weights->stored * at_least(slice->samples, 6) / MULTIPLY_ADDS_IN_A_CYCLE;
    for_spans(slice->backend, items, cycles / items, to_rows ? find_rows : find_columns,
              &(Job){kernels_of(slice->backend), matrix, in, out, raw_epilogue(out, epilogue), slice->samples,
                     block, find});
}
