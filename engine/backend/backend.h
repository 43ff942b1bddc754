/* Whole-tensor operations. Code above this never sees a tensor's memory or knows its layout. */
#pragma once

#include "base/error.h"
#include "base/settings.h"
#include "base/shape.h"

typedef struct Backend Backend;
typedef struct Tensor Tensor;
typedef struct Weights Weights;

extern const Setting backend_settings[];

typedef struct {
    int batch;          /* the most samples that one update sums over */
    bool convolutional; /* activities outweigh weights, so that small slices pay */
    bool whole_batches; /* the caller updates weights in the middle of a step */
} Workload;

typedef struct {
    int lanes;       /* slices that can be at work at once, each with tensors of its own */
    int capacity;    /* samples that a tensor holds */
    int train_slice; /* samples in a slice whose gradients are wanted */
    const char *kernels;
    char blas[64];
} BackendFacts;

/* The back end owns every tensor and weight created from it. */
Backend *backend_create(const json_t *settings, Workload workload, Error *error);
void backend_destroy(Backend *backend);
const BackendFacts *backend_facts(const Backend *backend);

/* Lanes, capacity and slice as backend_create would choose them. */
BackendFacts backend_plan(const json_t *settings, Workload workload);

/* Samples are independent until their gradients are summed, so a batch is cut into slices that each go
 * through the whole network while in cache. The cuts do not depend on the number of threads. */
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

/* Tensors. One that is `reused` feeds several products between writes. A view shares `storage`'s memory. */

Tensor *tensor_create(Backend *backend, Shape shape, bool reused);
Tensor *tensor_view(Backend *backend, Tensor *storage, Shape shape);
size_t tensor_footprint(const Backend *backend, Shape shape);
void tensor_write(const Slice *slice, Tensor *tensor, const float *values); /* [sample, channel, y, x] */
void tensor_read(const Slice *slice, const Tensor *tensor, float *values);

#define ACTIVATION_NAMES "relu leaky gelu tanh sigmoid hardtanh linear relu_pass softmax"
typedef enum {
    ACTIVATION_RELU,
    ACTIVATION_LEAKY,
    ACTIVATION_GELU,
    ACTIVATION_TANH,
    ACTIVATION_SIGMOID,
    ACTIVATION_HARDTANH,
    ACTIVATION_LINEAR,
    ACTIVATION_RELU_PASS,
    ACTIVATION_SOFTMAX,
} Activation;

/* In place. `slope` gets f', unless it is NULL. */
void tensor_activate(const Slice *slice, Activation activation, Tensor *tensor, Tensor *slope);

/* scale * (tensor - minus). The difference comes first, so that equal values cancel exactly. Without
 * `tensor` the term is zero. */
typedef struct {
    float scale;
    const Tensor *tensor, *minus;
} Term;

/* An elementwise factor: 1 where `positive` is above zero and 0 elsewhere, or `times`, or neither. */
typedef struct {
    const Tensor *positive, *times;
} Gate;

enum { MAX_TERMS = 8 };

/* out = (the sum of the terms) .* gate. `out` may be any of the inputs. */
void tensor_mix(const Slice *slice, Tensor *out, Gate gate, const Term *terms, int count);

/* Max pooling, and its adjoint: each error goes to the first largest place of its window in `large`.
 * Rows and columns that fill no whole window are left out. */
void tensor_pool(const Slice *slice, int side, const Tensor *large, Tensor *small);
void tensor_unpool(const Slice *slice, int side, const Tensor *large, const Tensor *error, Tensor *out);

/* Upsampling, and its adjoint. */
typedef enum { STRETCH_NEAREST, STRETCH_BILINEAR } Stretch;
void tensor_stretch(const Slice *slice, Stretch stretch, float scale, const Tensor *small, Tensor *large);
void tensor_shrink(const Slice *slice, Stretch stretch, float scale, const Tensor *large, Tensor *small);

/* Weights, with their gradients and the optimizer's moments. */

typedef enum { WEIGHTS_DENSE, WEIGHTS_CONVOLUTION, WEIGHTS_CHANNELS } WeightsKind;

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
} WeightsSpec;

size_t weights_count(const WeightsSpec *spec);
Weights *weights_create(Backend *backend, const WeightsSpec *spec);

/* Part 0 is the values and the rest are moments, all ordered as in a weights file. */
void weights_write(Backend *backend, Weights *weights, int part, const float *values);
void weights_read(Backend *backend, const Weights *weights, int part, float *values);

/* out = the linear map along `route` applied to `in`, then ReLU if `rectify`. */
void weights_apply(const Slice *slice, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify);

/* For WEIGHTS_CHANNELS: out = in + weights, and out = in .* max(weights, 0). */
void weights_shift(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);
void weights_scale(const Slice *slice, const Weights *weights, const Tensor *in, Tensor *out);

/* Adds scale * d<error, apply(in)>/dW to the route's gradient. `in` is NULL for a shift. Dense weights take
 * one call for each route and slice between updates. */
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
void weights_update(Backend *backend, Weights *weights, const Update *update);
