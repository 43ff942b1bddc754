/* Convolutions with large kernels or few channels, by Winograd's F(4, 3) along the vertical alone.
 *
 * A kernel's rows go in groups of three, and the last group is filled with zeros. A band of four lines of
 * output then takes six products in place of twelve. For each of those six positions, the input becomes a
 * strip [x, group, channel] with no padding between channels. Each pixel's patch is a run of that strip, so
 * patches overlap and are never unfolded. */
#include "backend/cpu/convolution.h"

#include <string.h>

/* The channels in one strip; roughly the pixels that a task takes at a time; the longest sum of one product.
 */
enum { STRIP_CHANNELS = 16, PIXELS_AT_ONCE = 96, DEPTH_BLOCK = 96 };

enum { NARROWEST_MAP = 6, FEWEST_TO_GO_DOWN = 12 };

static double cycles_for_sample(const WeightsSpec *spec) {
    const int groups = tap_groups(spec->kernel), in = spec->below.channels;
    if (spec->stride != 1 || spec->kernel < GROUP_TAPS || groups > MOST_GROUPS ||
        spec->above.width < NARROWEST_MAP)
        return INFINITY;
    const double out = (double)round_up(spec->above.channels, 16);
    const double products = 1.1 * WINDOW * spec->kernel * groups * in * out / MULTIPLY_ADDS_IN_A_CYCLE;
    const double transforms =
        16.0 * groups * divide_up(in, STRIP_CHANNELS) * divide_up((size_t)out, PANEL) + out;
    return (products + transforms) * divide_up(spec->above.height, BAND) * spec->above.width;
}

/* With few channels below, the way down would waste most of each vector. It folds patches instead. */
static bool goes_down_by_patches(const WeightsSpec *spec) {
    return spec->below.channels < FEWEST_TO_GO_DOWN;
}

static int bands_at_once(Shape covered) {
    return at_least(PIXELS_AT_ONCE / covered.width, 1);
}

/* The floats of a strip's pixel, and of a patch. */
static size_t pixel_length(int kernel, int channels) {
    return (size_t)tap_groups(kernel) * channels;
}

static size_t patch_length(int kernel, int channels) {
    return kernel * pixel_length(kernel, channels);
}

static size_t strip_length(Shape covered, int kernel, int channels) {
    return (covered.width + kernel - 1) * pixel_length(kernel, channels);
}

/* From one position to the next. The last strip may run on by a vector. */
static size_t strips_step(Shape covered, int kernel) {
    return spread(bands_at_once(covered) * strip_length(covered, kernel, STRIP_CHANNELS) + 16);
}

static size_t results_step(Shape covered, int columns) {
    return spread((size_t)bands_at_once(covered) * covered.width * columns);
}

static int gradient_blocks(const WeightsSpec *spec) {
    return divide_up(spec->below.channels, STRIP_CHANNELS) * divide_up(spec->above.channels, PANEL);
}

static int prepare(Backend *backend, Filters *filters, const WeightsSpec *spec) {
    const int kernel = spec->kernel;
    if (goes_down_by_patches(spec)) {
        by_patches.prepare(backend, filters, spec);
    } else {
        filters->matrices = kernel * kernel;
        filters->inputs = pitch_of(backend, spec->below.channels);
    }
    for (int route = 0; route < (goes_down_by_patches(spec) ? 1 : DIRECTIONS); route++) {
        const Shape from = route == ROUTE_UP ? spec->below : spec->above,
                    to = route == ROUTE_UP ? spec->above : spec->below;
        filters->spectra[route] = allocate_floats(backend, WINDOW * patch_length(kernel, from.channels) *
                                                               pitch_of(backend, to.channels));
        reserve_scratch(backend, WINDOW * (strips_step(to, kernel) + results_step(to, PANEL) +
                                           patch_length(kernel, STRIP_CHANNELS) * PANEL));
    }
    reserve_zeros(backend, STRIP_CHANNELS);
    return gradient_blocks(spec);
}

/* Some channels' taps to one panel of `matrix`. Without `room`, their spectrum is the one that is kept. */
static Taps block_of_taps(const Filters *filters, bool rises, Panels matrix, Span rows, int column,
                          float *room) {
    const WeightsSpec *spec = &filters->base.spec;
    const int width = panel_width(matrix, column), channels = (rises ? spec->below : spec->above).channels;
    const size_t before = (size_t)column * channels + (size_t)rows.first * width;
    float *kept =
        filters->spectra[rises ? ROUTE_UP : ROUTE_DOWN] + WINDOW * patch_length(spec->kernel, 1) * before;
    return (Taps){spec->kernel,
                  span_length(rows),
                  width,
                  width,
                  panel_at(matrix, rows.first, column),
                  filters->matrices > 1 ? filters->matrix_step : (size_t)channels * width,
                  room ? room : kept,
                  patch_length(spec->kernel, span_length(rows)) * width,
                  width};
}

static void refresh_block(const Backend *backend, const Filters *filters, bool rises, Span rows,
                          Span columns) {
    const WeightsSpec *spec = &filters->base.spec;
    const int channels = (rises ? spec->below : spec->above).channels;
    if (!rises && goes_down_by_patches(spec))
        return;
    for (int first = rows.first; first < at_most(rows.end, channels); first += STRIP_CHANNELS) {
        Taps taps = block_of_taps(filters, rises, first_matrix(filters, rises),
                                  block_from(first, STRIP_CHANNELS, channels),
                                  columns.first - columns.first % PANEL, NULL);
        taps.taps += columns.first % PANEL;
        taps.spectrum += columns.first % PANEL;
        taps.columns = span_length(columns);
        kernels_of(backend)->taps_to_bands(&taps);
    }
}

static int band_count(const Convolution *job) {
    return job->slice->samples * divide_up(covered(job).height, BAND);
}

static Tiles strips_of(const Convolution *job, const Tensor *in, Span bands, Span channels, float *room) {
    const Tiles strips = tiles_in_room(job, in, bands, channels, room,
                                       strips_step(covered(job), job->filters->base.spec.kernel));
    kernels_of(job->slice->backend)->input_to_strips(&strips);
    return strips;
}

/* Roughly what some bands take of a tensor. */
static void will_need_bands(Ahead *ahead, const Convolution *job, const Tensor *tensor, int first,
                            int count) {
    const size_t each = tensor->stride / divide_up(covered(job).height, BAND);
    will_need(ahead, tensor->values + first * each, count * each);
}

static void multiply_strips(const Convolution *job, const Tiles *in, const Taps *taps, const Tiles *out,
                            Ahead *ahead) {
    const int depth = (int)patch_length(in->kernel, taps->rows), blocks = divide_up(depth, DEPTH_BLOCK),
              width = in->covered.width;
    for (int position = 0; position < WINDOW; position++)
        for (int block = 0; block < blocks; block++) {
            const Span part = even_part(depth, block, blocks);
            kernels_of(job->slice->backend)
                ->multiply(&(Product){
                    width, taps->columns, span_length(part),
                    .a = in->spectrum + position * in->position_step + part.first,
                    pixel_length(in->kernel, taps->rows), 1,
                    .b = taps->spectrum + position * taps->position_step + part.first * taps->columns,
                    taps->columns, .c = out->spectrum + position * out->position_step, taps->columns,
                    .add = block > 0 || in->channels.first > 0, ahead, .more = span_length(in->tiles) - 1,
                    strip_length(in->covered, in->kernel, taps->rows), 0, (size_t)width * taps->columns});
        }
}

/* The items are panels within blocks of bands. */
static void apply_blocks(const void *context, Span items, float *scratch) {
    const Convolution *job = context;
    const Tensor *from = job->rises ? job->below : job->above, *to = job->rises ? job->above : job->below;
    const int panels = divide_up(to->pitch, PANEL), size = bands_at_once(to->shape);
    for (int item = items.first; item < items.end; item++) {
        const Span bands = block_from(item / panels * size, size, band_count(job));
        const Span columns = block_from(item % panels * PANEL, PANEL, to->pitch);
        const Tiles out =
            tiles_in_room(job, to, bands, columns, scratch, results_step(to->shape, span_length(columns)));
        Ahead ahead;
        forget_needs(&ahead);
        if (columns.first == 0) {
            will_need_bands(&ahead, job, to, bands.first, span_length(bands));
            will_need_bands(&ahead, job, from, bands.end, span_length(bands));
        }
        for (int first = 0; first < from->shape.channels; first += STRIP_CHANNELS) {
            const Span channels = block_from(first, STRIP_CHANNELS, from->shape.channels);
            const Tiles in = strips_of(job, from, bands, channels, scratch + WINDOW * out.position_step);
            const Taps taps = block_of_taps(job->filters, job->rises, first_matrix(job->filters, job->rises),
                                            channels, columns.first, NULL);
            multiply_strips(job, &in, &taps, &out, &ahead);
        }
        kernels_of(job->slice->backend)->bands_to_output(&out, &job->epilogue);
    }
}

static void for_items(const Convolution *job, int items, SpanFunction function) {
    for_spans(job->slice->backend, items,
              job->slice->samples * cycles_for_sample(&job->filters->base.spec) / items, function, job);
}

static void apply(const Convolution *job) {
    const Tensor *to = job->rises ? job->above : job->below;
    if (!job->rises && goes_down_by_patches(&job->filters->base.spec))
        by_patches.apply(job);
    else
        for_items(job, divide_up(band_count(job), bands_at_once(to->shape)) * divide_up(to->pitch, PANEL),
                  apply_blocks);
}

/* One block of one share's gradient is summed over all of its bands before it leaves the transformed space.
 */
static void add_block(const Convolution *job, int share, Span channels, Span columns, float *scratch) {
    const Filters *filters = job->filters;
    const Kernels *kernels = kernels_of(job->slice->backend);
    const Shape shape = job->above->shape;
    const Span all = even_part(band_count(job), share, shares_in_slice(job->slice->backend, &filters->base));
    const Panels gradient =
        filter_matrix(filters, true, share_gradient(job->slice, &filters->base, job->route, share));
    const Taps taps = block_of_taps(filters, true, gradient, channels, columns.first, scratch);
    memset(taps.spectrum, 0, WINDOW * taps.position_step * sizeof(float));
    for (int first = all.first; first < all.end; first += bands_at_once(shape)) {
        const Span bands = block_from(first, bands_at_once(shape), all.end);
        const Tiles error =
            tiles_in_room(job, job->above, bands, columns, scratch + WINDOW * taps.position_step,
                          results_step(shape, taps.columns));
        const Tiles in =
            strips_of(job, job->below, bands, channels, error.spectrum + WINDOW * error.position_step);
        kernels->error_to_bands(&error);
        Ahead ahead;
        forget_needs(&ahead);
        will_need_bands(&ahead, job, job->above, bands.end, span_length(bands));
        will_need_bands(&ahead, job, job->below, bands.end, span_length(bands));
        for (int position = 0; position < WINDOW; position++)
            kernels->multiply(&(Product){
                (int)patch_length(in.kernel, taps.rows), taps.columns, shape.width,
                .a = in.spectrum + position * in.position_step, 1, pixel_length(in.kernel, taps.rows),
                .b = error.spectrum + position * error.position_step, taps.columns,
                .c = taps.spectrum + position * taps.position_step, taps.columns, .add = 1, &ahead,
                .more = span_length(bands) - 1, strip_length(shape, in.kernel, taps.rows),
                (size_t)shape.width * taps.columns, 0});
    }
    kernels->add_bands_to_taps(&taps, job->scale);
}

static void add_blocks(const void *context, Span items, float *scratch) {
    const Convolution *job = context;
    const int channels = job->below->shape.channels, strips = divide_up(channels, STRIP_CHANNELS);
    const int each = gradient_blocks(&job->filters->base.spec);
    for (int item = items.first; item < items.end; item++)
        add_block(job, item / each, block_from(item % strips * STRIP_CHANNELS, STRIP_CHANNELS, channels),
                  block_from(item % each / strips * PANEL, PANEL, job->above->pitch), scratch);
}

static void add_gradient(const Convolution *job) {
    const Weights *weights = &job->filters->base;
    for_items(job, shares_in_slice(job->slice->backend, weights) * gradient_blocks(&weights->spec),
              add_blocks);
}

const Method by_bands = {cycles_for_sample, prepare, refresh_block, apply, add_gradient};
