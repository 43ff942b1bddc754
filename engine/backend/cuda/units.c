/* Operations across the units of each sample. */
#include "backend/cuda/table.h"

static Rows samples_of(const Slice *slice, const Tensor *in, Tensor *out) {
    Gpu *gpu = gpu_of(slice);
    return (Rows){gpu_reads(gpu, in->values), NULL, gpu_writes(gpu, out->values), slice->samples,
                  (int)in->stride};
}

void gpu_sum_units(const Slice *slice, const Tensor *in, Tensor *numbers) {
    const Rows job = samples_of(slice, in, numbers);
    LAUNCH(gpu_of(slice), sum_rows_kernel, (size_t)slice->samples * THREADS, job);
}

static Picking picking(const Slice *slice, const Tensor *in, Tensor *out) {
    return (Picking){gpu_result(slice, out, &PLAIN), gpu_reads(gpu_of(slice), in->values),
                     .pixels = pixel_count(out), .units = (int)out->stride};
}

void gpu_spread(const Slice *slice, const Tensor *numbers, Tensor *out) {
    const Picking job = picking(slice, numbers, out);
    LAUNCH(gpu_of(slice), spread_kernel, threads_for_several(slice, out), job);
}

void gpu_select(const Slice *slice, const Tensor *condition, const Tensor *a, const Tensor *b, Tensor *out) {
    Picking job = picking(slice, condition, out);
    job.yes = gpu_reads(gpu_of(slice), a->values);
    job.no = gpu_reads(gpu_of(slice), b->values);
    LAUNCH(gpu_of(slice), select_kernel, threads_for_several(slice, out), job);
}

void gpu_mark_largest(const Slice *slice, const Tensor *in, Tensor *out) {
    const Picking job = picking(slice, in, out);
    LAUNCH(gpu_of(slice), mark_largest_kernel, slice->samples, job);
}

void gpu_draw(const Slice *slice, Tensor *out, bool normal, const uint64_t *keys) {
    Gpu *gpu = gpu_of(slice);
    const uint64_t *sent = gpu_send(gpu, keys, slice->samples * sizeof *keys);
    LAUNCH(gpu, draw_kernel, threads_for_several(slice, out),
           (Drawing){gpu_result(slice, out, &PLAIN), sent, (int)out->stride, normal});
}

void gpu_reshape(const Slice *slice, const Tensor *from, Tensor *to) {
    Gpu *gpu = gpu_of(slice);
    const int rows = pixel_count(to) == 1 ? pixel_count(from) : to->shape.channels,
              count = value_count(slice, to);
    LAUNCH(gpu, transpose_kernel, count,
           (Transposing){gpu_reads(gpu, from->values), gpu_writes(gpu, to->values), rows,
                         (int)to->stride / rows, 0, count});
}
