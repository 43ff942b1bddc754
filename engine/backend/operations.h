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
    int *
        turns[DIRECTIONS]; /* for factored gradients: how often the slice that starts at a sample has added */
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

/* The signatures of the operations that no public function shares. No Epilogue here has a softmax. */
typedef void *Allocate(Backend *, size_t bytes); /* zeroed */
typedef const void *Share(Backend *, const void *bytes, size_t count);
typedef void Unpack(const Slice *, const Tensor *, float *block, size_t at); /* `read`, to allocated memory */
typedef void FinishTensor(const Slice *, const Tensor *in, Tensor *out, const Epilogue *);
typedef void Softmax(const Slice *, Tensor *);
typedef void Resample(const Slice *, const Resampling *);
typedef void PrepareScorer(Backend *, Scorer *);
typedef void ScoreImages(const Slice *, const Scorer *, const ImageSet *, const Pick *, Score *);
typedef void PrepareStatistics(Backend *, Statistics *);
typedef void Measure(const Slice *, const Tensor *in, Statistics *);
typedef void Track(const Slice *, const Norm *, const Statistics *, float momentum, float unbias);
typedef void Normalise(const Slice *, const Norm *, const Statistics *, const Tensor *in, Tensor *out,
                       const Epilogue *);
typedef const WeightsOperations *OperationsFor(const WeightsSpec *);

/* Each operation's name, and the function or type whose signature it has. A new one needs a row and a plain
 * loop, ref_NAME, that allows for padding. The CPU uses that loop until it has a faster one. A GPU refuses
 * the operation by name until gpu_NAME is in its table. */
#define EACH_OPERATION(ROW)                    \
    ROW(allocate, Allocate)                    \
    ROW(share, Share)                          \
    ROW(collect, backend_collect)              \
    ROW(close, backend_destroy)                \
    ROW(write, tensor_write)                   \
    ROW(read, tensor_read)                     \
    ROW(unpack, Unpack)                        \
    ROW(finish, FinishTensor)                  \
    ROW(softmax, Softmax)                      \
    ROW(mix, tensor_mix)                       \
    ROW(map, tensor_map)                       \
    ROW(resample, Resample)                    \
    ROW(scale, weights_scale)                  \
    ROW(copy_channels, tensor_copy_channels)   \
    ROW(copy_samples, tensor_copy_samples)     \
    ROW(mean_samples, tensor_mean_samples)     \
    ROW(draw_mask, tensor_draw_mask)           \
    ROW(largest, tensor_largest)               \
    ROW(dot, tensor_dot)                       \
    ROW(sum_units, tensor_sum_units)           \
    ROW(spread, tensor_spread)                 \
    ROW(select, tensor_select)                 \
    ROW(mark_largest, tensor_mark_largest)     \
    ROW(draw, tensor_draw)                     \
    ROW(reshape, tensor_reshape)               \
    ROW(feed, tensor_feed)                     \
    ROW(prepare_scorer, PrepareScorer)         \
    ROW(score, ScoreImages)                    \
    ROW(prepare_statistics, PrepareStatistics) \
    ROW(measure, Measure)                      \
    ROW(recall, norm_recall)                   \
    ROW(track, Track)                          \
    ROW(normalise, Normalise)                  \
    ROW(norm_adjoint, norm_adjoint)            \
    ROW(operations_for, OperationsFor)         \
    ROW(update_all, weights_update_all)

#define OPERATION_FIELD(name, like) __typeof__(like) *(name);
typedef struct {
    EACH_OPERATION(OPERATION_FIELD)
} Operations;

/* The back end's function for an operation. If it has none, the program ends with the operation's name. */
#define OPERATION(backend, name) \
    (((backend)->operations.name ? (void)0 : refuse_operation(backend, #name)), (backend)->operations.name)
_Noreturn void refuse_operation(const Backend *backend, const char *name);

/* On the host, all weights go through each stage of an update together, and every thread takes a portion of
 * each. */
typedef enum { STAGE_GATHER, STAGE_STEP, STAGE_REFRESH, STAGES } Stage;

struct WeightsOperations {
    Weights *(*create)(Backend *, const WeightsSpec *);
    void (*write)(Backend *, Weights *, int part, const float *);
    void (*read)(Backend *, const Weights *, int part, float *);
    void (*apply)(const Slice *, Weights *, Route, const Tensor *in, Tensor *out, const Epilogue *);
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

/* `ref` fills the table with plain loops, `cpu` replaces those that take time, and `cuda` replaces them all.
 */
void ref_install(Backend *backend);
bool cpu_install(Backend *backend, const json_t *settings, Error *error);
bool cuda_install(Backend *backend, int device, const json_t *settings, Error *error);

/* Gives `weights` its parts and gradients. */
void weights_allocate(Backend *backend, Weights *weights, const WeightsSpec *spec, size_t stored, int copies);

/* With no padding, and one copy of each gradient. */
Weights *weights_create_plain(Backend *backend, const WeightsSpec *spec);

RawEpilogue raw_epilogue(const Tensor *out, const Epilogue *epilogue);

/* A softmax needs whole rows, so it is left out of an Epilogue and done afterwards. */
Epilogue before_softmax(Epilogue epilogue);
void finish_softmax(const Slice *slice, Tensor *out, const Epilogue *epilogue);

static inline float *allocate_floats(Backend *backend, size_t count) {
    return OPERATION(backend, allocate)(backend, count * sizeof(float));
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

/* The padding of a kernel's input. The way down turns the kernel round, and so pads by the rest. */
static inline int padding_of(const WeightsSpec *spec, bool rises) {
    return rises ? spec->padding : spec->kernel - 1 - spec->padding;
}

/* Every route through a kernel is a plain correlation. This is where it finds the weight from channel
 * `from` to channel `to` at `tap`: first + from * from_step + to * to_step + tap * tap_step. */
typedef struct {
    int from_count, to_count;
    ptrdiff_t first, from_step, to_step, tap_step;
} KernelMap;

KernelMap kernel_map(const WeightsSpec *spec, Route route);
