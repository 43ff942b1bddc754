#include "run/quality.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 11, LANES = 8 };

typedef struct {
    float *values, *mean, *mean_square; /* the last two by window */
} View;

struct Scorer {
    Arena *arena;
    Shape shape;
    size_t size;
    float window[SIDE];
    View images[SCALE_COUNT], other;
    float *mean_product, *product, *halfway, *ones;
    float *inside; /* 1 where a window starts that lies wholly in a channel */
};

bool ssim_fits(Shape shape) {
    return shape.height >= SIDE && shape.width >= SIDE;
}

/* With zeros behind, for windows and vectors that run past the end. */
static float *plane(const Scorer *scorer) {
    return arena_allocate(scorer->arena,
                          (scorer->size + (size_t)SIDE * scorer->shape.width + SIDE + LANES) * sizeof(float));
}

Scorer *scorer_create(Shape shape) {
    Scorer *scorer = allocate(1, sizeof *scorer);
    *scorer = (Scorer){arena_create(), shape, .size = shape_size(shape)};
    const double sigma = 1.5, centre = (SIDE - 1) / 2.0;
    double bell[SIDE], total = 0;
    for (int i = 0; i < SIDE; i++)
        total += bell[i] = exp(-(i - centre) * (i - centre) / (2 * sigma * sigma));
    for (int i = 0; i < SIDE; i++)
        scorer->window[i] = (float)(bell[i] / total);
    for (int scale = 0; scale < SCALE_COUNT; scale++)
        scorer->images[scale] = (View){plane(scorer), plane(scorer), plane(scorer)};
    scorer->other = (View){plane(scorer), plane(scorer), plane(scorer)};
    float **planes[] = {&scorer->mean_product, &scorer->product, &scorer->halfway, &scorer->ones,
                        &scorer->inside};
    for (size_t i = 0; i < COUNT_OF(planes); i++)
        *planes[i] = plane(scorer);
    for (size_t i = 0; i < scorer->size; i++) {
        scorer->ones[i] = 1;
        scorer->inside[i] = (int)(i % shape.width) + SIDE <= shape.width &&
                            (int)(i / shape.width % shape.height) + SIDE <= shape.height;
    }
    return scorer;
}

void scorer_destroy(Scorer *scorer) {
    if (scorer)
        arena_destroy(scorer->arena);
    free(scorer);
}

/* Windows are indexed by their first pixel, so that every loop here is one flat run. */
static size_t window_span(const Scorer *scorer) {
    return scorer->size - (size_t)(SIDE - 1) * scorer->shape.width;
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

static void window_means(const Scorer *scorer, const float *in, float *out) {
    smooth(scorer->window, in, scorer->shape.width, window_span(scorer), scorer->halfway);
    smooth(scorer->window, scorer->halfway, 1, window_span(scorer), out);
}

static void window_products(const Scorer *scorer, const float *a, const float *b, float *out) {
    float *restrict product = scorer->product;
    for (size_t i = 0; i < scorer->size; i++)
        product[i] = a[i] * b[i];
    window_means(scorer, product, out);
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

static float mean_of_products(const Scorer *scorer, const float *a, const float *b) {
    return (float)(sum_of_products(a, b, scorer->size) / (double)scorer->size);
}

static void rescale(const Scorer *scorer, Scale scale, const float *intensities, float *restrict out) {
    const float gain = scale == SCALE_RELEASED ? 1 / 0.3081F : 1;
    const float offset = scale == SCALE_RELEASED ? 0.5F / 255 - 0.1307F / 0.3081F : 0;
    for (size_t i = 0; i < scorer->size; i++) {
        const float value = intensities[i] * gain + offset, floored = value < 0 ? 0 : value;
        out[i] = floored > 1 ? 1 : floored;
    }
}

static float squared_error(const Scorer *scorer, const float *a, const float *b) {
    float *restrict gap = scorer->product;
    for (size_t i = 0; i < scorer->size; i++)
        gap[i] = a[i] - b[i];
    return mean_of_products(scorer, gap, gap);
}

static void describe(const Scorer *scorer, const View *view) {
    window_means(scorer, view->values, view->mean);
    window_products(scorer, view->values, view->values, view->mean_square);
}

static float ssim(const Scorer *scorer, const View *x, const View *y) {
    const float c1 = 0.01F * 0.01F, c2 = 0.03F * 0.03F;
    const Shape shape = scorer->shape;
    describe(scorer, y);
    window_products(scorer, x->values, y->values, scorer->mean_product);
    float *restrict map = scorer->mean_product;
    const size_t span = window_span(scorer);
    for (size_t i = 0; i < span; i++) {
        const float both = x->mean[i] * y->mean[i], each = x->mean[i] * x->mean[i] + y->mean[i] * y->mean[i];
        map[i] = (2 * both + c1) * (2 * (map[i] - both) + c2) /
                 ((each + c1) * (x->mean_square[i] + y->mean_square[i] - each + c2));
    }
    const double windows = (double)shape.channels * (shape.height - SIDE + 1) * (shape.width - SIDE + 1);
    return (float)(sum_of_products(map, scorer->inside, span) / windows);
}

static void add_moments(const Scorer *scorer, const float *values, Score *score) {
    score->mean = mean_of_products(scorer, values, scorer->ones);
    score->mean_square = mean_of_products(scorer, values, values);
    score->mean_product = mean_of_products(scorer, values, scorer->images[SCALE_PIXELS].values);
}

Score scorer_begin(Scorer *scorer, const uint8_t *pixels) {
    Score score = {0};
    float *intensities = scorer->other.values;
    for (size_t i = 0; i < scorer->size; i++)
        intensities[i] = (float)pixels[i] / 255;
    for (Scale scale = 0; scale < SCALE_COUNT; scale++) {
        const View *image = &scorer->images[scale];
        rescale(scorer, scale, intensities, image->values);
        score.squared_error[scale] = mean_of_products(scorer, image->values, image->values);
        if (ssim_fits(scorer->shape))
            describe(scorer, image);
    }
    add_moments(scorer, intensities, &score);
    return score;
}

Score scorer_score(Scorer *scorer, const float *intensities) {
    Score score = {0};
    for (Scale scale = 0; scale < SCALE_COUNT; scale++) {
        rescale(scorer, scale, intensities, scorer->other.values);
        score.squared_error[scale] =
            squared_error(scorer, scorer->images[scale].values, scorer->other.values);
        if (ssim_fits(scorer->shape))
            score.ssim[scale] = ssim(scorer, &scorer->images[scale], &scorer->other);
        if (scale == SCALE_PIXELS)
            add_moments(scorer, scorer->other.values, &score);
    }
    return score;
}

double psnr(double squared_error) {
    return squared_error < 1e-10 ? 100 : -10 * log10(squared_error);
}
