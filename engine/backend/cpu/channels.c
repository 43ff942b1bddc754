/* Weights that have one number for each channel. */
#include "backend/cpu/cpu.h"

#include "backend/ref/ref.h"

#include <string.h>

static Weights *create(Backend *backend, const WeightsSpec *spec) {
    Weights *weights = arena_allocate(backend->arena, sizeof *weights);
    const int pitch = pitch_of(backend, spec->above.channels);
    weights_allocate(backend, weights, spec, pitch,
                     copies_for(backend, rows_in_slice(backend, spec->above) / FEWEST_SHARED_ROWS));
    reserve_scratch(backend, 2 * (size_t)pitch);
    return weights;
}

typedef struct {
    const Slice *slice;
    const Weights *weights;
    Route route;
    const Tensor *in, *error;
    float scale;
} Gradient;

static void add_shares(const void *context, Span shares, float *scratch) {
    const Gradient *job = context;
    const Backend *backend = job->slice->backend;
    const int pitch = job->error->pitch;
    const float *factors = job->weights->parts[0];
    for (int share = shares.first; share < shares.end; share++) {
        const Span rows = even_part(job->slice->samples * pixel_count(job->error), share,
                                    shares_in_slice(backend, job->weights));
        memset(scratch, 0, 2 * (size_t)pitch * sizeof(float));
        kernels_of(backend)->sum_columns(&(ColumnSums){
            span_length(rows), pitch, pitch, row_of(job->error, rows.first),
            .b = job->in ? row_of(job->in, rows.first) : NULL, .sums = scratch, .products = scratch + pitch});
        float *gradient = share_gradient(job->slice, job->weights, job->route, share);
        for (int c = 0; c < pitch; c++)
            gradient[c] += job->scale * (!job->in ? scratch[c] : factors[c] > 0 ? scratch[pitch + c] : 0);
    }
}

static void add_gradient(const Slice *slice, Weights *weights, Route route, const Tensor *in,
                         const Tensor *error, float scale) {
    const int shares = shares_in_slice(slice->backend, weights);
    for_spans(slice->backend, shares, (double)error->stride * slice->samples / shares / FLOATS_IN_A_CYCLE,
              add_shares, &(Gradient){slice, weights, route, in, error, scale});
}

static void take_gradient(Backend *backend, Weights *weights, Route route, float *values) {
    total_gradient(backend, weights, route, WHOLE);
    ref_take_gradient(backend, weights, route, values);
}

const WeightsOperations cpu_channels = {
    create,
    ref_weights_write,
    ref_weights_read,
    NULL,
    add_gradient,
    take_gradient,
    {[STAGE_STEP] = step_weights},
};
