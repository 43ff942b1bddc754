/* Convolution weights, and the methods that use them. */
#pragma once

#include "backend/cpu/cpu.h"

typedef struct Filters Filters;

/* One product, or one gradient, on a slice. */
typedef struct {
    const Slice *slice;
    const Filters *filters;
    Route route;
    bool rises; /* as every gradient does */
    const Tensor *below, *above;
    RawEpilogue epilogue;
    float scale;
} Convolution;

typedef struct {
    /* Roughly, for one sample's way up with the widest vectors. Infinite for a shape that it cannot take. */
    double (*cycles)(const WeightsSpec *);

    /* Sets the filters' layout, and reserves memory. Returns into how many tasks one share's gradient can be
     * cut. */
    int (*prepare)(Backend *, Filters *, const WeightsSpec *);

    /* Brings a block of one kept spectrum up to date, if it keeps any. */
    void (*refresh)(const Backend *, const Filters *, bool rises, Span rows, Span columns);

    void (*apply)(const Convolution *);
    void (*add_gradient)(const Convolution *);
} Method;

/* The weights are some matrices of [inputs, outputs] in panels: one for each tap, or one whose inputs are a
 * whole patch. The way down uses their transposes, in reverse order. */
struct Filters {
    Weights base;
    const Method *method;
    int matrices, inputs, outputs;
    size_t matrix_step;
    float *transposed;
    float *spectra[DIRECTIONS]; /* Winograd's transform of each, if it is worth keeping */
};

static inline Panels filter_matrix(const Filters *filters, bool rises, float *values) {
    return (Panels){values, rises ? filters->inputs : filters->outputs,
                    rises ? filters->outputs : filters->inputs};
}

static inline Panels first_matrix(const Filters *filters, bool rises) {
    return filter_matrix(filters, rises, rises ? filters->base.parts[0] : filters->transposed);
}

/* Where a weight lies in a part. */
size_t filter_place(const Filters *filters, int to, int from, int tap);

static inline Shape covered(const Convolution *job) {
    return (job->rises ? job->above : job->below)->shape;
}

static inline Tiles tiles_in_room(const Convolution *job, const Tensor *tensor, Span tiles, Span channels,
                                  float *room, size_t position_step) {
    const WeightsSpec *spec = &job->filters->base.spec;
    return (Tiles){tensor,   covered(job), spec->kernel,  padding_of(spec, job->rises),      tiles,
                   channels, room,         position_step, cpu_of(job->slice->backend)->zeros};
}

void reserve_zeros(Backend *backend, size_t count);

extern const Method by_patches, by_winograd, by_bands;
