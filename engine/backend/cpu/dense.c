/* Dense weights: their layout, and both gradients fused with the update so that each weight and moment is
 * touched once. */
#include "backend/cpu/dense.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { SQUARE = PANEL * PANEL, FEWEST_TO_FLIP = 2 * PANEL, FEWEST_TO_MIRROR = 4 * PANEL };

/* A transposed factor is [row, turn, sample]. */
static size_t turn_step(const Backend *backend) {
    return round_up(backend->workload.batch, 16);
}

static size_t sample_step(const Backend *backend, const Dense *dense) {
    return spread(dense->base.spec.turns * turn_step(backend));
}

/* Images are often mostly zeros. But weights that learn both ways have more to skip in their upper layer, and
 * with a small batch threads would have to share the flipped ones. */
static bool suits_flipping(const Backend *backend, const WeightsSpec *spec) {
    return spec->reads_image && !spec->learns[ROUTE_DOWN] && pixels_in(spec->below) == 1 &&
           spec->above.channels >= PANEL && backend->workload.batch >= FEWEST_TO_FLIP;
}

/* Renewing a mirror slows each update, so it pays only if inference takes many samples through the matrix. */
static bool suits_mirroring(const Backend *backend, const Dense *dense) {
    const Workload *workload = &backend->workload;
    return !dense->flipped && dense->matrix.rows >= PANEL && workload->batch >= FEW_SAMPLES &&
           workload->batch * (workload->passes - PLAIN_PASSES) >= FEWEST_TO_MIRROR;
}

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Dense *dense = arena_allocate(backend->arena, sizeof *dense);
    dense->flipped = suits_flipping(backend, spec);
    const int rows = (dense->flipped ? spec->below : spec->above).channels;
    const int columns = (int)tensor_footprint(backend, dense->flipped ? spec->above : spec->below);
    const int kept = backend->workload.batch * spec->turns, pitch = pitch_of(backend, rows);
    weights_allocate(backend, &dense->base, spec, (size_t)columns * rows, 0);
    dense->matrix = (Squares){dense->base.parts[0], rows, columns};
    if (suits_mirroring(backend, dense))
        dense->mirror = (Squares){allocate_floats(backend, (size_t)columns * pitch), columns, pitch};
    for (int route = 0; route < DIRECTIONS; route++)
        if (spec->learns[route]) {
            dense->factors[route] =
                (Factors){{allocate_floats(backend, (size_t)kept * columns), kept, columns},
                          {allocate_floats(backend, (size_t)kept * pitch), kept, pitch}};
            dense->base.turns[route] = arena_allocate(backend->values, backend->workload.batch * sizeof(int));
        }
    reserve_scratch(backend, DIRECTIONS * (SQUARE + PANEL * sample_step(backend, dense)));
    dense_reserve(backend);
    return &dense->base;
}

/* Copies between a weights file's order and the panels. */
static void rearrange(const Dense *dense, const float *source, float *target, bool packing) {
    const WeightsSpec *spec = &dense->base.spec;
    const int pixels = pixels_in(spec->below), pitch = dense->matrix.columns / pixels;
    const int channels = (dense->flipped ? spec->above : spec->below).channels;
    const size_t inputs = shape_size(spec->below), row_step = dense->flipped ? 1 : inputs,
                 channel_step = dense->flipped ? inputs : (size_t)pixels;
    for (int row = 0; row < dense->matrix.rows; row++)
        for (int column = 0, pixel = 0, channel = 0; column < dense->matrix.columns; column += PANEL) {
            const size_t first = square_place(dense->matrix, row, column);
            for (size_t packed = first; packed < first + square_width(dense->matrix, column); packed++) {
                const size_t stored = row * row_step + channel * channel_step + pixel;
                if (channel < channels)
                    target[packing ? packed : stored] = source[packing ? stored : packed];
                if (++channel == pitch)
                    channel = 0, pixel++;
            }
        }
}

static void mirror_square(const Backend *backend, const Dense *dense, int row, int column) {
    if (!dense->mirror.values)
        return;
    const int width = square_width(dense->matrix, column);
    kernels_of(backend)->transpose(square_at(dense->matrix, row, column), width,
                                   span_length(band_from(row, dense->matrix.rows)), width,
                                   square_at(dense->mirror, column, row), square_width(dense->mirror, row));
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    const Dense *dense = (Dense *)weights;
    rearrange(dense, values, weights->parts[part], true);
    for (int row = 0; part == 0 && row < dense->matrix.rows; row += PANEL)
        for (int column = 0; column < dense->matrix.columns; column += PANEL)
            mirror_square(backend, dense, row, column);
}

static void read_part(Backend *backend, const Weights *weights, int part, float *values) {
    (void)backend;
    rearrange((const Dense *)weights, weights->parts[part], values, false);
}

typedef struct {
    const Slice *slice;
    const Factors *factors;
    const Tensor *by_column, *by_row;
    float scale;
    int first; /* the row of the factors for the slice's first sample */
} Keeping;

/* Factors go past the caches: they are read much later, by any core, and taking such lines back is slow. */
static void keep(const Keeping *job, Span samples, const Tensor *tensor, float scale, Panels kept) {
    const Slice *slice = job->slice;
    for (int column = 0; column < kept.columns; column += PANEL)
        kernels_of(slice->backend)
            ->copy(tensor->values + samples.first * tensor->stride + column, tensor->stride,
                   span_length(samples), panel_width(kept, column), scale,
                   panel_at(kept, job->first + samples.first, column),
                   slice->backend->workload.batch >= FEW_SAMPLES);
}

static void keep_samples(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Keeping *job = context;
    for (int first = samples.first; first < samples.end; first += 8) {
        keep(job, block_from(first, 8, samples.end), job->by_column, 1, job->factors->by_column);
        keep(job, block_from(first, 8, samples.end), job->by_row, job->scale, job->factors->by_row);
    }
    atomic_thread_fence(memory_order_seq_cst);
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                         const Tensor *error, float scale) {
    const Dense *dense = (Dense *)weights;
    const int turn = weights->turns[route][slice->first]++;
    assert(turn < weights->spec.turns);
    for_spans(slice->backend, slice->samples,
              (double)(dense->matrix.columns + dense->matrix.rows) / FLOATS_IN_A_CYCLE, keep_samples,
              &(Keeping){slice, &dense->factors[route], leads_to_rows(dense, route) ? in : error,
                         leads_to_rows(dense, route) ? error : in, scale,
                         turn * slice->backend->workload.batch + slice->first});
}

/* The rows of a factor that are filled: a run for each turn, or one in all if the batch was full. */
typedef struct {
    int count, length;
} Runs;

static Runs runs_of(const Backend *backend, const Dense *dense, Route route) {
    const int turns = dense->base.turns[route][0], added = dense->base.added[route];
    return added == turns * backend->workload.batch ? (Runs){1, added} : (Runs){turns, added / turns};
}

/* `transposed` gets the band from `row` on. */
static void transpose_factor(const Backend *backend, const Dense *dense, Route route, int row,
                             float *transposed) {
    const Panels factor = dense->factors[route].by_row;
    const int width = panel_width(factor, row);
    const Runs runs = runs_of(backend, dense, route);
    for (int run = 0; run < runs.count; run++)
        kernels_of(backend)->transpose(panel_at(factor, run * backend->workload.batch, row), width,
                                       runs.length, width, transposed + run * turn_step(backend),
                                       sample_step(backend, dense));
}

/* One square of a gradient. */
static void sum_square(const Backend *backend, const Dense *dense, Route route, Span rows, int column,
                       const float *transposed, Ahead *ahead, float *square) {
    const Panels factor = dense->factors[route].by_column;
    const int width = panel_width(factor, column);
    const Runs runs = runs_of(backend, dense, route);
    if (runs.length == 0)
        memset(square, 0, (size_t)span_length(rows) * width * sizeof(float));
    for (int run = 0; run < runs.count; run++, transposed += turn_step(backend))
        for (int first = 0; first < runs.length; first += PANEL)
            kernels_of(backend)->multiply_sparse(
                &(Product){span_length(rows), width, at_most(PANEL, runs.length - first), transposed + first,
                           sample_step(backend, dense), 1,
                           panel_at(factor, run * backend->workload.batch + first, column), width, square,
                           width, .add = run > 0 || first > 0, ahead});
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    const Dense *dense = (Dense *)weights;
    float *gradient = allocate(weights->stored, sizeof(float));
    float *transposed = allocate(PANEL * sample_step(backend, dense), sizeof(float));
    for (int row = 0; row < dense->matrix.rows; row += PANEL) {
        transpose_factor(backend, dense, route, row, transposed);
        for (int column = 0; column < dense->matrix.columns; column += PANEL)
            sum_square(backend, dense, route, block_from(row, PANEL, dense->matrix.rows), column, transposed,
                       &(Ahead){0}, gradient + square_place(dense->matrix, row, column));
    }
    rearrange(dense, gradient, values, false);
    free(gradient);
    free(transposed);
}

static void step_square(const Backend *backend, const Dense *dense, const Update *update, Span rows,
                        int column, bool new_rows, float *scratch) {
    const Weights *weights = &dense->base;
    Block block = {.count = (size_t)span_length(rows) * square_width(dense->matrix, column)};
    Ahead ahead;
    forget_needs(&ahead);
    for (int part = 0; part <= weights->spec.moments; part++) {
        block.parts[part] = weights->parts[part] + square_place(dense->matrix, rows.first, column);
        if (part > 0 && update->samples >= FEW_SAMPLES)
            will_need(&ahead, block.parts[part], block.count);
    }
    ahead.written = (Region){block.parts[0], block.count, 1};
    for (Route route = 0; (int)route < DIRECTIONS; route++) {
        if (!weights->spec.learns[route])
            continue;
        float *gradient = scratch + route * (SQUARE + PANEL * sample_step(backend, dense)),
              *transposed = gradient + SQUARE;
        if (new_rows)
            transpose_factor(backend, dense, route, rows.first, transposed);
        will_need(&ahead,
                  panel_at(dense->factors[route].by_column, 0,
                           column + PANEL < dense->matrix.columns ? column + PANEL : 0),
                  (size_t)weights->added[route] * PANEL);
        sum_square(backend, dense, route, rows, column, transposed, &ahead, gradient);
        block.gradients[route] = gradient;
    }
    kernels_of(backend)->update(update, block);
    mirror_square(backend, dense, rows.first, column);
}

/* The last band may be low, so portions are measured in rows of squares. A square goes with one of its rows.
 */
static void step(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch) {
    const Dense *dense = (Dense *)weights;
    const int panels = divide_up(dense->matrix.columns, PANEL);
    const Span mine = portion_of(portion, dense->matrix.rows * panels);
    for (int row = mine.first / panels / PANEL * PANEL; row * panels < mine.end; row += PANEL) {
        const Span rows = band_from(row, dense->matrix.rows);
        const int height = span_length(rows), chosen = row * panels + height * portion.offset / portion.total;
        const int first = divide_up(at_least(mine.first - chosen, 0), height);
        for (int panel = first; panel < panels && chosen + panel * height < mine.end; panel++)
            step_square(backend, dense, update, rows, panel * PANEL, panel == first, scratch);
    }
}

const WeightsOperations cpu_dense = {
    create, write_part, read_part, dense_apply, add_gradient, take_gradient, {[STAGE_STEP] = step},
};
