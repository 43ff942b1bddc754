/* What every back end computes in the same way, for one place or one sample. */
#pragma once

#include "backend/sharing.h"
#include "base/random.h"

#include <math.h>

typedef enum { POOL_MAX, UNPOOL_MAX, POOL_MEAN, UNPOOL_MEAN, STRETCH, SHRINK } Resampler;

EVERYWHERE bool enlarges(Resampler how) {
    return how == UNPOOL_MAX || how == UNPOOL_MEAN || how == STRETCH;
}

EVERYWHERE Span window_span(Window window, int index, int size) {
    const int start = index * window.stride - window.padding;
    return window.side ? (Span){at_least(start, 0), at_most(start + window.side, size)} : (Span){0, size};
}

/* The two small positions that a large one is made from, along one axis. */
typedef struct {
    int index[2];
    float weight[2];
} Sources;

/* Bilinear upsampling aligns the corners. */
EVERYWHERE Sources stretch_sources(Stretch stretch, int position, int large, int small) {
    if (stretch == STRETCH_NEAREST || small == 1) {
        const int nearest = at_most(position / (large / small), small - 1);
        return (Sources){{nearest, nearest}, {1, 0}};
    }
    const int scaled = position * (small - 1), low = scaled / (large - 1);
    const float beyond = (float)(scaled % (large - 1)) / (float)(large - 1);
    return (Sources){{low, at_most(low + 1, small - 1)}, {1 - beyond, beyond}};
}

EVERYWHERE float mapped(Map map, float parameter, float x) {
    switch (map) {
    case MAP_ABS:
        return fabsf(x);
    case MAP_SIGN:
        return x > 0 ? 1 : x < 0 ? -1 : x;
    case MAP_STEP:
        return x > parameter ? 1 : 0;
    case MAP_POWER:
        return powf(x, parameter);
    case MAP_EXP:
        return expf(x);
    case MAP_LOG:
        return logf(x);
    case MAP_CLIP:
        return x > parameter ? parameter : x < -parameter ? -parameter : x;
    case MAP_OFFSET:
        return x + parameter;
    case MAP_SQRT:
        return sqrtf(x);
    case MAP_RECIPROCAL:
        return 1 / x;
    case MAP_SOFTPLUS:
        return (x > 0 ? x : 0) + log1pf(expf(-fabsf(x)));
    case MAP_AT_LEAST:
        return x < parameter ? parameter : x;
    case MAP_COUNT:
        break;
    }
    return NAN;
}

EVERYWHERE void softmax(float *units, int count) {
    float largest = units[0];
    double sum = 0;
    for (int i = 1; i < count; i++)
        largest = units[i] > largest ? units[i] : largest;
    for (int i = 0; i < count; i++)
        sum += units[i] = expf(units[i] - largest);
    for (int i = 0; i < count; i++)
        units[i] = (float)(units[i] / sum);
}

EVERYWHERE int first_largest(const float *values, int count) {
    int best = 0;
    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return -1;
        if (values[i] > values[best])
            best = i;
    }
    return best;
}

/* In one sample's values, [pixel, pitch]. Among equals it is the first in the order [channel, pixel]. */
EVERYWHERE int place_of_largest(const float *values, int channels, int pixels, int pitch) {
    int best = 0;
    for (int c = 0; c < channels; c++)
        for (int at = c; at < pixels * pitch; at += pitch)
            best = values[at] > values[best] ? at : best;
    return best;
}

/* `place` counts in the order [channel, y, x]. */
EVERYWHERE float mask_value(uint64_t key, size_t place, float share) {
    Random random = {key};
    const bool kept = random_bits_after(&random, place) >> 11 >= (uint64_t)(share * 0x1p53);
    return (float)kept * (1 / (1 - share));
}

/* Winograd's F(4x4, 3x3) and F(2x2, 5x5): a tile of output comes from 6x6 products in a transformed space. */
enum { WINDOW = 6, POSITIONS = WINDOW * WINDOW };

EVERYWHERE int tile_side(int kernel) {
    return WINDOW + 1 - kernel;
}

/* An Epilogue, as plain arrays that are all indexed as `out` is. A GPU's jobs hold it, so it has no gaps. */
typedef struct {
    float *out, *slope;
    const float *bias, *plus, *positive, *times;
    Activation activation;
    int capped;
    int channels, pitch;
    int count, unused; /* the values of `out` that a GPU's kernel makes */
} RawEpilogue;

EVERYWHERE bool changes_nothing(const RawEpilogue *e) {
    return !e->slope && !e->bias && !e->plus && !e->positive && !e->times &&
           e->activation == ACTIVATION_LINEAR;
}
