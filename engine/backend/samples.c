/* Operations whose plain loops serve every back end that keeps tensors in the host's memory. */
#include "backend/operations.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

void tensor_read(const Slice *slice, const Tensor *tensor, float *values) {
    const int channels = tensor->shape.channels, pixels = pixel_count(tensor);
    for (int n = 0; n < slice->samples; n++, values += shape_size(tensor->shape))
        if (pixels == 1)
            memcpy(values, row_of(tensor, n), channels * sizeof(float));
        else
            for (int c = 0; c < channels; c++)
                for (int p = 0; p < pixels; p++)
                    values[(size_t)c * pixels + p] = pixel_of(tensor, n, 0, p)[c];
}

void tensor_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to) {
    memmove(to->values, pixel_of(from, first, 0, 0), slice->samples * to->stride * sizeof(float));
}

static void clear_padding(const Tensor *tensor, int row) {
    if (tensor->pitch > tensor->shape.channels)
        memset(row_of(tensor, row) + tensor->shape.channels, 0,
               (tensor->pitch - tensor->shape.channels) * sizeof(float));
}

Finish before_softmax(Finish finish) {
    return finish.activation == ACTIVATION_SOFTMAX ? (Finish){finish.bias, finish.plus, ACTIVATION_LINEAR}
                                                   : finish;
}

static void softmax(float *units, int count) {
    float largest = units[0];
    double sum = 0;
    for (int i = 1; i < count; i++)
        largest = units[i] > largest ? units[i] : largest;
    for (int i = 0; i < count; i++)
        sum += units[i] = expf(units[i] - largest);
    for (int i = 0; i < count; i++)
        units[i] = (float)(units[i] / sum);
}

void finish_softmax(const Slice *slice, Tensor *out, const Finish *finish) {
    if (finish->activation != ACTIVATION_SOFTMAX)
        return;
    for (int row = 0; row < slice->samples * pixel_count(out); row++)
        softmax(row_of(out, row), out->shape.channels);
    tensor_finish(slice, out, out,
                  (Finish){.activation = ACTIVATION_LINEAR, .slope = finish->slope, .gate = finish->gate});
}

typedef struct {
    const Tensor *in, *out;
    Map map;
    float parameter;
    const uint64_t *keys;
} Job;

static void draw_masks(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Job *job = context;
    const Tensor *mask = job->out;
    const uint64_t threshold = (uint64_t)(job->parameter * 0x1p53);
    const float choices[] = {1 / (1 - job->parameter), 0};
    for (int n = samples.first; n < samples.end; n++) {
        Random random = {job->keys[n]};
        memset(pixel_of(mask, n, 0, 0), 0, mask->stride * sizeof(float));
        for (int c = 0; c < mask->shape.channels; c++)
            for (int p = 0; p < pixel_count(mask); p++)
                pixel_of(mask, n, 0, p)[c] = choices[random_bits(&random) >> 11 < threshold];
    }
}

void tensor_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys) {
    for_spans(slice->backend, slice->samples, 6 * (double)mask->stride, draw_masks,
              &(Job){.out = mask, .parameter = share, .keys = keys});
}

static inline float mapped(Map map, float parameter, float x) {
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

static inline void map_values(Map map, float parameter, const float *in, float *out, int count) {
    for (int i = 0; i < count; i++)
        out[i] = mapped(map, parameter, in[i]);
}

/* With a constant map, the compiler can use vectors. */
static void map_rows(const void *context, Span rows, float *scratch) {
    (void)scratch;
    const Job *job = context;
    for (int row = rows.first; row < rows.end; row++) {
#pragma GCC unroll 8
        for (Map map = MAP_ABS; map <= MAP_OFFSET; map++)
            if (map == job->map)
                map_values(map, job->parameter, row_of(job->in, row), row_of(job->out, row),
                           job->out->shape.channels);
        clear_padding(job->out, row);
    }
}

void tensor_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out) {
    for_spans(slice->backend, slice->samples * pixel_count(out), out->pitch, map_rows,
              &(Job){in, out, map, parameter});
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
    enum { CHAINS = 8 };
    for (int n = 0; n < slice->samples; n++) {
        const float *left = pixel_of(a, n, 0, 0), *right = pixel_of(b, n, 0, 0);
        double chains[CHAINS] = {0};
        size_t i = 0;
        for (; i + CHAINS <= a->stride; i += CHAINS)
            for (int j = 0; j < CHAINS; j++)
                chains[j] += (double)left[i + j] * right[i + j];
        for (sums[n] = 0; i < a->stride; i++)
            sums[n] += (double)left[i] * right[i];
        for (int j = 0; j < CHAINS; j++)
            sums[n] += chains[j];
    }
}

void tensor_mean_samples(const Slice *slice, const Tensor *in, Tensor *out) {
    for (size_t first = 0; first < out->stride; first += PANEL) {
        const size_t count = out->stride - first < PANEL ? out->stride - first : PANEL;
        double sums[PANEL] = {0};
        for (int n = 0; n < slice->samples; n++)
            for (size_t i = 0; i < count; i++)
                sums[i] += in->values[n * in->stride + first + i];
        for (size_t i = 0; i < count; i++)
            out->values[first + i] = (float)(sums[i] / slice->samples);
        for (int n = 1; n < slice->samples; n++)
            memcpy(out->values + n * out->stride + first, out->values + first, count * sizeof(float));
    }
}
