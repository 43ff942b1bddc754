/* Scoring reconstructions on the host. */
#include "backend/ref/ref.h"

enum { SIDE = SSIM_SIDE, LANES = 8 };

/* A second copy with wider vectors, chosen when the program loads. Without fused products it gives the same
 * bits. Clang cannot flatten such copies, and the thread sanitizer is not ready when they are chosen. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDE __attribute__((target_clones("avx2", "default"), flatten))
#else
#define WIDE
#endif

typedef struct {
    float *values, *mean, *mean_square; /* the last two by window */
} View;

typedef struct {
    Arena *arena;
    Shape shape;
    size_t size;
    float window[SIDE];
    View images[SCALE_COUNT], other;
    float *mean_product, *product, *halfway, *ones;
    float *inside; /* 1 where a window starts that lies wholly in a channel */
} Planes;

/* With zeros behind, for windows and vectors that run past the end. */
static float *plane(const Planes *planes) {
    return arena_allocate(planes->arena,
                          (planes->size + (size_t)SIDE * planes->shape.width + SIDE + LANES) * sizeof(float));
}

void ref_prepare_scorer(Backend *backend, Scorer *scorer) {
    const Shape shape = scorer->shape;
    Planes *planes = scorer->work = arena_allocate(backend->arena, sizeof *planes);
    *planes = (Planes){backend->values, shape, .size = shape_size(shape)};
    ssim_window(planes->window);
    for (int scale = 0; scale < SCALE_COUNT; scale++)
        planes->images[scale] = (View){plane(planes), plane(planes), plane(planes)};
    planes->other = (View){plane(planes), plane(planes), plane(planes)};
    float **others[] = {&planes->mean_product, &planes->product, &planes->halfway, &planes->ones,
                        &planes->inside};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        *others[i] = plane(planes);
    for (size_t i = 0; i < planes->size; i++) {
        planes->ones[i] = 1;
        planes->inside[i] = (int)(i % shape.width) + SIDE <= shape.width &&
                            (int)(i / shape.width % shape.height) + SIDE <= shape.height;
    }
}

/* Windows are indexed by their first pixel, so that every loop here is one flat run. */
static size_t starts(const Planes *planes) {
    return planes->size - (size_t)(SIDE - 1) * planes->shape.width;
}

static void smooth(const float *restrict window, const float *restrict in, size_t step, size_t count,
                   float *restrict out) {
    for (size_t i = 0; i < count; i++) {
        float sum = window[SIDE / 2] * in[i + SIDE / 2 * step];
        for (int k = 0; k < SIDE / 2; k++)
            sum += window[k] * (in[i + k * step] + in[i + (SIDE - 1 - k) * step]);
        out[i] = sum;
    }
}

static void window_means(const Planes *planes, const float *in, float *out) {
    smooth(planes->window, in, planes->shape.width, starts(planes), planes->halfway);
    smooth(planes->window, planes->halfway, 1, starts(planes), out);
}

static void window_products(const Planes *planes, const float *a, const float *b, float *out) {
    float *restrict product = planes->product;
    for (size_t i = 0; i < planes->size; i++)
        product[i] = a[i] * b[i];
    window_means(planes, product, out);
}

/* Separate partial sums let the compiler use vectors without reordering anything. */
static double sum_of_products(const float *a, const float *b, size_t count) {
    enum { RUN = 64 * LANES };
    double total = 0;
    for (size_t first = 0; first < count; first += RUN) {
        float sums[LANES] = {0};
        for (size_t i = first; i < count && i < first + RUN; i += LANES)
            for (int k = 0; k < LANES; k++)
                sums[k] += a[i + k] * b[i + k];
        for (int k = 0; k < LANES; k++)
            total += sums[k];
    }
    return total;
}

static float mean_of_products(const Planes *planes, const float *a, const float *b) {
    return (float)(sum_of_products(a, b, planes->size) / (double)planes->size);
}

static void rescale(const Planes *planes, Scale scale, const float *intensities, float *restrict out) {
    for (size_t i = 0; i < planes->size; i++)
        out[i] = rescaled(scale, intensities[i]);
}

static float squared_error(const Planes *planes, const float *a, const float *b) {
    float *restrict gap = planes->product;
    for (size_t i = 0; i < planes->size; i++)
        gap[i] = a[i] - b[i];
    return mean_of_products(planes, gap, gap);
}

static void describe(const Planes *planes, const View *view) {
    window_means(planes, view->values, view->mean);
    window_products(planes, view->values, view->values, view->mean_square);
}

static float ssim(const Planes *planes, const View *x, const View *y) {
    const Shape shape = planes->shape;
    describe(planes, y);
    window_products(planes, x->values, y->values, planes->mean_product);
    float *restrict map = planes->mean_product;
    const size_t span = starts(planes);
    for (size_t i = 0; i < span; i++)
        map[i] = ssim_of(x->mean[i], y->mean[i], x->mean_square[i] + y->mean_square[i], map[i]);
    const double windows = (double)shape.channels * (shape.height - SIDE + 1) * (shape.width - SIDE + 1);
    return (float)(sum_of_products(map, planes->inside, span) / windows);
}

static void add_moments(const Planes *planes, const float *values, Score *score) {
    score->mean = mean_of_products(planes, values, planes->ones);
    score->mean_square = mean_of_products(planes, values, values);
    score->mean_product = mean_of_products(planes, values, planes->images[SCALE_PIXELS].values);
}

WIDE static Score set_image(Planes *planes, const uint8_t *pixels) {
    Score score = {0};
    float *intensities = planes->other.values;
    for (size_t i = 0; i < planes->size; i++)
        intensities[i] = (float)pixels[i] / 255;
    for (Scale scale = 0; scale < SCALE_COUNT; scale++) {
        const View *image = &planes->images[scale];
        rescale(planes, scale, intensities, image->values);
        score.squared_error[scale] = mean_of_products(planes, image->values, image->values);
        if (ssim_fits(planes->shape))
            describe(planes, image);
    }
    add_moments(planes, intensities, &score);
    return score;
}

WIDE static Score compare(Planes *planes, const float *intensities) {
    Score score = {0};
    for (Scale scale = 0; scale < SCALE_COUNT; scale++) {
        rescale(planes, scale, intensities, planes->other.values);
        score.squared_error[scale] =
            squared_error(planes, planes->images[scale].values, planes->other.values);
        if (ssim_fits(planes->shape))
            score.ssim[scale] = ssim(planes, &planes->images[scale], &planes->other);
        if (scale == SCALE_PIXELS)
            add_moments(planes, planes->other.values, &score);
    }
    return score;
}

void ref_score(const Slice *slice, const Scorer *scorer, const ImageSet *image_set, const Pick *picks,
               Score *scores) {
    const size_t size = shape_size(scorer->shape), count = (size_t)scorer->added * slice->samples;
    image_set_to_intensities(image_set, scorer->reconstructions, count);
    for (int n = 0; n < slice->samples; n++) {
        scores[n] = set_image(scorer->work, image_set_image(*image_set, picks[n].image));
        for (size_t i = n; i < count; i += slice->samples)
            scores[slice->samples + i] = compare(scorer->work, scorer->reconstructions + i * size);
    }
}
