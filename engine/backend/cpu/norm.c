/* Batch normalisation. Each direction is one pass that sums the columns, and one that rewrites them. */
#include "backend/cpu/cpu.h"

#include <math.h>
#include <string.h>

enum { COLUMN_BLOCK = 4 * PANEL };

/* The rows of Statistics.work. */
enum { SCALE, INPUT_SCALE, OFFSET, SUMS, PRODUCTS, WORK_ROWS = SUMS + 2 * MOST_SHARES };

static void prepare_statistics(Backend *backend, Statistics *statistics) {
    statistics->work = allocate_floats(backend, (size_t)WORK_ROWS * pitch_of(backend, statistics->channels));
}

static float *work_row(const Statistics *statistics, const Tensor *in, int row) {
    return statistics->work + (size_t)row * in->pitch;
}

typedef struct {
    const Kernels *kernels;
    ColumnSums all;
    int shares;
} Summing;

static const float *moved(const float *values, size_t by) {
    return values ? values + by : NULL;
}

/* The items are blocks of columns within shares. */
static void sum_blocks(const void *context, Span items, float *scratch) {
    (void)scratch;
    const Summing *job = context;
    const ColumnSums *all = &job->all;
    const int blocks = divide_up(all->columns, COLUMN_BLOCK);
    for (int item = items.first, count; item < items.end; item += count) {
        const int share = item / blocks, first = item % blocks * COLUMN_BLOCK;
        count = at_most(blocks - item % blocks, items.end - item);
        const Span rows = even_part(all->rows, share, job->shares);
        const size_t at = rows.first * all->step + first, result = 2 * all->step * share + first;
        const ColumnSums part = {span_length(rows),
                                 at_most(count * COLUMN_BLOCK, all->columns - first),
                                 all->step,
                                 all->a + at,
                                 moved(all->a_centre, first),
                                 all->b + at,
                                 all->b_centre + first,
                                 all->sums + result,
                                 all->products + result};
        memset(part.sums, 0, part.columns * sizeof(float));
        memset(part.products, 0, part.columns * sizeof(float));
        job->kernels->sum_columns(&part);
    }
}

/* Fills the rows SUMS and PRODUCTS, from a - a_centre and in - mean. */
static void sum_columns(const Slice *slice, const Statistics *statistics, const Tensor *a,
                        const float *a_centre, const Tensor *in) {
    const int rows = slice->samples * pixel_count(in), pitch = in->pitch;
    const int shares = at_least(at_most(rows / FEWEST_SHARED_ROWS, MOST_SHARES), 1),
              items = shares * divide_up(pitch, COLUMN_BLOCK);
    float *sums = work_row(statistics, in, SUMS);
    const Summing job = {
        kernels_of(slice->backend),
        {rows, pitch, pitch, a->values, a_centre, in->values, statistics->mean, sums, sums + pitch},
        shares};
    for_spans(slice->backend, items, (double)rows * pitch / FLOATS_IN_A_CYCLE / items, sum_blocks, &job);
    job.kernels->sum_columns(
        &(ColumnSums){shares - 1, 2 * pitch, 2 * (size_t)pitch, sums + 2 * pitch, .sums = sums});
}

/* Squares are summed about a first guess at the mean, so that little cancels. */
static void measure(const Slice *slice, const Tensor *in, Statistics *statistics) {
    enum { GUESS_ROWS = 13 };
    const int rows = slice->samples * pixel_count(in), guessed = at_most(rows, GUESS_ROWS), pitch = in->pitch;
    float *restrict mean = memset(statistics->mean, 0, pitch * sizeof(float)), *restrict variance =
                                                                                   statistics->variance;
    kernels_of(slice->backend)
        ->sum_columns(
            &(ColumnSums){guessed, pitch, (size_t)rows / guessed * pitch, in->values, .sums = mean});
    for (int c = 0; c < pitch; c++)
        mean[c] /= (float)guessed;
    sum_columns(slice, statistics, in, mean, in);
    const float *sums = work_row(statistics, in, SUMS), *squares = work_row(statistics, in, PRODUCTS);
    for (int c = 0; c < pitch; c++) {
        const float miss = sums[c] / (float)rows, excess = squares[c] / (float)rows - miss * miss;
        mean[c] += miss;
        variance[c] = excess < 0 ? 0 : excess;
    }
}

static float *fill_scale(const Norm *norm, const Statistics *statistics, const Tensor *in) {
    float *restrict scale = work_row(statistics, in, SCALE);
    const float *gain = norm->gain->parts[0], *variance = statistics->variance, epsilon = norm->epsilon;
    for (int c = 0, channels = statistics->channels; c < channels; c++)
        scale[c] = gain[c] / sqrtf(variance[c] + epsilon);
    return scale;
}

/* The back end's Epilogue has room for one number by channel, so a row of work stands in for the weights of a
 * bias. */
static void finish_with_offset(const Slice *slice, const Source *source, float *offset, const Tensor *out,
                               Epilogue epilogue) {
    epilogue.bias = &(Weights){.parts = {offset}};
    finish_all(slice, source, out, &epilogue);
}

static void normalise(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                      Tensor *out, const Epilogue *epilogue) {
    float *offset =
        memcpy(work_row(statistics, in, OFFSET), norm->shift->parts[0], in->pitch * sizeof(float));
    for (int c = 0; epilogue->bias && c < statistics->channels; c++)
        offset[c] += epilogue->bias->parts[0][c];
    finish_with_offset(
        slice, &(Source){in->values, .centre = statistics->mean, .scale = fill_scale(norm, statistics, in)},
        offset, out, *epilogue);
}

static void adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                    const Tensor *error, Tensor *out, float scale) {
    const int channels = statistics->channels;
    const float each = statistics->count > 0 ? (float)(1 / statistics->count) : 0, epsilon = norm->epsilon;
    sum_columns(slice, statistics, error, NULL, in);
    const float *sums = work_row(statistics, in, SUMS), *products = work_row(statistics, in, PRODUCTS),
                *variance = statistics->variance;
    if (scale != 0) {
        float *restrict gain = share_gradient(slice, norm->gain, ROUTE_UP, 0), *restrict shift =
                                                                                   share_gradient(
                                                                                       slice, norm->shift,
                                                                                       ROUTE_UP, 0);
        for (int c = 0; c < channels; c++) {
            gain[c] += scale * products[c] / sqrtf(variance[c] + epsilon);
            shift[c] += scale * sums[c];
        }
    }
    if (!out)
        return;
    const float *error_scale = fill_scale(norm, statistics, in);
    float *restrict input_scale = work_row(statistics, in, INPUT_SCALE), *restrict offset =
                                                                             work_row(statistics, in, OFFSET);
    for (int c = 0; c < channels; c++) {
        input_scale[c] = -each * error_scale[c] * products[c] / (variance[c] + epsilon);
        offset[c] = -each * error_scale[c] * sums[c];
    }
    finish_with_offset(slice,
                       &(Source){in->values, 0, statistics->mean, input_scale, error->values, error_scale},
                       offset, out, PLAIN);
}

void install_norm_operations(Operations *table) {
    table->prepare_statistics = prepare_statistics;
    table->measure = measure;
    table->normalise = normalise;
    table->norm_adjoint = adjoint;
}
