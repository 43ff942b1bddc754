/* Operations whose plain loops serve every back end that keeps tensors in the host's memory. */
#include "backend/ref/ref.h"

#include <string.h>

void ref_read(const Slice *slice, const Tensor *tensor, float *values) {
    const int channels = tensor->shape.channels, pixels = pixel_count(tensor);
    for (int n = 0; n < slice->samples; n++, values += shape_size(tensor->shape))
        if (pixels == 1)
            memcpy(values, row_of(tensor, n), channels * sizeof(float));
        else
            for (int c = 0; c < channels; c++)
                for (int p = 0; p < pixels; p++)
                    values[(size_t)c * pixels + p] = pixel_of(tensor, n, 0, p)[c];
}

void ref_unpack(const Slice *slice, const Tensor *tensor, float *block, size_t at) {
    ref_read(slice, tensor, block + at);
}

void ref_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to) {
    memcpy(to->values, pixel_of(from, first, 0, 0), slice->samples * to->stride * sizeof(float));
}

static void clear_padding(const Tensor *tensor, int row) {
    if (tensor->pitch > tensor->shape.channels)
        memset(row_of(tensor, row) + tensor->shape.channels, 0,
               (tensor->pitch - tensor->shape.channels) * sizeof(float));
}

void ref_softmax(const Slice *slice, Tensor *tensor) {
    for (int row = 0; row < slice->samples * pixel_count(tensor); row++)
        softmax(row_of(tensor, row), tensor->shape.channels);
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
    const float share = job->parameter; /* read once, so that its division leaves the loop */
    for (int n = samples.first; n < samples.end; n++) {
        memset(pixel_of(mask, n, 0, 0), 0, mask->stride * sizeof(float));
        for (int c = 0; c < mask->shape.channels; c++)
            for (int p = 0; p < pixel_count(mask); p++)
                pixel_of(mask, n, 0, p)[c] =
                    mask_value(job->keys[n], (size_t)c * pixel_count(mask) + p, share);
    }
}

void ref_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys) {
    for_spans(slice->backend, slice->samples, 6 * (double)mask->stride, draw_masks,
              &(Job){.out = mask, .parameter = share, .keys = keys});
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
#pragma GCC unroll 16
        for (Map map = MAP_ABS; map < MAP_COUNT; map++)
            if (map == job->map)
                map_values(map, job->parameter, row_of(job->in, row), row_of(job->out, row),
                           job->out->shape.channels);
        clear_padding(job->out, row);
    }
}

void ref_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out) {
    for_spans(slice->backend, slice->samples * pixel_count(out), out->pitch, map_rows,
              &(Job){in, out, map, parameter});
}

void ref_largest(const Slice *slice, const Tensor *flat, int *places) {
    for (int n = 0; n < slice->samples; n++)
        places[n] = first_largest(pixel_of(flat, n, 0, 0), flat->shape.channels);
}

void ref_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums) {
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

void ref_mean_samples(const Slice *slice, const Tensor *in, Tensor *out) {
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

typedef struct {
    const Tensor *tensor;
    const ImageSet *image_set;
    const Pick *picks;
} Feeding;

static void feed_samples(const void *context, Span samples, float *scratch) {
    const Feeding *job = context;
    const Tensor to = *job->tensor;
    const ImageSet image_set = *job->image_set;
    const size_t area = (size_t)image_set.shape.height * image_set.shape.width;
    for (int n = samples.first; n < samples.end; n++) {
        const uint8_t *restrict pixels =
            warp_image(job->picks[n].warp, image_set.shape, image_set_stored_shape(image_set),
                       image_set_image(image_set, job->picks[n].image), (uint8_t *)scratch);
        float *restrict sample = memset(pixel_of(&to, n, 0, 0), 0, to.stride * sizeof(float));
        for (int c = 0; c < image_set.shape.channels; c++, pixels += area) {
            const Standardising channel = image_set.channels[c];
            if (pixel_count(&to) == 1)
                for (size_t i = 0; i < area; i++)
                    sample[c * area + i] = input_of(channel, pixels[i]);
            else
                for (size_t i = 0; i < area; i++)
                    sample[i * to.pitch + c] = input_of(channel, pixels[i]);
        }
    }
}

void ref_feed(const Slice *slice, Tensor *tensor, const ImageSet *image_set, const Pick *picks) {
    for_spans(slice->backend, slice->samples, 3 * (double)shape_size(image_set->shape), feed_samples,
              &(Feeding){tensor, image_set, picks});
}
