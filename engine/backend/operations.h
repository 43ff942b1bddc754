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

typedef struct WeightsOperations WeightsOperations;

struct Weights {
    const WeightsOperations *operations;
    WeightsSpec spec;
    size_t stored; /* floats in a part */
    float *parts[1 + MAX_MOMENTS];
    float *gradients[DIRECTIONS];
};

/* Each array has a number for every channel, padded as a sample is. */
struct Statistics {
    int channels;
    double count; /* of the values behind each number; 0 if they are the running ones */
    float *mean, *variance;
    Tensor *sums; /* one sample, for handing a gradient over */
};

typedef struct {
    void (*prepare_reuse)(Backend *, Tensor *);
    void (*write)(const Slice *, Tensor *, const float *);
    void (*read)(const Slice *, const Tensor *, float *);
    void (*finish)(const Slice *, const Tensor *in, Tensor *out, const Finish *);
    void (*mix)(const Slice *, Tensor *, Gate, const Term *, int count);
    void (*max_pool)(const Slice *, Window, const Tensor *large, Tensor *small);
    void (*max_unpool)(const Slice *, Window, const Tensor *large, const Tensor *error, Tensor *out);
    void (*mean_pool)(const Slice *, Window, float, const Tensor *large, Tensor *small);
    void (*mean_unpool)(const Slice *, Window, float, const Tensor *small, Tensor *large);
    void (*stretch)(const Slice *, Stretch, float, const Tensor *small, Tensor *large);
    void (*shrink)(const Slice *, Stretch, float, const Tensor *large, Tensor *small);
    void (*scale)(const Slice *, const Weights *, const Tensor *, Tensor *);
} TensorOperations;

struct WeightsOperations {
    Weights *(*create)(Backend *, const WeightsSpec *);
    void (*write)(Backend *, Weights *, int part, const float *);
    void (*read)(Backend *, const Weights *, int part, float *);
    void (*apply)(const Slice *, Weights *, Route, Tensor *in, Tensor *out, const Finish *);
    void (*add_gradient)(const Slice *, Weights *, Route, Tensor *in, const Tensor *error, float);
    void (*take_gradient)(Backend *, Weights *, Route, int samples, float *);
    void (*update)(Backend *, Weights *, const Update *);
};

struct Backend {
    TensorOperations tensors;
    const WeightsOperations *(*operations_for)(const WeightsSpec *);
    BackendFacts facts;
    Workload workload;
    int share;        /* samples whose gradients are summed together before any others */
    int vector_width; /* floats */
    Arena *arena;     /* descriptions */
    Arena *values;    /* numbers, which a dry back end only counts */
    size_t scratch_bytes;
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

static inline int at_least(int value, int limit) {
    return value > limit ? value : limit;
}

static inline float *allocate_floats(Backend *backend, size_t count) {
    return arena_allocate(backend->values, count * sizeof(float));
}

/* Notes that a tensor is about to change. */
static inline Tensor *written(Tensor *tensor) {
    if (tensor)
        tensor->cache_fresh = false;
    return tensor;
}

static inline bool is_plain_finish(const Finish *finish) {
    return !finish->bias && !finish->plus && finish->activation == ACTIVATION_LINEAR && !finish->slope &&
           !finish->gate.positive && !finish->gate.times;
}

static inline size_t pixel_count(const Tensor *tensor) {
    return (size_t)tensor->shape.height * tensor->shape.width;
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

/* The positions from `first` up to `end`, along one axis. */
typedef struct {
    int first, end;
} Span;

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
