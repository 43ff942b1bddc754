/* Winograd's F(4x4, 3x3) (Lavin and Gray, 2016):  output = A^T [ (G kernel G^T) .* (B^T input B) ] A.
 * The points are 0, +-1/sqrt 2, +-sqrt 2 and infinity, which round better than the usual 0, +-1, +-2. */
#pragma once

#include "backend/cpu/kernels/vector.h"

static const float NEAR = (float)M_SQRT1_2, FAR = (float)M_SQRT2;

/* The transforms turn an exact zero into rounding noise, which ReLU would take for activity and Adam would
 * magnify. Results this far below the largest of their tile or kernel are zeros again. */
static const float OUTPUT_NOISE = 0x1p-18F, GRADIENT_NOISE = 0x1p-20F;

/* Each one-dimensional transform reads and writes every `step`-th vector. */

INLINE void apply_b_transposed(Vector *v, int step) {
    const Vector d0 = v[0], d1 = v[step], d2 = v[2 * step], d3 = v[3 * step], d4 = v[4 * step];
    const Vector near_even = d4 - 2 * d2, near_odd = d3 - 2 * d1;
    const Vector far_even = d4 - 0.5F * d2, far_odd = d3 - 0.5F * d1;
    v[0] = d0 + d4 - 2.5F * d2;
    v[step] = near_even + NEAR * near_odd;
    v[2 * step] = near_even - NEAR * near_odd;
    v[3 * step] = far_even + FAR * far_odd;
    v[4 * step] = far_even - FAR * far_odd;
    v[5 * step] = v[5 * step] + d1 - 2.5F * d3;
}

INLINE void apply_a_transposed(Vector *v, int step) {
    const Vector near_sum = v[step] + v[2 * step], near_gap = NEAR * (v[step] - v[2 * step]);
    const Vector far_sum = v[3 * step] + v[4 * step], far_gap = FAR * (v[3 * step] - v[4 * step]);
    v[0] = v[0] + near_sum + far_sum;
    v[step] = near_gap + far_gap;
    v[2 * step] = 0.5F * near_sum + 2 * far_sum;
    v[3 * step] = v[5 * step] + 0.5F * near_gap + 2 * far_gap;
}

INLINE void apply_a(Vector *v, int step) {
    const Vector near_even = v[0] + 0.5F * v[2 * step], near_odd = v[step] + 0.5F * v[3 * step];
    const Vector far_even = v[0] + 2 * v[2 * step], far_odd = v[step] + 2 * v[3 * step];
    v[5 * step] = v[3 * step];
    v[step] = near_even + NEAR * near_odd;
    v[2 * step] = near_even - NEAR * near_odd;
    v[3 * step] = far_even + FAR * far_odd;
    v[4 * step] = far_even - FAR * far_odd;
}

INLINE void apply_g(Vector *v, int step) {
    const Vector near_even = v[0] + 0.5F * v[2 * step], far_even = v[0] + 2 * v[2 * step], odd = v[step];
    v[5 * step] = v[2 * step];
    v[step] = (near_even + NEAR * odd) * (-2.0F / 3);
    v[2 * step] = (near_even - NEAR * odd) * (-2.0F / 3);
    v[3 * step] = (far_even + FAR * odd) * (1.0F / 6);
    v[4 * step] = (far_even - FAR * odd) * (1.0F / 6);
}

INLINE void apply_g_transposed(Vector *v, int step) {
    const Vector near_sum = (v[step] + v[2 * step]) * (-2.0F / 3), near_gap = v[step] - v[2 * step];
    const Vector far_sum = (v[3 * step] + v[4 * step]) * (1.0F / 6), far_gap = v[3 * step] - v[4 * step];
    v[0] = v[0] + near_sum + far_sum;
    v[step] = near_gap * (NEAR * -2.0F / 3) + far_gap * (FAR / 6);
    v[2 * step] = v[5 * step] + 0.5F * near_sum + 2 * far_sum;
}

/* Finds the side x side pixels of a tile, starting `margin` before it. */
INLINE void find_pixels(const Tensor *tensor, int sample, int top, int left, const int side, float *outside,
                        float **pixels) {
    const unsigned height = tensor->shape.height, width = tensor->shape.width;
    float *values = tensor->values + sample * tensor->stride;
    unrolled (int y = 0; y < side; y++) {
        const bool row_inside = (unsigned)(top + y) < height;
        const ptrdiff_t row = ((ptrdiff_t)(top + y) * width + left) * tensor->pitch;
        unrolled (int x = 0; x < side; x++)
            pixels[y * side + x] =
                row_inside && (unsigned)(left + x) < width ? values + (row + x * tensor->pitch) : outside;
    }
}

INLINE void tile_to_spectrum(float *const *pixels, int channel, const int side, float *spectrum,
                             size_t step) {
    Vector v[POSITIONS];
    unrolled (int x = 0; x < side; x++) {
        unrolled (int y = 0; y < side; y++)
            v[y * WINDOW + x] = load(pixels[y * side + x] + channel);
        side == WINDOW ? apply_b_transposed(v + x, WINDOW) : apply_a(v + x, WINDOW);
    }
    unrolled (int y = 0; y < WINDOW; y++) {
        side == WINDOW ? apply_b_transposed(v + y * WINDOW, 1) : apply_a(v + y * WINDOW, 1);
        unrolled (int x = 0; x < WINDOW; x++, spectrum += step)
            store(spectrum, v[y * WINDOW + x]);
    }
}

INLINE void maps_to_spectrum(const Maps *maps, const int side) {
    const Tensor *tensor = maps->tensor;
    const int margin = (side - TILE) / 2, pitch = tensor->pitch;
    float *spectrum = maps->spectrum, *pixels[POSITIONS];
    for (int n = maps->first; n < maps->first + maps->samples; n++)
        for (int y = 0; y < tensor->shape.height; y += TILE)
            for (int x = 0; x < tensor->shape.width; x += TILE, spectrum += pitch) {
                find_pixels(tensor, n, y - margin, x - margin, side, maps->zeros, pixels);
                for (int c = 0; c < pitch; c += WIDTH)
                    tile_to_spectrum(pixels, c, side, spectrum + c, maps->position_step);
            }
}

static void input_to_spectrum(const Maps *maps) {
    maps_to_spectrum(maps, WINDOW);
}

static void error_to_spectrum(const Maps *maps) {
    maps_to_spectrum(maps, TILE);
}

/* Leaves the side x side results in the corner of `v`, and returns their largest magnitude. */
INLINE Vector from_spectrum(const float *spectrum, size_t step, const int side, Vector *v) {
    Vector largest = splat(0);
    unrolled (int y = 0; y < WINDOW; y++) {
        unrolled (int x = 0; x < WINDOW; x++, spectrum += step)
            v[y * WINDOW + x] = load(spectrum);
        side == TILE ? apply_a_transposed(v + y * WINDOW, 1) : apply_g_transposed(v + y * WINDOW, 1);
    }
    unrolled (int x = 0; x < side; x++) {
        side == TILE ? apply_a_transposed(v + x, WINDOW) : apply_g_transposed(v + x, WINDOW);
        Vector in_column = magnitude(v[x]);
        unrolled (int y = 1; y < side; y++)
            in_column = larger(in_column, magnitude(v[y * WINDOW + x]));
        largest = larger(largest, in_column);
    }
    return largest;
}

INLINE void spectrum_to_maps(const Maps *maps, const bool rectify) {
    const Tensor *tensor = maps->tensor;
    const int pitch = tensor->pitch;
    const float *spectrum = maps->spectrum;
    float *pixels[TILE * TILE];
    for (int n = maps->first; n < maps->first + maps->samples; n++)
        for (int y = 0; y < tensor->shape.height; y += TILE)
            for (int x = 0; x < tensor->shape.width; x += TILE, spectrum += pitch) {
                find_pixels(tensor, n, y, x, TILE, maps->discard, pixels);
                for (int c = 0; c < pitch; c += WIDTH) {
                    Vector v[POSITIONS];
                    const Vector noise =
                        OUTPUT_NOISE * from_spectrum(spectrum + c, maps->position_step, TILE, v);
                    unrolled (int i = 0; i < TILE * TILE; i++) {
                        const Vector value = v[i / TILE * WINDOW + i % TILE];
                        store(pixels[i] + c, rectify ? zero_where(value < noise, value) : value);
                    }
                }
            }
}

static void spectrum_to_output(const Maps *maps, bool rectify) {
    rectify ? spectrum_to_maps(maps, true) : spectrum_to_maps(maps, false);
}

/* taps is [TAPS, count]. */
static void taps_to_spectrum(const float *taps, size_t count, float *spectrum, size_t step) {
    for (size_t i = 0; i < count; i += WIDTH) {
        Vector v[POSITIONS];
        unrolled (int x = 0; x < 3; x++) {
            unrolled (int y = 0; y < 3; y++)
                v[y * WINDOW + x] = load(taps + (y * 3 + x) * count + i);
            apply_g(v + x, WINDOW);
        }
        unrolled (int y = 0; y < WINDOW; y++) {
            apply_g(v + y * WINDOW, 1);
            unrolled (int x = 0; x < WINDOW; x++)
                store(spectrum + (y * WINDOW + x) * step + i, v[y * WINDOW + x]);
        }
    }
}

static void spectrum_to_taps(const float *spectrum, size_t step, size_t count, float scale, bool add,
                             float *taps) {
    for (size_t i = 0; i < count; i += WIDTH) {
        Vector v[POSITIONS];
        const Vector noise = GRADIENT_NOISE * from_spectrum(spectrum + i, step, 3, v);
        unrolled (int tap = 0; tap < TAPS; tap++) {
            const Vector value = v[tap / 3 * WINDOW + tap % 3];
            Vector sum = scale * zero_where(magnitude(value) < noise, value);
            if (add)
                sum += load(taps + tap * count + i);
            store(taps + tap * count + i, sum);
        }
    }
}
