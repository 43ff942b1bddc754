/* Finishing results, and mixing tensors. */
#pragma once

#include "backend/cpu/kernels/activations.h"
#include "backend/noise.h"

/* Where some vectors go: the first one's place and channel, and the steps to the next. */
typedef struct {
    size_t at, step;
    int channel, channel_step;
} Places;

/* Slopes, and some values, are not zero where the input is, so their padding is cleared. */
INLINE void respond_all(const RawEpilogue *e, const Activation activation, Vector *v, const int count,
                        Places to) {
    unrolled (int i = 0; i < count; i++) {
        const int inside = e->channels - to.channel - i * to.channel_step;
        Vector slope;
        v[i] = respond(activation, v[i], &slope);
        if (activation != ACTIVATION_RELU && inside < WIDTH)
            v[i] = only_first(inside, v[i]);
        if (e->slope)
            store(e->slope + to.at + i * to.step, inside < WIDTH ? only_first(inside, slope) : slope);
    }
}

INLINE void gate_and_store(const RawEpilogue *e, Vector *v, const int count, Places to) {
    if (e->positive) {
        unrolled (int i = 0; i < count; i++)
            v[i] = zero_where(load(e->positive + to.at + i * to.step) <= 0, v[i]);
        if (e->capped)
            unrolled (int i = 0; i < count; i++)
                v[i] = zero_where(load(e->positive + to.at + i * to.step) >= 6, v[i]);
    }
    if (e->times)
        unrolled (int i = 0; i < count; i++)
            v[i] *= load(e->times + to.at + i * to.step);
    float *out = e->out + to.at;
    unrolled (int i = 0; i < count; i++)
        store(out + i * to.step, v[i]);
}

INLINE void finish_vectors(const RawEpilogue *e, Vector *v, const int count, Places to) {
    if (e->bias)
        unrolled (int i = 0; i < count; i++)
            v[i] += load(e->bias + to.channel + i * to.channel_step);
    if (e->plus)
        unrolled (int i = 0; i < count; i++)
            v[i] += load(e->plus + to.at + i * to.step);
    if (e->activation == ACTIVATION_RELU)
        respond_all(e, ACTIVATION_RELU, v, count, to);
    else if (e->activation == ACTIVATION_GELU)
        respond_all(e, ACTIVATION_GELU, v, count, to);
    else if (e->activation != ACTIVATION_LINEAR || e->slope)
        respond_all(e, e->activation, v, count, to);
    gate_and_store(e, v, count, to);
}

INLINE void finish_rows(const RawEpilogue *e, const Source *source, int row, const int count, int columns,
                        Places to) {
    const size_t step = source->step;
    for (size_t from = row * step, end = from + columns; from < end; from += WIDTH, to.at += WIDTH) {
        Vector v[GROUP];
        unrolled (int i = 0; i < count; i++)
            v[i] = load(source->in + from + i * step);
        if (source->scale)
            unrolled (int i = 0; i < count; i++)
                v[i] = (v[i] - load(source->centre + to.channel)) * load(source->scale + to.channel);
        if (source->other)
            unrolled (int i = 0; i < count; i++)
                v[i] += load(source->other + from + i * step) * load(source->other_scale + to.channel);
        finish_vectors(e, v, count, to);
        to.channel = to.channel + WIDTH < e->pitch ? to.channel + WIDTH : 0;
    }
}

static void finish(const RawEpilogue *given, const Source *from, int rows, int columns, size_t at,
                   size_t step) {
    const RawEpilogue e = *given;
    const Source source = *from;
    const int channel = (int)(at % e.pitch);
    int row = 0;
    for (; row + GROUP <= rows; row += GROUP) {
        /* The processor does not see several short rows side by side as one stream. */
        if (step == (size_t)columns && source.step == step &&
            (row + 2 * GROUP) * step + 8 * PANEL <= rows * step) {
            const size_t later = (row + GROUP) * step + 8 * PANEL;
            fetch(source.in + later, GROUP * step);
            if (source.other)
                fetch(source.other + later, GROUP * step);
            fetch(e.out + at + later, GROUP * step);
        }
        finish_rows(&e, &source, row, GROUP, columns, (Places){at + row * step, step, channel});
    }
    for (; row < rows; row++)
        finish_rows(&e, &source, row, 1, columns, (Places){at + row * step, step, channel});
}

typedef struct {
    float scale;
    const float *values, *minus;
} Summand;

INLINE void mix_vectors(const RawEpilogue *e, const Summand *terms, int term_count, size_t at,
                        const int count) {
    Vector sums[GROUP];
    unrolled (int i = 0; i < count; i++)
        sums[i] = splat(0);
    for (const Summand *term = terms; term < terms + term_count; term++)
        if (term->minus)
            unrolled (int i = 0; i < count; i++)
                sums[i] +=
                    term->scale * (load(term->values + at + i * WIDTH) - load(term->minus + at + i * WIDTH));
        else
            unrolled (int i = 0; i < count; i++)
                sums[i] += term->scale * load(term->values + at + i * WIDTH);
    gate_and_store(e, sums, count, (Places){at, WIDTH});
}

static void mix(const RawEpilogue *given, const Term *terms, int count, size_t at, size_t end) {
    const RawEpilogue e = *given;
    Summand summands[MAX_TERMS];
    for (int i = 0; i < count; i++)
        summands[i] = (Summand){terms[i].scale, values_of(terms[i].tensor), values_of(terms[i].minus)};
    for (; at + GROUP * WIDTH <= end; at += GROUP * WIDTH)
        mix_vectors(&e, summands, count, at, GROUP);
    for (; at < end; at += WIDTH)
        mix_vectors(&e, summands, count, at, 1);
}

/* The compiler makes one vector of each inner loop. */
static void draw(const Tensor *out, int sample, bool normal, uint64_t key) {
    const int channels = out->shape.channels;
    for (int pixel = 0; pixel < pixel_count(out); pixel++)
        for (int c = 0; c < channels; c += WIDTH) {
            float values[WIDTH];
            if (normal)
                for (int i = 0; i < WIDTH; i++)
                    values[i] = normal_value(key, pixel * channels + c + i);
            else
                for (int i = 0; i < WIDTH; i++)
                    values[i] = uniform_value(key, pixel * channels + c + i);
            store(pixel_of(out, sample, 0, pixel) + c, only_first(channels - c, load(values)));
        }
}
