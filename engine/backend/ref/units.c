/* Operations across the units of each sample. They all allow for padding. */
#include "backend/ref/ref.h"

#include "backend/noise.h"

#include <string.h>

/* Does `work` for each sample. */
typedef struct Job Job;
struct Job {
    void (*work)(const Job *, int sample);
    const Tensor *in, *out, *yes, *no;
    const uint64_t *keys;
    bool normal;
};

static void work_on_samples(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Job *job = context;
    for (int n = samples.first; n < samples.end; n++)
        job->work(job, n);
}

static void for_samples(const Slice *slice, size_t cycles, Job job) {
    for_spans(slice->backend, slice->samples, (double)cycles, work_on_samples, &job);
}

static float *cleared(const Tensor *tensor, int sample) {
    return memset(pixel_of(tensor, sample, 0, 0), 0, tensor->stride * sizeof(float));
}

static void sum_units(const Job *job, int sample) {
    enum { CHAINS = 8 };
    const float *values = pixel_of(job->in, sample, 0, 0);
    double chains[CHAINS] = {0}, sum = 0;
    size_t i = 0;
    for (; i + CHAINS <= job->in->stride; i += CHAINS)
        for (int j = 0; j < CHAINS; j++)
            chains[j] += values[i + j];
    for (; i < job->in->stride; i++)
        sum += values[i];
    for (int j = 0; j < CHAINS; j++)
        sum += chains[j];
    *cleared(job->out, sample) = (float)sum;
}

void ref_sum_units(const Slice *slice, const Tensor *in, Tensor *numbers) {
    for_samples(slice, in->stride / 2, (Job){sum_units, in, numbers});
}

static void spread(const Job *job, int sample) {
    const Tensor out = *job->out;
    const float number = *row_of(job->in, sample);
    for (int p = 0; p < pixel_count(&out); p++)
        for (int c = 0; c < out.pitch; c++)
            pixel_of(&out, sample, 0, p)[c] = c < out.shape.channels ? number : 0;
}

void ref_spread(const Slice *slice, const Tensor *numbers, Tensor *out) {
    for_samples(slice, out->stride / 4, (Job){spread, numbers, out});
}

static void select_values(const Job *job, int sample) {
    const size_t count = job->out->stride;
    for (size_t i = sample * count; i < (sample + 1) * count; i++) {
        const float yes = job->yes->values[i], no = job->no->values[i];
        job->out->values[i] = job->in->values[i] != 0 ? yes : no;
    }
}

void ref_select(const Slice *slice, const Tensor *condition, const Tensor *a, const Tensor *b, Tensor *out) {
    for_samples(slice, out->stride / 2, (Job){select_values, condition, out, a, b});
}

static void mark_largest(const Job *job, int sample) {
    const Tensor *in = job->in;
    const int at =
        place_of_largest(pixel_of(in, sample, 0, 0), in->shape.channels, pixel_count(in), in->pitch);
    cleared(job->out, sample)[at] = 1;
}

void ref_mark_largest(const Slice *slice, const Tensor *in, Tensor *out) {
    for_samples(slice, in->stride, (Job){mark_largest, in, out});
}

static void draw(const Job *job, int sample) {
    const Tensor *out = job->out;
    cleared(out, sample);
    for (int p = 0, place = 0; p < pixel_count(out); p++)
        for (int c = 0; c < out->shape.channels; c++, place++)
            pixel_of(out, sample, 0, p)[c] =
                (job->normal ? normal_value : uniform_value)(job->keys[sample], place);
}

void ref_draw(const Slice *slice, Tensor *out, bool normal, const uint64_t *keys) {
    for_samples(slice, 20 * out->stride, (Job){draw, .out = out, .keys = keys, .normal = normal});
}

static void reshape(const Job *job, int sample) {
    const bool flattens = pixel_count(job->out) == 1;
    const Tensor *maps = flattens ? job->in : job->out;
    const float *from = pixel_of(job->in, sample, 0, 0);
    float *to = cleared(job->out, sample);
    for (size_t c = 0, unit = 0; c < (size_t)maps->shape.channels; c++)
        for (size_t at = c; at < maps->stride; at += maps->pitch, unit++)
            to[flattens ? unit : at] = from[flattens ? at : unit];
}

void ref_reshape(const Slice *slice, const Tensor *from, Tensor *to) {
    for_samples(slice, to->stride, (Job){reshape, from, to});
}
