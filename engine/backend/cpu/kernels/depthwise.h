/* Depthwise convolution. */
#pragma once

#include "backend/cpu/kernels/windows.h"

/* The input pixels and the taps that meet at one output pixel. */
typedef struct {
    int rows, columns;
    const float *pixels;
    float *taps;
    ptrdiff_t pitch, line_step, tap_step, tap_line_step;
} Meeting;

INLINE Meeting meeting_at(const Windows *w, bool rises, Cursor at, const float *taps) {
    const Tensor *in = rises ? w->below : w->above;
    Reach reach[2];
    unrolled (int axis = 0; axis < 2; axis++) {
        const int position = axis ? at.x : at.y, size = axis ? in->shape.width : in->shape.height;
        reach[axis] = rises            ? reach_up(w, position, size)
                      : w->stride == 1 ? reach_down(w, 1, position, size)
                                       : reach_down(w, w->stride, position, size);
    }
    const ptrdiff_t pitch = in->pitch, tap_step = reach[0].tap_step * pitch;
    return (Meeting){reach[0].count,
                     reach[1].count,
                     pixel_of(in, at.sample, reach[0].input, reach[1].input),
                     (float *)taps + (reach[0].first * w->kernel + reach[1].first) * pitch,
                     pitch,
                     in->shape.width * pitch,
                     tap_step,
                     tap_step * w->kernel};
}

/* Adds each meeting's product to `v`, or with `learning` adds its input times `v` to its tap. */
INLINE void meet(const Meeting *m, int channel, Vector *v, const int count, const bool learning) {
    for (int y = 0; y < m->rows; y++) {
        const float *pixel = m->pixels + y * m->line_step + channel;
        float *tap = m->taps + y * m->tap_line_step + channel;
        for (int x = m->columns; x > 0; x--, pixel += m->pitch, tap += m->tap_step)
            unrolled (int i = 0; i < count; i++)
                if (learning)
                    add_to(tap + i * WIDTH, load(pixel + i * WIDTH) * v[i]);
                else
                    v[i] += load(pixel + i * WIDTH) * load(tap + i * WIDTH);
    }
}

INLINE void depthwise_vectors(const Meeting *m, const RawEpilogue *e, size_t pixel, int channel,
                              const int count) {
    Vector v[GROUP];
    unrolled (int i = 0; i < count; i++)
        v[i] = splat(0);
    meet(m, channel, v, count, false);
    finish_vectors(e, v, count, (Places){pixel * m->pitch + channel, WIDTH, channel, WIDTH});
}

/* A 3x3 kernel slides along a line for one vector of channels, and its taps stay in registers. When
 * `learning`, the registers hold sums instead, which are added to `taps`. */
INLINE void slide(const Windows *w, bool rises, Cursor at, int count, size_t pixel, float *taps,
                  const RawEpilogue *e, const bool learning, float scale) {
    enum { SIDE = 3, TAPS = SIDE * SIDE };
    const Tensor in = *(rises ? w->below : w->above);
    const int padding = rises ? w->padding : SIDE - 1 - w->padding, stride = w->stride,
              top = at.y * stride - padding;
    const size_t pitch = in.pitch, line_step = in.shape.width * pitch;
    const float *first_line = pixel_of(&in, at.sample, 0, 0) + (ptrdiff_t)top * (ptrdiff_t)line_step;
    bool inside[SIDE];
    unrolled (int y = 0; y < SIDE; y++)
        inside[y] = top + y >= 0 && top + y < in.shape.height;
    for (size_t c = 0; c < pitch; c += WIDTH) {
        Vector kernel[TAPS];
        unrolled (int i = 0; i < TAPS; i++)
            kernel[i] = learning ? splat(0) : load(taps + (rises ? i : TAPS - 1 - i) * pitch + c);
        size_t place = pixel * pitch + c;
        for (int left = at.x * stride - padding, end = left + count * stride; left < end;
             left += stride, place += pitch) {
            const float *corner = first_line + (ptrdiff_t)left * (ptrdiff_t)pitch + c;
            const Vector error = learning ? load(w->above->values + place) : splat(0);
            Vector sums[SIDE] = {0};
            /* The processor does not foresee this order, so the next line is fetched by hand. */
            fetch((learning ? w->above->values : e->out) + place + count * pitch, 1);
            for (int i = 0; i < (stride == 1 ? 1 : 4); i++)
                fetch(corner + (SIDE + i / 2) * line_step + i % 2 * pitch + pitch, 1);
            if (!learning && e->positive)
                fetch(e->positive + place + count * pitch, 1);
            unrolled (int x = 0; x < SIDE; x++)
                if ((unsigned)(left + x) < (unsigned)in.shape.width)
                    unrolled (int y = 0; y < SIDE; y++)
                        if (inside[y]) {
                            const Vector value = load(corner + y * line_step + x * pitch);
                            if (learning)
                                kernel[y * SIDE + x] += value * error;
                            else
                                sums[y] += value * kernel[y * SIDE + x];
                        }
            sums[0] += sums[1] + sums[2];
            if (!learning)
                finish_vectors(e, sums, 1, (Places){place, 0, (int)c});
        }
        unrolled (int i = 0; i < TAPS; i++)
            if (learning)
                add_to(taps + i * pitch + c, scale * kernel[i]);
    }
}

INLINE void slide_all(const Windows *w, bool rises, float *taps, const RawEpilogue *e, const bool learning,
                      float scale) {
    const Shape shape = (rises ? w->above : w->below)->shape;
    for (int pixel = w->pixels.first, count; pixel < w->pixels.end; pixel += count) {
        const Cursor at = cursor_at(pixel, shape.height, shape.width);
        count = at_most(shape.width - at.x, w->pixels.end - pixel);
        slide(w, rises, at, count, pixel, taps, e, learning, scale);
    }
}

static void depthwise(const Windows *w, bool rises, const float *taps, const RawEpilogue *given) {
    const RawEpilogue e = *given;
    if (w->kernel == 3 && (rises || w->stride == 1)) {
        slide_all(w, rises, (float *)taps, &e, false, 0);
        return;
    }
    const Shape shape = (rises ? w->above : w->below)->shape;
    Cursor at = cursor_at(w->pixels.first, shape.height, shape.width);
    for (int pixel = w->pixels.first; pixel < w->pixels.end;
         pixel++, advance(&at, shape.height, shape.width)) {
        const Meeting m = meeting_at(w, rises, at, taps);
        int c = 0;
        for (; c + GROUP * WIDTH <= m.pitch; c += GROUP * WIDTH)
            depthwise_vectors(&m, &e, pixel, c, GROUP);
        for (; c < m.pitch; c += WIDTH)
            depthwise_vectors(&m, &e, pixel, c, 1);
    }
}

INLINE void depthwise_learn(const Meeting *m, const float *error, float scale, int channel, const int count) {
    Vector v[GROUP];
    unrolled (int i = 0; i < count; i++)
        v[i] = scale * load(error + channel + i * WIDTH);
    meet(m, channel, v, count, true);
}

static void depthwise_gradient(const Windows *w, float scale, float *taps) {
    if (w->kernel == 3) {
        slide_all(w, true, taps, NULL, true, scale);
        return;
    }
    const Shape shape = w->above->shape;
    Cursor at = cursor_at(w->pixels.first, shape.height, shape.width);
    for (int pixel = w->pixels.first; pixel < w->pixels.end;
         pixel++, advance(&at, shape.height, shape.width)) {
        const Meeting m = meeting_at(w, true, at, taps);
        const float *error = w->above->values + pixel * m.pitch;
        int c = 0;
        for (; c + GROUP * WIDTH <= m.pitch; c += GROUP * WIDTH)
            depthwise_learn(&m, error, scale, c, GROUP);
        for (; c < m.pitch; c += WIDTH)
            depthwise_learn(&m, error, scale, c, 1);
    }
}
