/* Pooling and upsampling. Channels are the innermost loop, which the compiler turns into vectors. */
#include "backend/ref/ref.h"

#include <math.h>

static void window_maxima(const Tensor *large, int side, int n, int y, int x, int first, int count,
                          float *restrict largest, int *restrict winners) {
    for (int tap = 0; tap < side * side; tap++) {
        const float *pixel = pixel_of(large, n, y * side + tap / side, x * side + tap % side) + first;
        const int opening = tap == 0;
        for (int c = 0; c < count; c++) {
            const int wins = opening | (pixel[c] > largest[c]);
            winners[c] = wins ? tap : winners[c];
            largest[c] = wins ? pixel[c] : largest[c];
        }
    }
}

void ref_pool(const Slice *slice, int side, const Tensor *large, Tensor *small) {
    int winners[PANEL] = {0};
    ref_clear(slice, small);
    for (int n = 0; n < slice->samples; n++)
        for (int y = 0; y < small->shape.height; y++)
            for (int x = 0; x < small->shape.width; x++)
                for (int first = 0; first < small->pitch; first += PANEL)
                    window_maxima(large, side, n, y, x, first, at_most(PANEL, small->pitch - first),
                                  pixel_of(small, n, y, x) + first, winners);
}

static void unpool_window(int side, const Tensor *large, const Tensor *error, Tensor *out, int n, int y,
                          int x) {
    float largest[PANEL] = {0};
    int winners[PANEL] = {0};
    for (int first = 0; first < error->pitch; first += PANEL) {
        const int count = at_most(PANEL, error->pitch - first);
        const float *errors = pixel_of(error, n, y, x) + first;
        window_maxima(large, side, n, y, x, first, count, largest, winners);
        for (int tap = 0; tap < side * side; tap++) {
            float *restrict pixel = pixel_of(out, n, y * side + tap / side, x * side + tap % side) + first;
            for (int c = 0; c < count; c++)
                pixel[c] = errors[c] * (float)(winners[c] == tap);
        }
    }
}

void ref_unpool(const Slice *slice, int side, const Tensor *large, const Tensor *error, Tensor *out) {
    ref_clear(slice, out);
    for (int n = 0; n < slice->samples; n++)
        for (int y = 0; y < error->shape.height; y++)
            for (int x = 0; x < error->shape.width; x++)
                unpool_window(side, large, error, out, n, y, x);
}

/* The two small positions that a large one is made from. */
typedef struct {
    int index[2];
    float weight[2];
} Sources;

/* Bilinear upsampling aligns the corners. */
static Sources sources(Stretch stretch, int position, int large, int small) {
    if (stretch == STRETCH_NEAREST || small == 1) {
        const int nearest = at_most(position / (large / small), small - 1);
        return (Sources){{nearest, nearest}, {1, 0}};
    }
    const int scaled = position * (small - 1), low = scaled / (large - 1);
    const float beyond = (float)(scaled % (large - 1)) / (float)(large - 1);
    return (Sources){{low, at_most(low + 1, small - 1)}, {1 - beyond, beyond}};
}

static void add_scaled(float *restrict to, float scale, const float *restrict from, int count) {
    for (int c = 0; c < count; c++)
        to[c] += scale * from[c];
}

static void resample(const Slice *slice, Stretch stretch, float scale, const Tensor *small,
                     const Tensor *large, bool enlarging) {
    for (int y = 0; y < large->shape.height; y++)
        for (int x = 0; x < large->shape.width; x++) {
            const Sources rows = sources(stretch, y, large->shape.height, small->shape.height);
            const Sources columns = sources(stretch, x, large->shape.width, small->shape.width);
            for (int corner = 0; corner < 4; corner++) {
                const float weight = scale * rows.weight[corner / 2] * columns.weight[corner % 2];
                for (int n = 0; weight != 0 && n < slice->samples; n++) {
                    float *near = pixel_of(small, n, rows.index[corner / 2], columns.index[corner % 2]);
                    float *far = pixel_of(large, n, y, x);
                    add_scaled(enlarging ? far : near, weight, enlarging ? near : far, large->pitch);
                }
            }
        }
}

void ref_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large) {
    ref_clear(slice, large);
    resample(slice, stretch, scale, small, large, true);
}

void ref_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small) {
    ref_clear(slice, small);
    resample(slice, stretch, scale, small, large, false);
}
