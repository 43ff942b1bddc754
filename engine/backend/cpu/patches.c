/* Convolution with any kernel and stride, as the product of a matrix of patches with the weights. Only a few
 * patches are unfolded at a time, so that they stay in cache. With a 1x1 kernel they are the pixels
 * themselves. */
#include "backend/cpu/convolution.h"

#include <string.h>

enum {
    MOST_PIXELS = 96,
    FEWEST_PIXELS = 24,
    PATCH_FLOATS = 48 * 1024,
    DEPTH_BLOCK = 96,
    GRADIENT_ROWS = 192,
    CACHED_FLOATS = 32 * 1024
};

static bool is_pointwise(const WeightsSpec *spec) {
    return spec->kernel == 1 && spec->stride == 1;
}

static int patch_length(const WeightsSpec *spec) {
    return spec->kernel * spec->kernel * spec->below.channels;
}

static size_t patch_step(const Filters *filters) {
    return spread(filters->inputs + 16);
}

static int pixels_at_once(const Filters *filters) {
    return at_least(at_most(PATCH_FLOATS / filters->inputs, MOST_PIXELS) / FEWEST_PIXELS, 1) * FEWEST_PIXELS;
}

static int gradient_blocks(const Filters *filters) {
    return divide_up(filters->inputs, GRADIENT_ROWS) * divide_up(filters->outputs, PANEL);
}

static double cycles_for_sample(const WeightsSpec *spec) {
    const double in = (double)round_up(spec->below.channels, 16),
                 out = (double)round_up(spec->above.channels, 16);
    const double for_tap = spec->below.channels * out / MULTIPLY_ADDS_IN_A_CYCLE + in / 8;
    return for_tap * spec->kernel * spec->kernel * pixels_in(spec->above);
}

static int prepare(Backend *backend, Filters *filters, const WeightsSpec *spec) {
    filters->matrices = 1;
    filters->inputs = pitch_of(backend, patch_length(spec));
    reserve_scratch(backend, MOST_PIXELS * PANEL +
                                 (is_pointwise(spec) ? 0 : pixels_at_once(filters) * patch_step(filters)));
    return divide_up(gradient_blocks(filters), is_pointwise(spec) ? 2 : 8);
}

static void multiply(const Convolution *job, const Product *product) {
    const Cpu *cpu = cpu_of(job->slice->backend);
    (cpu->blas ? blas_multiply : cpu->kernels->multiply)(product);
}

typedef struct {
    const float *values;
    int count;
    size_t step;
} Rows;

static Rows rows_of(const Tensor *tensor, Span pixels) {
    return (Rows){row_of(tensor, pixels.first), span_length(pixels), tensor->pitch};
}

/* Part of the pixels after these. */
static void will_need_rows(Ahead *ahead, const Tensor *tensor, Span pixels, int part, int parts) {
    const size_t each = (size_t)span_length(pixels) * tensor->pitch / parts;
    will_need(ahead, row_of(tensor, pixels.end) + part * each, each);
}

static Windows windows_of(const Convolution *job, Span pixels) {
    const WeightsSpec *spec = &job->filters->base.spec;
    return (Windows){job->below, job->above, spec->kernel, spec->stride, spec->padding, pixels};
}

static Rows patches_of(const Convolution *job, Span pixels, float *room) {
    if (is_pointwise(&job->filters->base.spec))
        return rows_of(job->below, pixels);
    const Windows windows = windows_of(job, pixels);
    kernels_of(job->slice->backend)->unfold(&windows, room, patch_step(job->filters));
    return (Rows){room, span_length(pixels), patch_step(job->filters)};
}

/* Weights that are too many to stay in cache: the rest of this panel, and the start of the next. */
static void will_need_weights(Ahead *ahead, const Convolution *job, int column) {
    const Panels matrix = first_matrix(job->filters, job->rises);
    if (job->filters->matrix_step > CACHED_FLOATS)
        will_need(ahead, panel_at(matrix, at_most(DEPTH_BLOCK, matrix.rows), column),
                  (size_t)matrix.rows * PANEL);
}

/* out = in times one panel of the route's matrix. */
static void multiply_panel(const Convolution *job, Rows in, int column, float *out, size_t out_step,
                           Ahead *ahead) {
    const bool rises = job->rises;
    const Panels matrix = first_matrix(job->filters, rises);
    const int depth = rises ? patch_length(&job->filters->base.spec) : job->above->shape.channels;
    const int width = panel_width(matrix, column), blocks = divide_up(depth, DEPTH_BLOCK);
    for (int block = 0; block < blocks; block++) {
        const Span part = even_part(depth, block, blocks);
        multiply(job, &(Product){in.count, width, span_length(part), in.values + part.first, in.step, 1,
                                 panel_at(matrix, part.first, column), width, out, out_step, .add = block > 0,
                                 ahead});
    }
}

/* The items are panels within blocks of pixels. */
static void multiply_blocks(const void *context, Span items, float *scratch) {
    const Convolution *job = context;
    const bool rises = job->rises, pointwise = is_pointwise(&job->filters->base.spec);
    const Tensor *from = rises ? job->below : job->above, *to = rises ? job->above : job->below;
    const int panels = divide_up(to->pitch, PANEL), size = pixels_at_once(job->filters);
    Rows in = {0};
    for (int item = items.first; item < items.end; item++) {
        const Span pixels = block_from(item / panels * size, size, job->slice->samples * pixel_count(to));
        const Span columns = block_from(item % panels * PANEL, PANEL, to->pitch);
        if (item == items.first || columns.first == 0)
            in = rises ? patches_of(job, pixels, scratch + MOST_PIXELS * PANEL) : rows_of(from, pixels);
        Ahead ahead;
        forget_needs(&ahead);
        will_need_weights(&ahead, job, columns.first);
        if (pointwise)
            will_need_rows(&ahead, from, pixels, item % panels, panels);
        will_need_rows(&ahead, to, pixels, item % panels, panels);
        const size_t at = (size_t)pixels.first * to->pitch + columns.first;
        if (changes_nothing(&job->epilogue)) {
            multiply_panel(job, in, columns.first, to->values + at, to->pitch, &ahead);
            continue;
        }
        multiply_panel(job, in, columns.first, scratch, PANEL, &ahead);
        kernels_of(job->slice->backend)
            ->finish(&job->epilogue, &(Source){scratch, PANEL}, in.count, span_length(columns), at,
                     to->pitch);
    }
}

/* The way down makes patches, and adds each into its window. Windows overlap, so a sample stays with one
 * thread. */
static void fold_samples(const Convolution *job, Span samples, float *scratch) {
    const Kernels *kernels = kernels_of(job->slice->backend);
    const Tensor *below = job->below;
    const size_t at = samples.first * below->stride,
                 bytes = span_length(samples) * below->stride * sizeof(float),
                 step = patch_step(job->filters);
    const int size = pixels_at_once(job->filters), end = samples.end * pixel_count(job->above);
    RawEpilogue rest = job->epilogue;
    rest.plus ? memmove(below->values + at, rest.plus + at, bytes) : memset(below->values + at, 0, bytes);
    rest.plus = NULL;
    for (int first = samples.first * pixel_count(job->above); first < end; first += size) {
        const Windows windows = windows_of(job, block_from(first, size, end));
        for (int column = 0; column < job->filters->inputs; column += PANEL) {
            Ahead ahead;
            forget_needs(&ahead);
            will_need_weights(&ahead, job, column);
            multiply_panel(job, rows_of(job->above, windows.pixels), column, scratch + column, step, &ahead);
        }
        kernels->fold(&windows, scratch, step);
    }
    if (!changes_nothing(&rest))
        kernels->finish(&rest, &(Source){below->values + at, below->pitch},
                        span_length(samples) * pixel_count(below), below->pitch, at, below->pitch);
}

static int samples_at_once(const Convolution *job) {
    return at_least(pixels_at_once(job->filters) / pixel_count(job->above), 1);
}

static void fold_blocks(const void *context, Span blocks, float *scratch) {
    const Convolution *job = context;
    for (int block = blocks.first; block < blocks.end; block++)
        fold_samples(job, block_from(block * samples_at_once(job), samples_at_once(job), job->slice->samples),
                     scratch);
}

static void for_items(const Convolution *job, int items, SpanFunction function) {
    const double pixels = (double)job->slice->samples * pixel_count(job->above);
    for_spans(job->slice->backend, items,
              pixels * job->filters->inputs * job->filters->outputs / MULTIPLY_ADDS_IN_A_CYCLE / items,
              function, job);
}

static void apply(const Convolution *job) {
    const Tensor *to = job->rises ? job->above : job->below;
    if (job->rises || is_pointwise(&job->filters->base.spec))
        for_items(job,
                  divide_up((size_t)job->slice->samples * pixel_count(to), pixels_at_once(job->filters)) *
                      divide_up(to->pitch, PANEL),
                  multiply_blocks);
    else
        for_items(job, divide_up(job->slice->samples, samples_at_once(job)), fold_blocks);
}

/* Some blocks of one share's gradient. */
static void add_share(const Convolution *job, int share, Span blocks, float *scratch) {
    const Filters *filters = job->filters;
    const Panels gradient =
        filter_matrix(filters, true, share_gradient(job->slice, &filters->base, job->route, share));
    const Span all = even_part(job->slice->samples * pixel_count(job->above), share,
                               shares_in_slice(job->slice->backend, &filters->base));
    const int size = pixels_at_once(filters), row_blocks = divide_up(filters->inputs, GRADIENT_ROWS),
              count = span_length(blocks);
    for (int first = all.first; first < all.end; first += size) {
        const Span pixels = block_from(first, size, all.end);
        const Rows in = patches_of(job, pixels, scratch);
        for (int block = blocks.first; block < blocks.end; block++) {
            const Span rows = even_part(patch_length(&filters->base.spec), block % row_blocks, row_blocks);
            const int column = block / row_blocks * PANEL, width = panel_width(gradient, column);
            Ahead ahead;
            forget_needs(&ahead);
            if (count > 1 && (first == all.first || filters->matrix_step > CACHED_FLOATS))
                will_need(&ahead, panel_at(gradient, rows.end, column), (size_t)span_length(rows) * width);
            if (is_pointwise(&filters->base.spec))
                will_need_rows(&ahead, job->below, pixels, block - blocks.first, count);
            will_need_rows(&ahead, job->above, pixels, block - blocks.first, count);
            multiply(job, &(Product){span_length(rows), width, in.count, in.values + rows.first, 1, in.step,
                                     row_of(job->above, first) + column, job->above->pitch,
                                     panel_at(gradient, rows.first, column), width, job->scale, &ahead});
        }
    }
}

/* The items are blocks of the gradient within shares. */
static void add_blocks(const void *context, Span items, float *scratch) {
    const Convolution *job = context;
    const int each = gradient_blocks(job->filters);
    for (int share = items.first / each; share * each < items.end; share++)
        add_share(job, share,
                  (Span){at_least(items.first - share * each, 0), at_most(items.end - share * each, each)},
                  scratch);
}

static void add_gradient(const Convolution *job) {
    for_items(job, shares_in_slice(job->slice->backend, &job->filters->base) * gradient_blocks(job->filters),
              add_blocks);
}

const Method by_patches = {cycles_for_sample, prepare, NULL, apply, add_gradient};
