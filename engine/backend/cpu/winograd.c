/* 3x3 and 5x5 convolutions as 36 matrix products, one for each position of a transformed tile. A task
 * transforms the blocks that it needs just before it multiplies them, so that no spectrum of a tensor leaves
 * the second-level cache. */
#include "backend/cpu/convolution.h"

/* A filter with more pairs of channels than this has a spectrum that costs more to fetch than to make again.
 */
enum { MOST_KEPT = 128 * 128, MOST_KEPT_CHANNELS = 192 };

/* Blocks are sized so that a task's three spectra fit in about a megabyte. */
enum { MOST_COLUMNS = 2 * PANEL, KEPT_TILES = 25, REMADE_TILES = 32, REMADE_DEPTH = 32, GRADIENT_TILES = 32 };

static int tiles_in(Shape shape, int kernel) {
    return divide_up(shape.height, tile_side(kernel)) * divide_up(shape.width, tile_side(kernel));
}

static double cycles_for_sample(const WeightsSpec *spec) {
    if (spec->stride != 1 || (spec->kernel != 3 && spec->kernel != 5))
        return INFINITY;
    const double in = (double)round_up(spec->below.channels, 16),
                 out = (double)round_up(spec->above.channels, 16);
    const double for_tile = 1.2 * POSITIONS * in * out / MULTIPLY_ADDS_IN_A_CYCLE + 6 * (in + out);
    return tiles_in(spec->above, spec->kernel) * for_tile;
}

static size_t spectrum_size(size_t rows, size_t columns) {
    return POSITIONS * spread(rows * columns);
}

/* Whole vectors, in nearly equal blocks of at most `most`. */
static int even_block(int count, int most) {
    return (int)round_up(divide_up(count, divide_up(count, most)), 16);
}

static int gradient_rows(const Filters *filters) {
    return even_block(filters->inputs, PANEL);
}

static int gradient_blocks(const Filters *filters) {
    return divide_up(filters->inputs, gradient_rows(filters)) * divide_up(filters->outputs, PANEL);
}

static int prepare(Backend *backend, Filters *filters, const WeightsSpec *spec) {
    filters->matrices = spec->kernel * spec->kernel;
    filters->inputs = pitch_of(backend, spec->below.channels);
    const bool keeps = filters->inputs * filters->outputs <= MOST_KEPT &&
                       at_least(filters->inputs, filters->outputs) <= MOST_KEPT_CHANNELS;
    for (int route = 0; route < DIRECTIONS && keeps; route++)
        filters->spectra[route] = allocate_floats(backend, spectrum_size(filters->inputs, filters->outputs));
    reserve_scratch(backend, spectrum_size(REMADE_TILES, MOST_COLUMNS) + spectrum_size(REMADE_TILES, PANEL) +
                                 spectrum_size(PANEL, PANEL));
    reserve_zeros(backend, (size_t)WINDOW * at_least(filters->inputs, filters->outputs));
    return gradient_blocks(filters);
}

/* The block's spectrum is in `room`. */
static Taps block_of_taps(const Filters *filters, Panels matrix, Span rows, Span columns, float *room) {
    return (Taps){filters->base.spec.kernel,
                  span_length(rows),
                  span_length(columns),
                  panel_width(matrix, columns.first),
                  panel_at(matrix, rows.first, columns.first),
                  filters->matrix_step,
                  room,
                  spread((size_t)span_length(rows) * span_length(columns)),
                  span_length(columns)};
}

/* A kept spectrum is [position, from, to], with no panels. */
static Taps kept_block(const Filters *filters, bool rises, Span rows, Span columns) {
    const Panels matrix = first_matrix(filters, rises);
    Taps taps = block_of_taps(filters, matrix, rows, columns,
                              filters->spectra[rises ? ROUTE_UP : ROUTE_DOWN] +
                                  (size_t)rows.first * matrix.columns + columns.first);
    taps.position_step = filters->matrix_step;
    taps.spectrum_row_step = matrix.columns;
    return taps;
}

static void refresh_block(const Backend *backend, const Filters *filters, bool rises, Span rows,
                          Span columns) {
    const Taps taps = kept_block(filters, rises, rows, columns);
    kernels_of(backend)->taps_to_spectrum(&taps);
}

static Tiles tiles_of(const Convolution *job, const Tensor *tensor, Span tiles, Span channels, float *room) {
    return tiles_in_room(job, tensor, tiles, channels, room,
                         spread((size_t)span_length(tiles) * span_length(channels)));
}

static int tile_count(const Convolution *job) {
    return job->slice->samples * tiles_in(covered(job), job->filters->base.spec.kernel);
}

/* Roughly: tiles are not runs of memory. */
static void will_need_tiles(Ahead *ahead, const Convolution *job, const Tensor *tensor, int first,
                            int count) {
    const size_t each = tensor->stride / tiles_in(covered(job), job->filters->base.spec.kernel);
    will_need(ahead, tensor->values + first * each, count * each);
}

static void will_need_taps(Ahead *ahead, const Taps *block, size_t offset) {
    ahead->regions[ahead->count++] = (Region){block->taps + offset, (size_t)block->rows * block->columns,
                                              block->kernel * block->kernel, block->tap_step};
}

typedef struct {
    const Convolution *job;
    const Kernels *kernels;
    const Tensor *in, *out;
    int tile_blocks, column_blocks;
} Plan;

static void multiply_spectra(const Plan *plan, const Tiles *in, const Taps *taps, const Tiles *out,
                             int column, Ahead *ahead) {
    const int depth = at_most(in->channels.end, plan->in->shape.channels) - in->channels.first;
    plan->kernels->multiply(
        &(Product){span_length(in->tiles), taps->columns, depth, in->spectrum, span_length(in->channels), 1,
                   taps->spectrum, taps->spectrum_row_step, out->spectrum + column - out->channels.first,
                   span_length(out->channels), .add = in->channels.first > 0, ahead, POSITIONS - 1,
                   in->position_step, taps->position_step, out->position_step});
}

/* Each position's results take the place of the last one's input, which halves the memory at work. */
static void multiply_by_kept(const Plan *plan, Tiles *out) {
    const Convolution *job = plan->job;
    Tiles in = tiles_of(job, plan->in, out->tiles, (Span){0, plan->in->pitch}, NULL);
    in.position_step = out->position_step = at_least((int)in.position_step, (int)out->position_step);
    in.spectrum = out->spectrum + out->position_step;
    const Taps taps = kept_block(job->filters, job->rises, in.channels, out->channels);
    Ahead ahead;
    forget_needs(&ahead);
    will_need_tiles(&ahead, job, plan->out, in.tiles.first, span_length(in.tiles));
    will_need_tiles(&ahead, job, plan->in, in.tiles.end, span_length(in.tiles));
    plan->kernels->input_to_spectrum(&in);
    multiply_spectra(plan, &in, &taps, out, out->channels.first, &ahead);
}

static void multiply_by_remade(const Plan *plan, const Tiles *out) {
    const Convolution *job = plan->job;
    const Panels matrix = first_matrix(job->filters, job->rises);
    for (int first = 0; first < matrix.rows; first += REMADE_DEPTH) {
        const Tiles in = tiles_of(job, plan->in, out->tiles, block_from(first, REMADE_DEPTH, matrix.rows),
                                  out->spectrum + POSITIONS * out->position_step);
        plan->kernels->input_to_spectrum(&in);
        for (int column = out->channels.first; column < out->channels.end; column += PANEL) {
            const Taps taps =
                block_of_taps(job->filters, matrix, in.channels, block_from(column, PANEL, out->channels.end),
                              in.spectrum + POSITIONS * in.position_step);
            Ahead ahead;
            forget_needs(&ahead);
            will_need_taps(&ahead, &taps, (size_t)taps.rows * taps.columns);
            plan->kernels->taps_to_spectrum(&taps);
            multiply_spectra(plan, &in, &taps, out, column, &ahead);
        }
    }
}

/* The items are blocks of columns within blocks of tiles. */
static void apply_blocks(const void *context, Span items, float *scratch) {
    const Plan *plan = context;
    for (int item = items.first; item < items.end; item++) {
        Tiles out = tiles_of(
            plan->job, plan->out,
            even_part(tile_count(plan->job), item / plan->column_blocks, plan->tile_blocks),
            block_from(item % plan->column_blocks * MOST_COLUMNS, MOST_COLUMNS, plan->out->pitch), scratch);
        plan->job->filters->spectra[ROUTE_UP] ? multiply_by_kept(plan, &out) : multiply_by_remade(plan, &out);
        plan->kernels->spectrum_to_output(&out, &plan->job->epilogue);
    }
}

static double cycles_of(const Convolution *job) {
    return (double)tile_count(job) * POSITIONS * job->filters->inputs * job->filters->outputs /
           MULTIPLY_ADDS_IN_A_CYCLE;
}

static void apply(const Convolution *job) {
    const bool rises = job->rises, kept = job->filters->spectra[ROUTE_UP] != NULL;
    Plan plan = {job, kernels_of(job->slice->backend), rises ? job->below : job->above,
                 rises ? job->above : job->below};
    plan.column_blocks = divide_up(plan.out->pitch, MOST_COLUMNS);
    plan.tile_blocks = divide_up(tile_count(job), kept ? KEPT_TILES : REMADE_TILES);
    const int items = plan.tile_blocks * plan.column_blocks;
    for_spans(job->slice->backend, items, cycles_of(job) / items, apply_blocks, &plan);
}

/* One block of one share's gradient is summed over all of its tiles before it leaves the transformed space.
 */
static void add_block(const Convolution *job, int share, Span rows, Span columns, float *scratch) {
    const Filters *filters = job->filters;
    const Kernels *kernels = kernels_of(job->slice->backend);
    const Span all = even_part(tile_count(job), share, shares_in_slice(job->slice->backend, &filters->base));
    const Panels gradient =
        filter_matrix(filters, true, share_gradient(job->slice, &filters->base, job->route, share));
    const Taps taps = block_of_taps(filters, gradient, rows, columns, scratch);
    const int blocks = divide_up(span_length(all), GRADIENT_TILES);
    const bool streams = gradient_blocks(filters) <= 4;
    for (int block = 0; block < blocks; block++) {
        const Span part = even_part(span_length(all), block, blocks),
                   tiles = {all.first + part.first, all.first + part.end};
        const Tiles in = tiles_of(job, job->below, tiles, rows, scratch + POSITIONS * taps.position_step);
        const Tiles error =
            tiles_of(job, job->above, tiles, columns, in.spectrum + POSITIONS * in.position_step);
        kernels->input_to_spectrum(&in);
        kernels->error_to_spectrum(&error);
        Ahead ahead;
        forget_needs(&ahead);
        if (block + 1 == blocks)
            will_need_taps(&ahead, &taps, 0);
        for (int i = 0; i < 2 && streams && block + 1 < blocks; i++)
            will_need_tiles(&ahead, job, i ? job->above : job->below, tiles.end, span_length(tiles));
        kernels->multiply(&(Product){
            span_length(rows), span_length(columns), span_length(tiles), in.spectrum, 1, span_length(rows),
            error.spectrum, span_length(columns), taps.spectrum, span_length(columns), .add = block > 0,
            &ahead, POSITIONS - 1, in.position_step, error.position_step, taps.position_step});
    }
    if (blocks > 0)
        kernels->add_spectrum_to_taps(&taps, job->scale);
}

static void add_blocks(const void *context, Span items, float *scratch) {
    const Convolution *job = context;
    const Filters *filters = job->filters;
    const int each = gradient_blocks(filters), rows = gradient_rows(filters),
              row_blocks = divide_up(filters->inputs, rows);
    for (int item = items.first; item < items.end; item++)
        add_block(job, item / each, block_from(item % each % row_blocks * rows, rows, filters->inputs),
                  block_from(item % each / row_blocks * PANEL, PANEL, filters->outputs), scratch);
}

static void add_gradient(const Convolution *job) {
    const int items =
        shares_in_slice(job->slice->backend, &job->filters->base) * gradient_blocks(job->filters);
    for_spans(job->slice->backend, items, cycles_of(job) / items, add_blocks, job);
}

const Method by_winograd = {cycles_for_sample, prepare, refresh_block, apply, add_gradient};
