/* Operations without products, divided among the threads by rows or by samples. */
#include "backend/cpu/cpu.h"

#include <string.h>

typedef struct {
    const Kernels *kernels;
    RawEpilogue epilogue;
    Source source;
    const Weights *factors;
    const Term *terms;
    int term_count;
} Elementwise;

static void for_rows(const Slice *slice, const Tensor *out, double passes, SpanFunction function,
                     const void *job) {
    for_spans(slice->backend, slice->samples * pixel_count(out), passes * out->pitch / FLOATS_IN_A_CYCLE,
              function, job);
}

static void finish_rows(const void *context, Span rows, float *scratch) {
    const Elementwise *job = context;
    const int pitch = job->epilogue.pitch;
    const size_t at = (size_t)rows.first * pitch;
    Source source = job->source;
    source.in += at;
    source.other = source.other ? source.other + at : NULL;
    source.step = pitch;
    if (job->factors) {
        for (int c = 0; c < pitch; c++) {
            scratch[c] = 0;
            scratch[pitch + c] = job->factors->parts[0][c] > 0 ? job->factors->parts[0][c] : 0;
        }
        source.centre = scratch;
        source.scale = scratch + pitch;
    }
    job->kernels->finish(&job->epilogue, &source, span_length(rows), pitch, at, pitch);
}

void finish_all(const Slice *slice, const Source *source, const Tensor *out, const Epilogue *epilogue) {
    for_rows(slice, out, 1, finish_rows,
             &(Elementwise){kernels_of(slice->backend), raw_epilogue(out, epilogue), *source});
}

static void finish_tensor(const Slice *slice, const Tensor *in, Tensor *out, const Epilogue *epilogue) {
    finish_all(slice, &(Source){in->values}, out, epilogue);
}

static void scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out) {
    for_rows(slice, out, 1, finish_rows,
             &(Elementwise){kernels_of(slice->backend), raw_epilogue(out, &PLAIN), {in->values}, weights});
}

static void mix_rows(const void *context, Span rows, float *scratch) {
    (void)scratch;
    const Elementwise *job = context;
    const size_t pitch = job->epilogue.pitch;
    job->kernels->mix(&job->epilogue, job->terms, job->term_count, rows.first * pitch, rows.end * pitch);
}

static void mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count) {
    for_rows(slice, out, 1 + count / 2.0, mix_rows,
             &(Elementwise){kernels_of(slice->backend), raw_epilogue(out, &(Epilogue){.gate = gate}),
                            .terms = terms, .term_count = count});
}

typedef struct {
    const Tensor *to;
    const float *from;
    int from_pitch, to_first, count;
} Copy;

static void copy_rows(const void *context, Span rows, float *scratch) {
    (void)scratch;
    const Copy *job = context;
    const int channels = job->to->shape.channels, padding = job->to->pitch - channels;
    for (int row = rows.first; row < rows.end; row++) {
        memcpy(row_of(job->to, row) + job->to_first, job->from + (size_t)row * job->from_pitch,
               job->count * sizeof(float));
        if (padding)
            memset(row_of(job->to, row) + channels, 0, padding * sizeof(float));
    }
}

static void copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                          int count) {
    for_rows(slice, to, (double)count / to->pitch, copy_rows,
             &(Copy){to, from->values + from_first, from->pitch, to_first, count});
}

static void write_maps(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Copy *job = context;
    const Tensor to = *job->to;
    const float *from = job->from + samples.first * shape_size(to.shape);
    for (int n = samples.first; n < samples.end; n++) {
        float *sample = memset(pixel_of(&to, n, 0, 0), 0, to.stride * sizeof(float));
        for (int c = 0; c < to.shape.channels; c++)
            for (size_t at = c; at < to.stride; at += to.pitch)
                sample[at] = *from++;
    }
}

static void write_tensor(const Slice *slice, Tensor *tensor, const float *values) {
    const Copy job = {tensor, values, tensor->shape.channels, 0, tensor->shape.channels};
    if (pixel_count(tensor) == 1)
        for_rows(slice, tensor, 1, copy_rows, &job);
    else
        for_spans(slice->backend, slice->samples, (double)tensor->stride / FLOATS_IN_A_CYCLE, write_maps,
                  &job);
}

typedef struct {
    const Kernels *kernels;
    const Resampling *resampling;
} Samples;

static void resample_samples(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Samples *job = context;
    for (int n = samples.first; n < samples.end; n++)
        job->kernels->resample(job->resampling, n);
}

static void resample(const Slice *slice, const Resampling *job) {
    for_spans(slice->backend, slice->samples, 2.0 * (double)job->large->stride / FLOATS_IN_A_CYCLE,
              resample_samples, &(Samples){kernels_of(slice->backend), job});
}

typedef struct {
    const Kernels *kernels;
    const Tensor *out;
    bool normal;
    const uint64_t *keys;
} Drawing;

static void draw_samples(const void *context, Span samples, float *scratch) {
    (void)scratch;
    const Drawing *job = context;
    for (int n = samples.first; n < samples.end; n++)
        job->kernels->draw(job->out, n, job->normal, job->keys[n]);
}

static void draw(const Slice *slice, Tensor *out, bool normal, const uint64_t *keys) {
    for_spans(slice->backend, slice->samples, 2 * (double)out->stride, draw_samples,
              &(Drawing){kernels_of(slice->backend), out, normal, keys});
}

void install_tensor_operations(Operations *table) {
    table->write = write_tensor;
    table->finish = finish_tensor;
    table->mix = mix;
    table->resample = resample;
    table->draw = draw;
    table->scale = scale;
    table->copy_channels = copy_channels;
}
