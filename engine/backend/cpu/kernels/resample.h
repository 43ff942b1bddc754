/* Pooling and upsampling of one sample, with vectors along the channels. */
#pragma once

#include "backend/cpu/kernels/vector.h"

typedef struct {
    int rows, columns;
    size_t line_step, pitch;
} Extent;

INLINE Vector window_total(Extent e, const float *corner, const bool largest) {
    Vector total = largest ? load(corner) : splat(0);
    for (int y = 0; y < e.rows; y++)
        for (int x = 0; x < e.columns; x++) {
            const Vector value = load(corner + y * e.line_step + x * e.pitch);
            total = largest ? larger(value, total) : total + value;
        }
    return total;
}

/* With `compared`, only the first largest place gets the error. */
INLINE void spread_error(Extent e, const float *compared, Vector error, float *corner, const bool overwrite) {
    const Vector largest = compared ? window_total(e, compared, true) : splat(0);
    for (int y = 0; y < e.rows; y++)
        for (int x = 0; x < e.columns; x++) {
            const size_t offset = y * e.line_step + x * e.pitch;
            const Vector taken = compared ? zero_where(load(compared + offset) != largest, error) : error;
            overwrite ? store(corner + offset, taken) : add_to(corner + offset, taken);
            if (compared)
                error -= taken;
        }
}

INLINE void pool_pixel(const Resampling *job, Extent e, size_t corner, float *small, const bool overwrite) {
    const float weight = job->scale / (float)(e.rows * e.columns);
    const Resampler how = job->how;
    const float *compared = how == UNPOOL_MAX ? job->compared->values + corner : NULL;
    float *large = job->large->values + corner;
    for (size_t c = 0; c < e.pitch; c += WIDTH)
        if (how == POOL_MAX)
            store(small + c, window_total(e, large + c, true));
        else if (how == POOL_MEAN)
            store(small + c, weight * window_total(e, large + c, false));
        else if (compared)
            spread_error(e, compared + c, load(small + c), large + c, overwrite);
        else
            spread_error(e, NULL, weight * load(small + c), large + c, overwrite);
}

INLINE void clear_lines(const Tensor *tensor, int sample, int first, int end) {
    for (float *at = pixel_of(tensor, sample, first, 0), *stop = pixel_of(tensor, sample, end, 0); at < stop;
         at += WIDTH)
        store(at, splat(0));
}

/* The usual windows have loops of their own. Where they cover the map once, nothing needs clearing. */
static void pool(const Resampling *job, int sample) {
    const Tensor *large = job->large, *small = job->small;
    const Window window = job->window;
    const size_t pitch = large->pitch, line_step = large->shape.width * pitch;
    const bool halves = window.side == 2 && window.stride == 2 && window.padding == 0 &&
                        large->shape.height == 2 * small->shape.height &&
                        large->shape.width == 2 * small->shape.width;
    int cleared = job->how == POOL_MAX || job->how == POOL_MEAN || halves ? large->shape.height : 0;
    for (int y = 0; y < small->shape.height; y++) {
        const Span rows = window_span(window, y, large->shape.height);
        clear_lines(large, sample, cleared, rows.end);
        cleared = at_least(cleared, rows.end);
        for (int x = 0; x < small->shape.width; x++) {
            const Span columns = window_span(window, x, large->shape.width);
            const size_t corner = pixel_of(large, sample, rows.first, columns.first) - large->values;
            const Extent e = {span_length(rows), span_length(columns), line_step, pitch};
            float *pixel = pixel_of(small, sample, y, x);
            if (halves)
                pool_pixel(job, (Extent){2, 2, line_step, pitch}, corner, pixel, true);
            else if (e.rows == 3 && e.columns == 3)
                pool_pixel(job, (Extent){3, 3, line_step, pitch}, corner, pixel, false);
            else
                pool_pixel(job, e, corner, pixel, false);
        }
    }
    clear_lines(large, sample, cleared, large->shape.height);
}

INLINE void stretch_pixel(const Resampling *job, int sample, Sources rows, Sources columns, float *far,
                          const int taps, const bool enlarging) {
    const int pitch = job->small->pitch;
    float *near[4], weights[4];
    unrolled (int i = 0; i < taps * taps; i++) {
        near[i] = pixel_of(job->small, sample, rows.index[i / 2], columns.index[i % 2]);
        weights[i] = job->scale * rows.weight[i / 2] * columns.weight[i % 2];
    }
    for (int c = 0; c < pitch; c += WIDTH) {
        Vector value = enlarging ? splat(0) : load(far + c);
        unrolled (int i = 0; i < taps * taps; i++)
            if (enlarging)
                value += weights[i] * load(near[i] + c);
            else
                add_to(near[i] + c, weights[i] * value);
        if (enlarging)
            store(far + c, value);
    }
}

/* Columns are found a strip at a time, because each costs a division. */
INLINE void stretch(const Resampling *job, int sample, const bool enlarging) {
    enum { STRIP = 64 };
    const Shape large = job->large->shape, small = job->small->shape;
    if (!enlarging)
        clear_lines(job->small, sample, 0, small.height);
    for (int left = 0; left < large.width; left += STRIP) {
        const int count = at_most(STRIP, large.width - left);
        Sources columns[STRIP];
        for (int x = 0; x < count; x++)
            columns[x] = stretch_sources(job->stretch, left + x, large.width, small.width);
        for (int y = 0; y < large.height; y++) {
            const Sources rows = stretch_sources(job->stretch, y, large.height, small.height);
            for (int x = 0; x < count; x++)
                if (job->stretch == STRETCH_NEAREST)
                    stretch_pixel(job, sample, rows, columns[x], pixel_of(job->large, sample, y, left + x), 1,
                                  enlarging);
                else
                    stretch_pixel(job, sample, rows, columns[x], pixel_of(job->large, sample, y, left + x), 2,
                                  enlarging);
        }
    }
}

static void resample(const Resampling *job, int sample) {
    if (job->how == STRETCH)
        stretch(job, sample, true);
    else if (job->how == SHRINK)
        stretch(job, sample, false);
    else
        pool(job, sample);
}
