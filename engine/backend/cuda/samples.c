/* Operations that know of samples: their classes, masks, images and scores. */
#include "backend/cuda/table.h"

void gpu_softmax(const Slice *slice, Tensor *tensor) {
    Gpu *gpu = gpu_of(slice);
    const int rows = slice->samples * pixel_count(tensor);
    LAUNCH(gpu, softmax_kernel, rows,
           (Rows){.out = gpu_writes(gpu, tensor->values), rows, tensor->shape.channels});
}

void gpu_mean_samples(const Slice *slice, const Tensor *in, Tensor *out) {
    Gpu *gpu = gpu_of(slice);
    LAUNCH(gpu, mean_rows_kernel, out->stride,
           (Rows){gpu_reads(gpu, in->values), NULL, gpu_writes(gpu, out->values), slice->samples,
                  (int)out->stride});
}

void gpu_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys) {
    Gpu *gpu = gpu_of(slice);
    const uint64_t *sent = gpu_send(gpu, keys, slice->samples * sizeof *keys);
    LAUNCH(gpu, mask_kernel, threads_for_several(slice, mask),
           (Masking){gpu_result(slice, mask, &PLAIN), sent, pixel_count(mask), share});
}

void gpu_largest(const Slice *slice, const Tensor *flat, int *places) {
    Gpu *gpu = gpu_of(slice);
    int *answers = gpu_expect(gpu, places, slice->samples);
    LAUNCH(gpu, largest_kernel, slice->samples,
           (Rows){gpu_reads(gpu, flat->values), NULL, answers, slice->samples, (int)flat->stride});
}

void gpu_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums) {
    Gpu *gpu = gpu_of(slice);
    const size_t bytes = slice->samples * sizeof *sums;
    void *room = gpu_scratch(gpu, bytes / sizeof(float));
    LAUNCH(gpu, dot_kernel, (size_t)slice->samples * THREADS,
           (Rows){gpu_reads(gpu, a->values), gpu_reads(gpu, b->values), gpu_writes(gpu, room), slice->samples,
                  (int)a->stride});
    gpu_download(gpu, sums, room, bytes);
}

void gpu_feed(const Slice *slice, Tensor *tensor, const ImageSet *image_set, const Pick *picks) {
    Gpu *gpu = gpu_of(slice);
    const Pick *sent = gpu_send(gpu, picks, slice->samples * sizeof *picks);
    LAUNCH(gpu, feed_kernel, value_count(slice, tensor),
           (Feeding){gpu_result(slice, tensor, &PLAIN), *image_set, sent});
}

void gpu_prepare_scorer(Backend *backend, Scorer *scorer) {
    Scoring *job = scorer->work = arena_allocate(backend->arena, sizeof *job);
    ssim_window(job->window);
}

void gpu_score(const Slice *slice, const Scorer *scorer, const ImageSet *image_set, const Pick *picks,
               Score *scores) {
    Gpu *gpu = gpu_of(slice);
    const size_t count = (size_t)(1 + scorer->added) * slice->samples;
    Scoring job = *(const Scoring *)scorer->work;
    job.image_set = *image_set;
    job.samples = slice->samples;
    job.scores = gpu_scratch(gpu, count * sizeof *scores / sizeof(float));
    job.picks = gpu_send(gpu, picks, slice->samples * sizeof *picks);
    job.reconstructions = gpu_reads(gpu, scorer->reconstructions);
    gpu_writes(gpu, job.scores);
    LAUNCH(gpu, score_kernel, count * THREADS, job);
    gpu_download(gpu, scores, job.scores, count * sizeof *scores);
}
