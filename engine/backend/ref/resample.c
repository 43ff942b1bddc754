/* Pooling and upsampling. */
#include "backend/ref/ref.h"

/* Where the window at (y, x) has its first largest value. */
static size_t winner(const Tensor *large, Window window, int n, int y, int x, int c) {
    const Span rows = window_span(window, y, large->shape.height),
               columns = window_span(window, x, large->shape.width);
    const float *best = pixel_of(large, n, rows.first, columns.first) + c;
    for (int row = rows.first; row < rows.end; row++)
        for (int column = columns.first; column < columns.end; column++)
            if (pixel_of(large, n, row, column)[c] > *best)
                best = pixel_of(large, n, row, column) + c;
    return best - large->values;
}

void ref_max_pool(const Slice *slice, Window window, const Tensor *large, Tensor *small) {
    ref_clear(slice, small);
    for (int n = 0; n < slice->samples; n++)
        for (int y = 0; y < small->shape.height; y++)
            for (int x = 0; x < small->shape.width; x++)
                for (int c = 0; c < small->shape.channels; c++)
                    pixel_of(small, n, y, x)[c] = large->values[winner(large, window, n, y, x, c)];
}

void ref_max_unpool(const Slice *slice, Window window, const Tensor *large, const Tensor *error,
                    Tensor *out) {
    ref_clear(slice, out);
    for (int n = 0; n < slice->samples; n++)
        for (int y = 0; y < error->shape.height; y++)
            for (int x = 0; x < error->shape.width; x++)
                for (int c = 0; c < error->shape.channels; c++)
                    out->values[winner(large, window, n, y, x, c)] += pixel_of(error, n, y, x)[c];
}

static void average(const Slice *slice, Window window, float scale, const Tensor *small, const Tensor *large,
                    bool enlarging) {
    for (int n = 0; n < slice->samples; n++)
        for (int p = 0; p < (int)pixel_count(small); p++) {
            const Span rows = window_span(window, p / small->shape.width, large->shape.height);
            const Span columns = window_span(window, p % small->shape.width, large->shape.width);
            const float weight = scale / (float)((rows.end - rows.first) * (columns.end - columns.first));
            for (int y = rows.first; y < rows.end; y++)
                for (int x = columns.first; x < columns.end; x++) {
                    float *near = pixel_of(small, n, 0, p), *far = pixel_of(large, n, y, x);
                    for (int c = 0; c < large->shape.channels; c++)
                        (enlarging ? far : near)[c] += weight * (enlarging ? near : far)[c];
                }
        }
}

void ref_mean_pool(const Slice *slice, Window window, float scale, const Tensor *large, Tensor *small) {
    ref_clear(slice, small);
    average(slice, window, scale, small, large, false);
}

void ref_mean_unpool(const Slice *slice, Window window, float scale, const Tensor *small, Tensor *large) {
    ref_clear(slice, large);
    average(slice, window, scale, small, large, true);
}

static void resample(const Slice *slice, Stretch stretch, float scale, const Tensor *small,
                     const Tensor *large, bool enlarging) {
    for (int n = 0; n < slice->samples; n++)
        for (int y = 0; y < large->shape.height; y++)
            for (int x = 0; x < large->shape.width; x++) {
                const Sources rows = stretch_sources(stretch, y, large->shape.height, small->shape.height);
                const Sources columns = stretch_sources(stretch, x, large->shape.width, small->shape.width);
                for (int corner = 0; corner < 4; corner++) {
                    const float weight = scale * rows.weight[corner / 2] * columns.weight[corner % 2];
                    float *near = pixel_of(small, n, rows.index[corner / 2], columns.index[corner % 2]);
                    float *far = pixel_of(large, n, y, x);
                    for (int c = 0; c < large->shape.channels; c++)
                        (enlarging ? far : near)[c] += weight * (enlarging ? near : far)[c];
                }
            }
}

void ref_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large) {
    ref_clear(slice, large);
    resample(slice, stretch, scale, small, large, true);
}

void ref_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small) {
    ref_clear(slice, small);
    resample(slice, stretch, scale, small, large, false);
}
