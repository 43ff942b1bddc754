/* What a back end implements, and the layout that the two host back ends share. */
#pragma once

#include "backend/backend.h"
#include "backend/pool.h"
#include "backend/sharing.h"
#include "base/memory.h"

#include <stdatomic.h>

/* Matrices of weights are cut into panels this wide. Every vector's width divides it. */
enum { PANEL = 64 };

/* Channels come last and are padded to whole vectors, with zeros. So a tensor is a matrix with a row for each
 * pixel, and also one with a row for each sample. */
struct Tensor {
    Shape shape;
    int pitch;     /* floats from one pixel to the next */
    size_t stride; /* floats from one sample to the next */
    float *values; /* [sample, y, x, pitch] */
};

typedef struct WeightsOperations WeightsOperations;

struct Weights {
    const WeightsOperations *operations;
    WeightsSpec spec;
    size_t stored; /* floats in a part */
    float *parts[1 + MAX_MOMENTS];
    float *gradients[DIRECTIONS]; /* each is `copies` sums, `stored` apart */
    int copies;
    atomic_int added[DIRECTIONS]; /* samples in each gradient, counted as often as they were added */
};

/* Each array has a number for every channel, padded as a pixel is. */
struct Statistics {
    int channels;
    double count; /* of the values behind each number; 0 if they are the running ones */
    float *mean, *variance;
    float *work; /* the back end's own */
};

typedef enum { POOL_MAX, UNPOOL_MAX, POOL_MEAN, UNPOOL_MEAN, STRETCH, SHRINK } Resampler;

typedef struct {
    Resampler how;
    const Tensor *large, *small;
    const Tensor *compared; /* the values that were pooled, for UNPOOL_MAX */
    Window window;
    Stretch stretch;
    float scale;
} Resampling;

/* No Finish in these tables has a softmax. */
typedef struct {
    void (*write)(const Slice *, Tensor *, const float *);
    void (*finish)(const Slice *, const Tensor *in, Tensor *out, const Finish *);
    void (*mix)(const Slice *, Tensor *, Gate, const Term *, int count);
    void (*resample)(const Slice *, const Resampling *);
    void (*scale)(const Slice *, const Weights *, const Tensor *in, Tensor *out);
    void (*copy_channels)(const Slice *, const Tensor *from, int from_first, Tensor *to, int to_first,
                          int count);
    void (*prepare_statistics)(Backend *, Statistics *);
    void (*measure)(const Slice *, const Tensor *in, Statistics *);
    void (*normalise)(const Slice *, const Norm *, const Statistics *, const Tensor *in, Tensor *out,
                      const Finish *);
    void (*norm_adjoint)(const Slice *, const Norm *, const Statistics *, const Tensor *in,
                         const Tensor *error, Tensor *out, float scale);
} TensorOperations;

/* All weights go through each stage of an update together, and every thread takes a portion of each. */
typedef enum { STAGE_GATHER, STAGE_STEP, STAGE_REFRESH, STAGES } Stage;

struct WeightsOperations {
    Weights *(*create)(Backend *, const WeightsSpec *);
    void (*write)(Backend *, Weights *, int part, const float *);
    void (*read)(Backend *, const Weights *, int part, float *);
    void (*apply)(const Slice *, Weights *, Route, const Tensor *in, Tensor *out, const Finish *);
    void (*add_gradient)(const Slice *, Weights *, Route, const Tensor *in, const Tensor *error, float);
    void (*take_gradient)(Backend *, Weights *, Route, float *);
    void (*update[STAGES])(Backend *, Weights *, const Update *, Portion, float *scratch); /* or NULL */
};

struct Backend {
    TensorOperations tensors;
    const WeightsOperations *(*operations_for)(const WeightsSpec *);
    BackendFacts facts;
    Workload workload;
    bool one_lane;    /* whatever the number of threads */
    int vector_width; /* floats */
    Arena *arena;     /* descriptions */
    Arena *values;    /* numbers, which a dry back end only counts */
    Scratch scratch;
    Pool *pool;
    void *state; /* the back end's own */
};

/* `ref` fills the tables with plain loops, and `cpu` then replaces them. */
void ref_install(Backend *backend);
bool cpu_install(Backend *backend, const json_t *settings, Error *error);

/* Gives `weights` its parts and gradients. */
void weights_allocate(Backend *backend, Weights *weights, const WeightsSpec *spec, size_t stored, int copies);

/* A softmax needs whole rows, so it is left out of a Finish and done afterwards. */
Finish before_softmax(Finish finish);
void finish_softmax(const Slice *slice, Tensor *out, const Finish *finish);

static inline float *allocate_floats(Backend *backend, size_t count) {
    return arena_allocate(backend->values, count * sizeof(float));
}

static inline int pitch_of(const Backend *backend, int channels) {
    return (int)round_up(channels, backend->vector_width);
}

static inline float *values_of(const Tensor *tensor) {
    return tensor ? tensor->values : NULL;
}

static inline int pixels_in(Shape shape) {
    return shape.height * shape.width;
}

static inline int pixel_count(const Tensor *tensor) {
    return pixels_in(tensor->shape);
}

static inline float *pixel_of(const Tensor *tensor, int sample, int y, int x) {
    return tensor->values + sample * tensor->stride + ((size_t)y * tensor->shape.width + x) * tensor->pitch;
}

/* A pixel, counted across the samples. */
static inline float *row_of(const Tensor *tensor, size_t row) {
    return tensor->values + row * tensor->pitch;
}

static inline bool route_rises(Route route) {
    return route == ROUTE_UP || route == ROUTE_DOWN_ADJOINT;
}

static inline Span window_span(Window window, int index, int size) {
    const int start = index * window.stride - window.padding;
    return window.side ? (Span){at_least(start, 0), at_most(start + window.side, size)} : (Span){0, size};
}

/* The two small positions that a large one is made from, along one axis. */
typedef struct {
    int index[2];
    float weight[2];
} Sources;

/* Bilinear upsampling aligns the corners. */
static inline Sources stretch_sources(Stretch stretch, int position, int large, int small) {
    if (stretch == STRETCH_NEAREST || small == 1) {
        const int nearest = at_most(position / (large / small), small - 1);
        return (Sources){{nearest, nearest}, {1, 0}};
    }
    const int scaled = position * (small - 1), low = scaled / (large - 1);
    const float beyond = (float)(scaled % (large - 1)) / (float)(large - 1);
    return (Sources){{low, at_most(low + 1, small - 1)}, {1 - beyond, beyond}};
}
