/* What a back end implements, and the layout that they share. Numbers lie in the back end's own memory. */
#pragma once

#include "backend/formulas.h"
#include "backend/images.h"
#include "backend/pool.h"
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

typedef struct {
    Resampler how;
    const Tensor *large, *small;
    const Tensor *compared; /* the values that were pooled, for UNPOOL_MAX */
    Window window;
    Stretch stretch;
    float scale;
} Resampling;

struct Scorer {
    Shape shape;
    int added;
    float *reconstructions; /* [added, sample, channel, y, x] */
    void *work;             /* the back end's own */
};

/* No Finish in these tables has a softmax. */
typedef struct {
    void *(*allocate)(Backend *, size_t bytes); /* zeroed */
    const void *(*share)(Backend *, const void *bytes, size_t count);
    void (*collect)(Backend *);
    void (*close)(Backend *);

    void (*write)(const Slice *, Tensor *, const float *);
    void (*read)(const Slice *, const Tensor *, float *);
    void (*unpack)(const Slice *, const Tensor *, float *block, size_t at); /* `read`, to allocated memory */
    void (*finish)(const Slice *, const Tensor *in, Tensor *out, const Finish *);
    void (*softmax)(const Slice *, Tensor *);
    void (*mix)(const Slice *, Tensor *, Gate, const Term *, int count);
    void (*map)(const Slice *, Map, float parameter, const Tensor *in, Tensor *out);
    void (*resample)(const Slice *, const Resampling *);
    void (*scale)(const Slice *, const Weights *, const Tensor *in, Tensor *out);
    void (*copy_channels)(const Slice *, const Tensor *from, int from_first, Tensor *to, int to_first,
                          int count);
    void (*copy_samples)(const Slice *, const Tensor *from, int first, Tensor *to);
    void (*mean_samples)(const Slice *, const Tensor *in, Tensor *out);
    void (*draw_mask)(const Slice *, Tensor *, float share, const uint64_t *keys);
    void (*largest)(const Slice *, const Tensor *, int *places);
    void (*dot)(const Slice *, const Tensor *, const Tensor *, double *sums);

    void (*feed)(const Slice *, Tensor *, const Album *, const Pick *);
    void (*prepare_scorer)(Backend *, Scorer *);
    void (*score)(const Slice *, const Scorer *, const Album *, const Pick *, Score *);

    void (*prepare_statistics)(Backend *, Statistics *);
    void (*measure)(const Slice *, const Tensor *in, Statistics *);
    void (*recall)(const Slice *, const Norm *, Statistics *);
    void (*track)(const Slice *, const Norm *, const Statistics *, float momentum, float unbias);
    void (*normalise)(const Slice *, const Norm *, const Statistics *, const Tensor *in, Tensor *out,
                      const Finish *);
    void (*norm_adjoint)(const Slice *, const Norm *, const Statistics *, const Tensor *in,
                         const Tensor *error, Tensor *out, float scale);

    const WeightsOperations *(*operations_for)(const WeightsSpec *);
    void (*update_all)(Backend *, Weights *const *, const Update *, int count);
} Operations;

/* On the host, all weights go through each stage of an update together, and every thread takes a portion of
 * each. */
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
    Operations operations;
    BackendFacts facts;
    Workload workload;
    bool on_host;
    bool one_lane;    /* whatever the number of threads */
    int vector_width; /* floats */
    Arena *arena;     /* descriptions */
    Arena *values;    /* numbers on the host, which a dry back end only counts */
    Scratch scratch;
    Pool *pool;
    void *state; /* the back end's own */
};

/* `ref` fills the tables with plain loops, and `cpu` then replaces those that take time. `cuda` takes none.
 */
void ref_install(Backend *backend);
bool cpu_install(Backend *backend, const json_t *settings, Error *error);
bool cuda_install(Backend *backend, int device, const json_t *settings, Error *error);

/* Gives `weights` its parts and gradients. */
void weights_allocate(Backend *backend, Weights *weights, const WeightsSpec *spec, size_t stored, int copies);

/* With no padding, and one copy of each gradient. */
Weights *weights_create_plain(Backend *backend, const WeightsSpec *spec);

Ending ending_of(const Tensor *out, const Finish *finish);

/* A softmax needs whole rows, so it is left out of a Finish and done afterwards. */
Finish before_softmax(Finish finish);
void finish_softmax(const Slice *slice, Tensor *out, const Finish *finish);

static inline float *allocate_floats(Backend *backend, size_t count) {
    return backend->operations.allocate(backend, count * sizeof(float));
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

/* Every route through a kernel is a plain correlation. This is where it finds the weight from channel
 * `from` to channel `to` at `tap`: first + from * from_step + to * to_step + tap * tap_step. */
typedef struct {
    int from_count, to_count;
    ptrdiff_t first, from_step, to_step, tap_step;
} KernelMap;

KernelMap kernel_map(const WeightsSpec *spec, Route route);
