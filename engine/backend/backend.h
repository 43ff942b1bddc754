/* Whole-tensor operations. Code above this never sees a tensor's memory or knows its layout. */
#pragma once

#include "backend/activations.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/shape.h"

#include <stdint.h>

typedef struct Backend Backend;
typedef struct Tensor Tensor;
typedef struct Weights Weights;
typedef struct Statistics Statistics;

extern const Setting backend_settings[];

/* Up, down, and the gradient: what any rule takes a sample through. */
enum { PLAIN_PASSES = 3 };

typedef struct {
    int batch;            /* the most samples that one update sums over */
    bool convolutional;   /* activities outweigh weights, so that small slices pay */
    bool whole_batches;   /* the caller needs a batch in one slice */
    bool dry;             /* only count memory: no threads start, and tensors and weights have no values */
    size_t weights;       /* in all of the network's products, roughly */
    size_t first_weights; /* those of them that read the image */
    size_t activities;    /* the values that one sample gives all of its nodes, roughly */
    double passes;        /* of a sample through every link between two updates, roughly */
} Workload;

typedef struct {
    int threads, lanes;
    int capacity; /* the samples in a full slice, which is what a tensor holds */
    const char *kernels;
    char blas[64], device[64];
} BackendFacts;

/* The back end owns every tensor and weight created from it. */
Backend *backend_create(const json_t *settings, Workload workload, Error *error);
void backend_destroy(Backend *backend);
const BackendFacts *backend_facts(const Backend *backend);

/* The host's memory taken by everything created so far, working space included. */
size_t backend_bytes(const Backend *backend);

/* Whether this processor can run a choice of `kernels`. */
bool backend_has_kernels(const char *name);

/* A GPU works behind its caller. This starts all that it has been given, and waits for tensor_largest's
 * answers alone. Every other result is there when its own call returns. */
void backend_collect(Backend *backend);

/* A slice is a run of a batch's samples that goes through the whole network together. The cuts do not depend
 * on the number of threads. A lane is a set of tensors for one slice: with several lanes, threads take a
 * slice each, and with one, they divide each operation among them. */
typedef struct {
    Backend *backend;
    int lane;
    int first, samples; /* its place in the batch */
} Slice;

typedef void (*SliceFunction)(void *context, const Slice *slice);
void backend_for_slices(Backend *backend, int samples, int slice_size, SliceFunction function, void *context);

/* Runs the caller's own independent tasks on whichever threads are free. */
typedef void (*TaskFunction)(void *context, int task, int worker);
void backend_for_tasks(Backend *backend, int tasks, TaskFunction function, void *context);

/* Tensors. A view may share `storage`'s memory. */

Tensor *tensor_create(Backend *backend, Shape shape);
Tensor *tensor_view(Backend *backend, Tensor *storage, Shape shape);
size_t tensor_footprint(const Backend *backend, Shape shape);
void tensor_write(const Slice *slice, Tensor *tensor, const float *values); /* [sample, channel, y, x] */
void tensor_read(const Slice *slice, const Tensor *tensor, float *values);

/* scale * (tensor - minus). The difference comes first, so that equal values cancel exactly. Without
 * `tensor` the term is zero. */
typedef struct {
    float scale;
    const Tensor *tensor, *minus;
} Term;

/* An elementwise factor: 1 where `positive` is above zero and 0 elsewhere, or `times`, or neither. */
typedef struct {
    const Tensor *positive, *times;
    bool capped; /* also 0 where `positive` is 6 or more */
} Gate;

/* What a product does to its result while that is in cache: out = f(result + bias + plus) .* gate. `plus` may
 * be `out`. `slope` gets f', unless it is NULL. */
typedef struct {
    const Weights *bias;
    const Tensor *plus;
    Activation activation;
    Tensor *slope;
    Gate gate;
} Epilogue;
#define PLAIN ((Epilogue){.activation = ACTIVATION_LINEAR})

/* The same with no product. `in` may be `out`. */
void tensor_finish(const Slice *slice, const Tensor *in, Tensor *out, Epilogue epilogue);

enum { MAX_TERMS = 8 };

/* out = (the sum of the terms) .* gate. `out` may be any of the inputs. */
void tensor_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count);

/* Window i starts at i * stride - padding and is cut at the edges; the small tensor's shape says how many
 * there are. A side of 0 is the whole map. */
typedef struct {
    int side, stride, padding;
} Window;

/* Max pooling, and its adjoint: each error goes to the first largest place of its window in `large`. */
void tensor_max_pool(const Slice *slice, Window window, const Tensor *large, Tensor *small);
void tensor_max_unpool(const Slice *slice, Window window, const Tensor *large, const Tensor *error,
                       Tensor *out);

/* `scale` times the mean of the pixels that are inside, and its adjoint. */
void tensor_mean_pool(const Slice *slice, Window window, float scale, const Tensor *large, Tensor *small);
void tensor_mean_unpool(const Slice *slice, Window window, float scale, const Tensor *small, Tensor *large);

/* The other channels of `to` stay as they are. */
void tensor_copy_channels(const Slice *slice, const Tensor *from, int from_first, Tensor *to, int to_first,
                          int count);

/* The slice's samples of `to` are those of `from`, starting at `first`. */
void tensor_copy_samples(const Slice *slice, const Tensor *from, int first, Tensor *to);

/* Dropout: each value is 0 with probability `share`, and otherwise 1 / (1 - share). It depends only on
 * keys[sample] and on its own place, in every back end. */
void tensor_draw_mask(const Slice *slice, Tensor *mask, float share, const uint64_t *keys);

/* STEP is in > parameter, POWER is in^parameter, CLIP limits to +-parameter, OFFSET adds it, and AT_LEAST is
 * max(in, parameter). `in` may be `out`. */
typedef enum {
    MAP_ABS,
    MAP_SIGN,
    MAP_STEP,
    MAP_POWER,
    MAP_EXP,
    MAP_LOG,
    MAP_CLIP,
    MAP_OFFSET,
    MAP_SQRT,
    MAP_RECIPROCAL,
    MAP_SOFTPLUS,
    MAP_AT_LEAST,
    MAP_COUNT,
} Map;
void tensor_map(const Slice *slice, Map map, float parameter, const Tensor *in, Tensor *out);

/* One number for each sample: its first largest unit, or -1 if any is not finite; a dot product. `places` is
 * filled by the next backend_collect at the latest. */
void tensor_largest(const Slice *slice, const Tensor *flat, int *places);
void tensor_dot(const Slice *slice, const Tensor *a, const Tensor *b, double *sums);

/* `numbers` has one unit. These give it each sample's sum, and give every unit its sample's number. */
void tensor_sum_units(const Slice *slice, const Tensor *in, Tensor *numbers);
void tensor_spread(const Slice *slice, const Tensor *numbers, Tensor *out);

/* out = condition != 0 ? a : b. `out` may be any of the inputs. */
void tensor_select(const Slice *slice, const Tensor *condition, const Tensor *a, const Tensor *b,
                   Tensor *out);

/* 1 at each sample's first largest unit, in the order [channel, y, x], and 0 elsewhere. `in` may be `out`. */
void tensor_mark_largest(const Slice *slice, const Tensor *in, Tensor *out);

/* Standard normal numbers, or uniform ones from [0, 1). Each depends only on keys[sample], whose bits must be
 * well mixed, and on its own place. */
void tensor_draw(const Slice *slice, Tensor *out, bool normal, const uint64_t *keys);

/* From maps to a flat tensor of the same size, or back, in the order [channel, y, x]. */
void tensor_reshape(const Slice *slice, const Tensor *from, Tensor *to);

/* Every sample of `out` becomes the mean of the slice's. */
void tensor_mean_samples(const Slice *slice, const Tensor *in, Tensor *out);

/* Upsampling, and its adjoint. */
typedef enum { STRETCH_NEAREST, STRETCH_BILINEAR } Stretch;
void tensor_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large);
void tensor_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small);

/* Weights, with their gradients and the optimizer's moments. */

/* Stored as [out, in], [out, in, k, k], [channels] and [channels, 1, k, k]. */
typedef enum { WEIGHTS_DENSE, WEIGHTS_CONVOLUTION, WEIGHTS_CHANNELS, WEIGHTS_DEPTHWISE } WeightsKind;

/* The first two have gradients. Unless weights are `reshaped`, each is the other's adjoint. */
typedef enum { ROUTE_UP, ROUTE_DOWN, ROUTE_UP_ADJOINT, ROUTE_DOWN_ADJOINT, ROUTE_COUNT } Route;
enum { DIRECTIONS = 2, MAX_MOMENTS = 4 };

typedef struct {
    WeightsKind kind;
    Shape below, above; /* WEIGHTS_CHANNELS has one number for each channel of `above` */
    int kernel;
    bool reshaped;           /* downwards, a kernel [out, in, k, k] is read as [in, out, k, k] */
    bool learns[DIRECTIONS]; /* which routes yield gradients */
    int moments;
    int stride;  /* 0 means 1. Only 1 if reshaped. */
    int padding; /* below the kernel's side; above = (below + 2 padding - kernel) / stride + 1 */
    bool reads_image;
    int turns; /* the most gradients that a slice adds along one route between updates; 0 means 1 */
} WeightsSpec;

size_t weights_count(const WeightsSpec *spec);

/* Makes the columns of a tall matrix, each stored whole, orthonormal as Gram and Schmidt would. */
void orthonormalise(double *matrix, int rows, int columns);

Weights *weights_create(Backend *backend, const WeightsSpec *spec);

/* Part 0 is the values and the rest are moments, all ordered as in a weights file. */
void weights_write(Backend *backend, Weights *weights, int part, const float *values);
void weights_read(Backend *backend, const Weights *weights, int part, float *values);

/* out = the linear map along `route` applied to `in`, then finished. Only `epilogue.plus` may be `out`. */
void weights_map(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out,
                 Epilogue epilogue);

/* For WEIGHTS_CHANNELS: out = in .* max(weights, 0). */
void weights_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);

/* Adds scale * d<error, apply(in)>/dW to the route's gradient. `in` is NULL for a shift. Every slice of a
 * batch must do so equally often. */
void weights_add_gradient(const Slice *slice, Weights *weights, Route route, Tensor *in, const Tensor *error,
                          float scale);

/* Hands over and clears a gradient summed over `samples`, for probes and tests. */
void weights_take_gradient(Backend *backend, Weights *weights, Route route, int samples, float *values);

typedef enum { UPDATE_SGD, UPDATE_ADAM, UPDATE_ADAM_SPLIT } UpdateKind;

/* With g = the sum over routes of scale * gradient, clipped, plus l2 * w:
 *   SGD:   m = beta1 m + g;                                   w = keep w - rate[0] m
 *   Adam:  m += (1 - beta1)(g - m);  v += (1 - beta2)(g^2 - v);
 *          w = keep w - rate[0] m / (root_scale sqrt(v) + epsilon)
 * UPDATE_ADAM_SPLIT does the same for each route by itself, with its own moments and rate. */
typedef struct {
    UpdateKind kind;
    int samples;
    float scale[DIRECTIONS], rate[DIRECTIONS];
    float beta1, beta2, root_scale, epsilon;
    float keep, l2, clip;
} Update;

/* Applies and clears the gradients. Not while other slices are at work. */
void weights_update_all(Backend *backend, Weights *const *weights, const Update *updates, int count);

/* Batch normalisation. All four are WEIGHTS_CHANNELS; the running mean and variance do not learn. */
typedef struct {
    Weights *gain, *shift, *mean, *variance;
    float epsilon;
} Norm;

/* The mean and variance in use: measured on a slice that is a whole batch, or recalled from the running ones,
 * which the adjoint then treats as constants. */
Statistics *statistics_create(Backend *backend, int channels);
void norm_measure(const Slice *slice, const Norm *norm, const Tensor *in, Statistics *statistics);
void norm_recall(const Slice *slice, const Norm *norm, Statistics *statistics);

/* Moves the running ones as PyTorch does: towards the unbiased variance, unless there is only one value. */
void norm_track(const Slice *slice, const Norm *norm, const Statistics *statistics, float momentum);

void norm_apply(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                Tensor *out, Epilogue epilogue);

/* `out`, which may be NULL or `error`, gets d<error, norm(in)>/d in. Unless `scale` is 0, that times the
 * other derivatives is added to the gain's and the shift's gradients along ROUTE_UP. */
void norm_adjoint(const Slice *slice, const Norm *norm, const Statistics *statistics, const Tensor *in,
                  const Tensor *error, Tensor *out, float scale);
