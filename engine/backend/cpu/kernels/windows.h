/* Kernels that visit each pixel's window: unfolding and folding patches. */
#pragma once

#include "backend/cpu/kernels/elementwise.h"

#include <string.h>

enum { NARROW = 4 };

/* Counts through a tensor's pixels, across its samples, without dividing. */
typedef struct {
    int sample, y, x;
} Cursor;

INLINE Cursor cursor_at(int index, int height, int width) {
    return (Cursor){index / (height * width), index / width % height, index % width};
}

INLINE void advance(Cursor *at, int height, int width) {
    if (++at->x < width)
        return;
    at->x = 0;
    if (++at->y == height)
        *at = (Cursor){at->sample + 1};
}

/* Along one axis, the taps that meet the input: the i-th is first + i * tap_step, at input + i. */
typedef struct {
    int first, count, tap_step, input;
} Reach;

INLINE Reach reach_up(const Windows *w, int position, int size) {
    const int start = position * w->stride - w->padding, input = at_least(start, 0);
    return (Reach){input - start, at_most(start + w->kernel, size) - input, 1, input};
}

INLINE Reach reach_down(const Windows *w, const int stride, int position, int size) {
    const int centre = position + w->padding;
    const int input = (at_least(centre - w->kernel + 1, 0) + stride - 1) / stride;
    return (Reach){centre - input * stride, at_most(centre / stride + 1, size) - input, -stride, input};
}

/* A narrow pixel runs on into the next tap's place, which is then overwritten. An image's few channels move
 * in short pieces, which seldom cross a cache line. */
INLINE void move_tap(float *pixel, float *tap, int channels, const int length, const bool folding) {
    if (length == NARROW && !folding)
        memcpy(tap, pixel, NARROW * sizeof(float));
    else
        for (int c = 0; c < length; c += WIDTH)
            if (folding)
                add_to(pixel + c, only_first(channels - c, load(tap + c)));
            else
                store(tap + c, load(pixel + c));
}

/* With constant arguments, this is for images' usual kernels away from their edges. */
INLINE void move_whole_patch(const Tensor *below, float *line, float *patch, const int kernel,
                             const bool folding) {
    const int channels = below->shape.channels;
    for (int y = 0; y < kernel; y++, line += (size_t)below->shape.width * WIDTH)
        unrolled (int x = 0; x < kernel; x++, patch += channels)
            move_tap(line + x * WIDTH, patch, channels, NARROW, folding);
}

INLINE void move_patch(const Windows *w, Cursor at, float *patch, const int pitch, const bool folding) {
    const Shape shape = w->below->shape;
    const Reach rows = reach_up(w, at.y, shape.height), columns = reach_up(w, at.x, shape.width);
    const int kernel = w->kernel, channels = shape.channels;
    const bool whole = rows.count == kernel && columns.count == kernel;
    float *line = pixel_of(w->below, at.sample, rows.input, columns.input);
    if (whole && pitch == WIDTH && channels <= NARROW && (kernel == 3 || kernel == 5)) {
        kernel == 3 ? move_whole_patch(w->below, line, patch, 3, folding)
                    : move_whole_patch(w->below, line, patch, 5, folding);
        return;
    }
    for (int i = 0; !folding && !whole && i < kernel * kernel * channels; i += WIDTH)
        store(patch + i, splat(0));
    patch += (rows.first * kernel + columns.first) * channels;
    for (int y = 0; y < rows.count; y++, line += (size_t)shape.width * pitch, patch += kernel * channels)
        for (int x = 0; x < columns.count; x++)
            move_tap(line + x * pitch, patch + x * channels, channels, pitch, folding);
}

INLINE void move_patches(const Windows *given, float *patches, size_t step, const bool folding) {
    const Tensor below = *given->below;
    const Shape shape = given->above->shape;
    const Windows w = {&below, NULL, given->kernel, given->stride, given->padding, given->pixels};
    Cursor at = cursor_at(w.pixels.first, shape.height, shape.width);
    for (int left = span_length(w.pixels); left > 0;
         left--, patches += step, advance(&at, shape.height, shape.width))
        if (below.pitch == WIDTH)
            move_patch(&w, at, patches, WIDTH, folding);
        else
            move_patch(&w, at, patches, below.pitch, folding);
}

static void unfold(const Windows *w, float *patches, size_t step) {
    move_patches(w, patches, step, false);
}

static void fold(const Windows *w, float *patches, size_t step) {
    move_patches(w, patches, step, true);
}
