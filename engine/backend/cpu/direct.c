/* Convolutions of any kernel size: rows of patches are unfolded, and OpenBLAS multiplies them. */
#include "backend/cpu/cpu.h"

#include <cblas.h>
#include <string.h>

/* About this many pixels are unfolded at a time, in whole rows. */
enum { BAND_PIXELS = 256 };

static int band_rows(Shape shape) {
    return at_most(divide_up(BAND_PIXELS, shape.width), shape.height);
}

size_t direct_size(Shape shape, size_t pitch, int kernel) {
    return pitch * kernel * kernel * band_rows(shape) * shape.width;
}

/* patches is [pixel, tap, pitch]. Returns the number of pixels. */
static int unfold(const Convolution *job, int sample, int top, float *patches) {
    const Tensor *in = job->in;
    const int kernel = job->kernel, width = in->shape.width;
    const int rows = at_most(band_rows(in->shape), in->shape.height - top);
    const size_t pitch = in->pitch;
    for (int y = top; y < top + rows; y++)
        for (int left = -(kernel / 2); left < width - kernel / 2; left++)
            for (int row = y - kernel / 2; row <= y + kernel / 2; row++, patches += kernel * pitch) {
                const int first = left < 0 ? 0 : left, inside = at_most(left + kernel, width) - first;
                const bool row_inside = row >= 0 && row < in->shape.height;
                if (!row_inside || inside < kernel)
                    memset(patches, 0, kernel * pitch * sizeof(float));
                if (row_inside)
                    memcpy(patches + (first - left) * pitch, pixel_of(in, sample, row, first),
                           inside * pitch * sizeof(float));
            }
    return rows * width;
}

void direct_apply(const Convolution *job, const float *filter, bool rectify) {
    float *patches = scratch_of(job->backend, job->worker, SCRATCH_INPUT);
    const int depth = job->kernel * job->kernel * job->in->pitch, pitch = job->other->pitch;
    for (int n = job->first; n < job->first + job->samples; n++)
        for (int top = 0; top < job->in->shape.height; top += band_rows(job->in->shape)) {
            const int pixels = unfold(job, n, top, patches);
            float *out = pixel_of(job->other, n, top, 0);
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, pixels, pitch, depth, 1, patches, depth,
                        filter, pitch, 0, out, pitch);
            if (rectify)
                cpu_of(job->backend)->kernels->activate(ACTIVATION_RELU, out, NULL, (size_t)pixels * pitch);
        }
}

void direct_gradient(const Convolution *job, float scale, bool add, float *taps) {
    float *patches = scratch_of(job->backend, job->worker, SCRATCH_INPUT);
    const int depth = job->kernel * job->kernel * job->in->pitch, pitch = job->other->pitch;
    for (int n = job->first; n < job->first + job->samples; n++)
        for (int top = 0; top < job->in->shape.height; top += band_rows(job->in->shape), add = true) {
            const int pixels = unfold(job, n, top, patches);
            cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, depth, pitch, pixels, scale, patches, depth,
                        pixel_of(job->other, n, top, 0), pitch, add ? 1 : 0, taps, pitch);
        }
}
