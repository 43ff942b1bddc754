/* Operations whose plain loops serve every back end that keeps tensors in the host's memory. */
#include "backend/ref/ref.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

void tensor_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                          int count) {
    for (int n = 0; n < slice->samples; n++)
        for (int p = 0; p < (int)pixel_count(to); p++)
            memcpy(pixel_of(to, n, 0, p) + to_first, pixel_of(from, n, 0, p) + from_first,
                   count * sizeof(float));
    ref_clear_padding(slice, written(to));
}

void tensor_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to) {
    memmove(written(to)->values, pixel_of(from, first, 0, 0), slice->samples * to->stride * sizeof(float));
}

void tensor_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys) {
    ref_clear(slice, written(mask));
    for (int n = 0; n < slice->samples; n++) {
        Random random = {keys[n]};
        for (int c = 0; c < mask->shape.channels; c++)
            for (int p = 0; p < (int)pixel_count(mask); p++)
                pixel_of(mask, n, 0, p)[c] = random_uniform(&random, 0, 1) < share ? 0 : 1 / (1 - share);
    }
}

static float mapped(Map map, float parameter, float x) {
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
    default:
        return x + parameter;
    }
}

void tensor_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out) {
    for (size_t i = 0; i < slice->samples * out->stride; i++)
        out->values[i] = mapped(map, parameter, in->values[i]);
    ref_clear_padding(slice, written(out));
}

static int first_largest(const float *values, int count) {
    int best = 0;
    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return -1;
        if (values[i] > values[best])
            best = i;
    }
    return best;
}

void tensor_largest(const Slice *slice, const Tensor *flat, int *places) {
    for (int n = 0; n < slice->samples; n++)
        places[n] = first_largest(pixel_of(flat, n, 0, 0), flat->shape.channels);
}

void tensor_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums) {
    for (int n = 0; n < slice->samples; n++) {
        sums[n] = 0;
        for (size_t i = n * a->stride; i < (n + 1) * a->stride; i++)
            sums[n] += (double)a->values[i] * b->values[i];
    }
}

void tensor_scale_samples(const Slice *slice, const float *factors, const Tensor *in, Tensor *out) {
    for (int n = 0; n < slice->samples; n++)
        for (size_t i = n * out->stride; i < (n + 1) * out->stride; i++)
            out->values[i] = factors[n] * in->values[i];
    ref_clear_padding(slice, written(out));
}

void tensor_mean_samples(const Slice *slice, const Tensor *in, Tensor *out) {
    written(out);
    for (size_t first = 0; first < out->stride; first += PANEL) {
        double sums[PANEL] = {0};
        for (int n = 0; n < slice->samples; n++)
            for (int i = 0; i < PANEL; i++)
                sums[i] += in->values[n * in->stride + first + i];
        for (int n = 0; n < slice->samples; n++)
            for (int i = 0; i < PANEL; i++)
                out->values[n * out->stride + first + i] = (float)(sums[i] / slice->samples);
    }
}
