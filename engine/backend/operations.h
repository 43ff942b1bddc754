/* What a back end implements, and the layout that the two host back ends share. */
#pragma once

#include "backend/backend.h"
#include "backend/pool.h"
#include "base/memory.h"

/* A sample's length is a multiple of this, and dense weights come in panels this wide. */
enum { PANEL = 64 };

/* Channels come last and are padded to whole vectors. Padding always holds zeros. */
struct Tensor {
    Shape shape;
    int pitch;     /* floats from one pixel to the next */
    size_t stride; /* floats from one sample to the next */
    float *values; /* [sample, y, x, pitch] */
    float *cache;  /* the back end's own form of the values, or NULL */
    bool cache_fresh;
};

struct Weights {
    WeightsSpec spec;
    size_t stored; /* floats in a part */
    float *parts[1 + MAX_MOMENTS];
    float *gradients[DIRECTIONS];
};

typedef struct {
    void (*prepare_reuse)(Backend *, Tensor *);
    void (*write)(const Slice *, Tensor *, const float *);
    void (*read)(const Slice *, const Tensor *, float *);
    void (*activate)(const Slice *, Activation, Tensor *, Tensor *slope);
    void (*mix)(const Slice *, Tensor *, Gate, const Term *, int count);
    void (*pool)(const Slice *, int side, const Tensor *large, Tensor *small);
    void (*unpool)(const Slice *, int side, const Tensor *large, const Tensor *error, Tensor *out);
    void (*stretch)(const Slice *, Stretch, float, const Tensor *small, Tensor *large);
    void (*shrink)(const Slice *, Stretch, float, const Tensor *large, Tensor *small);
    void (*shift)(const Slice *, const Weights *, const Tensor *, Tensor *);
    void (*scale)(const Slice *, const Weights *, const Tensor *, Tensor *);
} TensorOperations;

typedef struct {
    Weights *(*create)(Backend *, const WeightsSpec *);
    void (*write)(Backend *, Weights *, int part, const float *);
    void (*read)(Backend *, const Weights *, int part, float *);
    void (*apply)(const Slice *, Weights *, Route, Tensor *in, Tensor *out, bool rectify);
    void (*add_gradient)(const Slice *, Weights *, Route, Tensor *in, const Tensor *error, float);
    void (*take_gradient)(Backend *, Weights *, Route, int samples, float *);
    void (*update)(Backend *, Weights *, const Update *);
} WeightsOperations;

struct Backend {
    TensorOperations tensors;
    WeightsOperations weights[WEIGHTS_CHANNELS + 1]; /* by WeightsKind */
    BackendFacts facts;
    Workload workload;
    int share;        /* samples whose gradients are summed together before any others */
    int vector_width; /* floats */
    Arena *arena;
    Pool *pool;
    void *state; /* the back end's own, and how to release it */
    void (*release)(void *state);
};

/* `ref` fills the tables with plain loops, and `cpu` then replaces the ones that matter for speed. */
void ref_install(Backend *backend);
bool cpu_install(Backend *backend, const json_t *settings, Error *error);

static inline int divide_up(size_t count, size_t unit) {
    return (int)((count + unit - 1) / unit);
}

static inline size_t round_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit * unit;
}

static inline int at_most(int value, int limit) {
    return value < limit ? value : limit;
}

static inline float *pixel_of(const Tensor *tensor, int sample, int y, int x) {
    return tensor->values + sample * tensor->stride + ((size_t)y * tensor->shape.width + x) * tensor->pitch;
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

/* Where a weights-file column of dense weights lies in a sample of `shape`. */
static inline size_t column_place(Shape shape, int pitch, size_t column) {
    const size_t pixels = (size_t)shape.height * shape.width;
    return column % pixels * pitch + column / pixels;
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
