/* Pooling and upsampling. Each joins pairs of pixels, and its adjoint joins the same pairs the other way. */
#include "backend/ref/ref.h"

#include <string.h>

static void join(const Resampling *job, float *small, float *large, float weight) {
    *(enlarges(job->how) ? large : small) += weight * *(enlarges(job->how) ? small : large);
}

static void pool(const Resampling *job, int n, int y, int x, int c) {
    const Tensor *large = job->large, *compared = job->compared ? job->compared : large;
    const Span rows = window_span(job->window, y, large->shape.height),
               columns = window_span(job->window, x, large->shape.width);
    const bool averages = job->how == POOL_MEAN || job->how == UNPOOL_MEAN;
    float *small = pixel_of(job->small, n, y, x) + c;
    const float *first_largest = pixel_of(compared, n, rows.first, columns.first) + c;
    for (int row = rows.first; row < rows.end; row++)
        for (int column = columns.first; column < columns.end; column++)
            if (averages)
                join(job, small, pixel_of(large, n, row, column) + c,
                     job->scale / (float)(span_length(rows) * span_length(columns)));
            else if (pixel_of(compared, n, row, column)[c] > *first_largest)
                first_largest = pixel_of(compared, n, row, column) + c;
    if (!averages)
        join(job, small, large->values + (first_largest - compared->values), 1);
}

static void stretch(const Resampling *job, int n, int y, int x, int c) {
    const Shape large = job->large->shape, small = job->small->shape;
    const Sources rows = stretch_sources(job->stretch, y, large.height, small.height);
    const Sources columns = stretch_sources(job->stretch, x, large.width, small.width);
    for (int corner = 0; corner < 4; corner++)
        join(job, pixel_of(job->small, n, rows.index[corner / 2], columns.index[corner % 2]) + c,
             pixel_of(job->large, n, y, x) + c,
             job->scale * rows.weight[corner / 2] * columns.weight[corner % 2]);
}

void ref_resample(const Slice *slice, const Resampling *job) {
    const bool stretches = job->how == STRETCH || job->how == SHRINK;
    const Tensor *out = enlarges(job->how) ? job->large : job->small;
    const Shape shape = (stretches ? job->large : job->small)->shape;
    memset(out->values, 0, slice->samples * out->stride * sizeof(float));
    for (int n = 0; n < slice->samples; n++)
        for (int p = 0; p < pixels_in(shape); p++)
            for (int c = 0; c < shape.channels; c++)
                (stretches ? stretch : pool)(job, n, p / shape.width, p % shape.width, c);
}
