/* Pooling and upsampling, with vectors along the channels. Outputs start as zeros. */
#pragma once

#include "backend/cpu/kernels/vector.h"

INLINE Vector window_maximum(const Tensor *large, int side, const float *corner) {
    Vector largest = load(corner);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            largest = larger(load(corner + ((size_t)y * large->shape.width + x) * large->pitch), largest);
    return largest;
}

INLINE void unpool_window(const Tensor *large, int side, const float *corner, Vector error, float *out) {
    const Vector largest = window_maximum(large, side, corner);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const size_t offset = ((size_t)y * large->shape.width + x) * large->pitch;
            const Vector taken = zero_where(load(corner + offset) != largest, error);
            store(out + offset, taken);
            error -= taken;
        }
}

/* Fills `small`, or with `unpooled` spreads it there. */
static void pool(int samples, int side, const Tensor *large, const Tensor *small, Tensor *unpooled) {
    for (int n = 0; n < samples; n++)
        for (int y = 0; y < small->shape.height; y++)
            for (int x = 0; x < small->shape.width; x++) {
                const float *corner = pixel_of(large, n, y * side, x * side);
                float *pixel = pixel_of(small, n, y, x);
                for (int c = 0; c < small->pitch; c += WIDTH)
                    if (unpooled)
                        unpool_window(large, side, corner + c, load(pixel + c),
                                      unpooled->values + (corner - large->values) + c);
                    else
                        store(pixel + c, window_maximum(large, side, corner + c));
            }
}

INLINE void add_pixel(float *to, float weight, const float *from, int pitch) {
    for (int c = 0; c < pitch; c += WIDTH)
        store(to + c, load(to + c) + weight * load(from + c));
}

/* Columns are found a strip at a time, because each costs a division. */
static void resample(int samples, Stretch stretch, float scale, const Tensor *small, const Tensor *large,
                     bool enlarging) {
    enum { STRIP = 64 };
    const int pitch = large->pitch, taps = stretch == STRETCH_NEAREST ? 1 : 2;
    for (int left = 0; left < large->shape.width; left += STRIP) {
        const int count = at_most(STRIP, large->shape.width - left);
        Sources columns[STRIP];
        for (int x = 0; x < count; x++)
            columns[x] = stretch_sources(stretch, left + x, large->shape.width, small->shape.width);
        for (int line = 0; line < samples * large->shape.height; line++) {
            const int n = line / large->shape.height, y = line % large->shape.height;
            const Sources rows = stretch_sources(stretch, y, large->shape.height, small->shape.height);
            for (int corner = 0; corner < taps * taps; corner++) {
                float *far = pixel_of(large, n, y, left),
                      *row = pixel_of(small, n, rows.index[corner / 2], 0);
                const float row_weight = scale * rows.weight[corner / 2];
                for (int x = 0; x < count; x++, far += pitch) {
                    float *near = row + columns[x].index[corner % 2] * pitch;
                    add_pixel(enlarging ? far : near, row_weight * columns[x].weight[corner % 2],
                              enlarging ? near : far, pitch);
                }
            }
        }
    }
}
