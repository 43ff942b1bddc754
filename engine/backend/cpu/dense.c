/* Dense weights: their layout, and both gradients fused with the update so that each weight and moment is
 * touched once. */
#include "backend/cpu/dense.h"

#include <stdlib.h>
#include <string.h>

enum { SQUARE = PANEL * PANEL };

static size_t sample_step(const Backend *backend) {
    return spread(backend->workload.batch);
}

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Dense *dense = arena_allocate(backend->arena, sizeof *dense);
    const int batch = backend->workload.batch, pitch = pitch_of(backend, spec->above.channels);
    dense->inputs = (int)tensor_footprint(backend, spec->below);
    dense->outputs = spec->above.channels;
    weights_allocate(backend, &dense->base, spec, (size_t)dense->inputs * dense->outputs, 0);
    for (int route = 0; route < DIRECTIONS; route++)
        if (spec->learns[route])
            dense->factors[route] =
                (Factors){{allocate_floats(backend, (size_t)batch * dense->inputs), batch, dense->inputs},
                          {allocate_floats(backend, (size_t)batch * pitch), batch, pitch}};
    reserve_scratch(backend, DIRECTIONS * (SQUARE + PANEL * sample_step(backend)));
    dense_reserve(backend);
    return &dense->base;
}

/* Copies between a weights file's order and the panels. */
static void rearrange(const Dense *dense, const float *source, float *target, bool packing) {
    const Shape below = dense->base.spec.below;
    const int pixels = pixels_in(below), pitch = dense->inputs / pixels;
    size_t stored = 0;
    for (int row = 0; row < dense->outputs; row++)
        for (int channel = 0; channel < below.channels; channel++)
            for (int pixel = 0; pixel < pixels; pixel++, stored++) {
                const size_t packed = dense_place(dense, row, pixel * pitch + channel);
                target[packing ? packed : stored] = source[packing ? stored : packed];
            }
}

static void write_part(Backend *backend, Weights *weights, int part, const float *values) {
    (void)backend;
    rearrange((Dense *)weights, values, weights->parts[part], true);
}

static void read_part(Backend *backend, const Weights *weights, int part, float *values) {
    (void)backend;
    rearrange((const Dense *)weights, weights->parts[part], values, false);
}

typedef struct {
    const Slice *slice;
    const Factors *factors;
    const Tensor *below, *above;
    float scale;
} Keeping;

/* Factors go past the caches: they are read much later, by any core, and taking such lines back is slow. */
static void keep(const Slice *slice, Span samples, const Tensor *tensor, float scale, Panels kept) {
    for (int column = 0; column < kept.columns; column += PANEL)
        kernels_of(slice->backend)
            ->copy(tensor->values + samples.first * tensor->stride + column, tensor->stride,
                   span_length(samples), panel_width(kept, column), scale,
                   panel_at(kept, slice->first + samples.first, column),
                   slice->backend->workload.batch >= FEW_SAMPLES);
}

static void keep_samples(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Keeping *job = context;
    for (int first = samples.first; first < samples.end; first += 8) {
        keep(job->slice, block_from(first, 8, samples.end), job->below, 1, job->factors->below);
        keep(job->slice, block_from(first, 8, samples.end), job->above, job->scale, job->factors->above);
    }
    atomic_thread_fence(memory_order_seq_cst);
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                         const Tensor *error, float scale) {
    const Dense *dense = (Dense *)weights;
    for_spans(slice->backend, slice->samples, (double)(dense->inputs + dense->outputs) / FLOATS_IN_A_CYCLE,
              keep_samples,
              &(Keeping){slice, &dense->factors[route], route == ROUTE_UP ? in : error,
                         route == ROUTE_UP ? error : in, scale});
}

/* `errors` gets [output, sample], for PANEL outputs from `row` on. */
static void transpose_errors(const Backend *backend, const Dense *dense, Route route, int row,
                             float *errors) {
    const Panels above = dense->factors[route].above;
    const int width = panel_width(above, row);
    kernels_of(backend)->transpose(panel_at(above, 0, row), width, dense->base.added[route], width, errors,
                                   sample_step(backend));
}

/* One square of a gradient. */
static void sum_square(const Backend *backend, const Dense *dense, Route route, Span rows, int column,
                       const float *errors, Ahead *ahead, float *square) {
    const Panels below = dense->factors[route].below;
    const int width = panel_width(below, column), samples = dense->base.added[route],
              blocks = divide_up(samples, PANEL);
    const size_t size = (size_t)span_length(rows) * width;
    if (samples == 0)
        memset(square, 0, size * sizeof(float));
    for (int block = 0; block < blocks; block++) {
        const Span depth = block_from(block * PANEL, PANEL, samples);
        kernels_of(backend)->multiply_sparse(&(Product){
            span_length(rows), width, span_length(depth), errors + depth.first, sample_step(backend), 1,
            panel_at(below, depth.first, column), width, square, width, .add = block > 0, ahead});
    }
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    const Dense *dense = (Dense *)weights;
    float *gradient = allocate(weights->stored, sizeof(float));
    float *errors = allocate(PANEL * sample_step(backend), sizeof(float));
    for (int row = 0; row < dense->outputs; row += PANEL) {
        transpose_errors(backend, dense, route, row, errors);
        for (int column = 0; column < dense->inputs; column += PANEL)
            sum_square(backend, dense, route, block_from(row, PANEL, dense->outputs), column, errors,
                       &(Ahead){0}, gradient + dense_place(dense, row, column));
    }
    rearrange(dense, gradient, values, false);
    free(gradient);
    free(errors);
}

static void step_square(const Backend *backend, const Dense *dense, const Update *update, Span rows,
                        int column, bool new_rows, float *scratch) {
    const Weights *weights = &dense->base;
    Block block = {.count = (size_t)span_length(rows) * at_most(PANEL, dense->inputs - column)};
    Ahead ahead;
    forget_needs(&ahead);
    for (int part = 0; part <= weights->spec.moments; part++) {
        block.parts[part] = weights->parts[part] + dense_place(dense, rows.first, column);
        if (part > 0 && update->samples >= FEW_SAMPLES)
            will_need(&ahead, block.parts[part], block.count);
    }
    ahead.written = (Region){block.parts[0], block.count, 1};
    for (Route route = 0; (int)route < DIRECTIONS; route++) {
        if (!weights->spec.learns[route])
            continue;
        float *gradient = scratch + route * (SQUARE + PANEL * sample_step(backend)),
              *errors = gradient + SQUARE;
        if (new_rows)
            transpose_errors(backend, dense, route, rows.first, errors);
        will_need(
            &ahead,
            panel_at(dense->factors[route].below, 0, column + PANEL < dense->inputs ? column + PANEL : 0),
            (size_t)weights->added[route] * PANEL);
        sum_square(backend, dense, route, rows, column, errors, &ahead, gradient);
        block.gradients[route] = gradient;
    }
    kernels_of(backend)->update(update, block);
}

/* The last band may be low, so portions are measured in rows of squares. A square goes with one of its rows.
 */
static void step(Backend *backend, Weights *weights, const Update *update, Portion portion, float *scratch) {
    const Dense *dense = (Dense *)weights;
    const int panels = divide_up(dense->inputs, PANEL);
    const Span mine = portion_of(portion, dense->outputs * panels);
    for (int row = mine.first / panels / PANEL * PANEL; row * panels < mine.end; row += PANEL) {
        const Span rows = band_from(row, dense->outputs);
        const int height = span_length(rows), chosen = row * panels + height * portion.offset / portion.total;
        const int first = divide_up(at_least(mine.first - chosen, 0), height);
        for (int panel = first; panel < panels && chosen + panel * height < mine.end; panel++)
            step_square(backend, dense, update, rows, panel * PANEL, panel == first, scratch);
    }
}

const WeightsOperations cpu_dense = {
    create, write_part, read_part, dense_apply, add_gradient, take_gradient, {[STAGE_STEP] = step},
};
