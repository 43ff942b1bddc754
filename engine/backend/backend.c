#include "backend/operations.h"

#include "base/machine.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const Setting backend_settings[] = {
    {"threads", SETTING_INTEGER, "0",
     "The number of threads, which never changes a result. With 0, dbpc uses every core that it may.",
     .high = 256, .role = ROLE_SPEED, .traits = OF_MACHINE, .examples = "1; 2"},
    {"device", SETTING_TEXT, "cpu",
     "Where to compute: `cpu`, `cuda` for the first GPU, or `cuda:N` for GPU number N. It changes only the "
     "rounding, and is no part of a run's id.",
     .role = ROLE_SPEED, .traits = OF_MACHINE, .examples = "cpu"},
    {"precision", SETTING_CHOICE, "float32",
     "With `tf32`, a GPU rounds the inputs of large matrix products to 11 bits, which is faster.",
     .choices = "float32 tf32", .traits = OF_MACHINE, .examples = "float32"},
    {"backend", SETTING_CHOICE, "cpu",
     "`ref` computes with slow, plain loops. The tests compare the fast kernels with it.",
     .choices = "cpu ref"},
    {"kernels", SETTING_CHOICE, "auto",
     "The processor's instruction set. `auto` takes the best one. `wide` runs the code for AVX-512 without "
     "those instructions.",
     .choices = "auto avx512 avx2 portable wide", .traits = OF_MACHINE, .needs = "backend=cpu",
     .examples = "auto; portable"},
    {"convolution", SETTING_CHOICE, "winograd",
     "`winograd` uses Winograd's transform wherever that is cheaper. `direct` always multiplies patches, "
     "with OpenBLAS.",
     .choices = "winograd direct", .needs = "backend=cpu convolving"},
    {0},
};

enum { ON_HOST = -1 };

/* ON_HOST, or the GPU's number. */
static bool read_device(const json_t *settings, int *device, Error *error) {
    const char *name = setting_text(settings, "device");
    int length = 0;
    char digits[4] = "0";
    *device = ON_HOST;
    if (strcmp(name, "cpu") == 0)
        return true;
    if (strcmp(name, "cuda") != 0 && (sscanf(name, "cuda:%3[0-9]%n", digits, &length) != 1 || name[length]))
        return bad_input(error, "device is cpu, cuda or cuda:N, not '%.40s'", name);
    *device = (int)strtol(digits, NULL, 10);
    return setting_is(settings, "backend", "cpu") || bad_input(error, "backend = ref needs device = cpu");
}

#ifndef DBPC_CUDA
bool cuda_install(Backend *backend, int device, const json_t *settings, Error *error) {
    (void)backend, (void)device, (void)settings;
    return bad_input(
        error, "device = cuda, but this dbpc was built without CUDA; configure it with -DDBPC_CUDA=ON, or "
               "give make DEVICE=cuda");
}
#endif

void refuse_operation(const Backend *backend, const char *name) {
    fprintf(stderr, "dbpc: the %s back end lacks the operation '%s', which this run needs; use device=cpu\n",
            backend->facts.kernels, name);
    exit(2);
}

static int thread_count(const json_t *settings) {
    const int asked = (int)setting_integer(settings, "threads");
    if (setting_is(settings, "backend", "ref"))
        return 1;
    return asked > 0 ? asked : machine_cores();
}

/* Sizes that decide how a batch is cut. */
enum {
    CACHED_WEIGHTS = 200000,   /* dense weights that stay in a core's cache */
    LANE_ACTIVITIES = 1000000, /* of one sample, above which lanes take too much memory */
    SLICE_ACTIVITIES = 6000000,
    WEIGHTS_FOR_EACH_ACTIVITY = 6, /* above which reading the weights again for each slice costs too much */
    MOST_SLICES = 16,
    GPU_SLICE_ACTIVITIES = 1 << 28,
    GPU_MEASURED_SAMPLES = 256,
    GPU_MEASURED_ACTIVITIES = 1 << 25,
};

/* Small maps go a few samples at a time, each lane staying in its core's cache. That takes a copy of the
 * gradients for each slice, so other convolutional networks have one lane. */
static bool needs_one_lane(Workload w) {
    const bool suits_lanes = w.batch >= MOST_SLICES && w.batch <= 4 * MOST_SLICES &&
                             w.activities <= LANE_ACTIVITIES &&
                             w.weights <= WEIGHTS_FOR_EACH_ACTIVITY * w.activities;
    return w.whole_batches || (w.convolutional && !suits_lanes);
}

/* Dense layers want many samples for each reading of their weights. But threads divide small layers badly, so
 * a network that is small beyond its first layer has a slice for a second thread. */
static int dense_slice_capacity(Workload w) {
    if (w.batch <= 32)
        return 32;
    const int most = w.weights <= CACHED_WEIGHTS ? 32 : w.batch < 512 ? 64 : 128;
    const int fewest_slices = w.weights - w.first_weights <= CACHED_WEIGHTS ? 2 : 1;
    return divide_up(w.batch, at_least(divide_up(w.batch, most), fewest_slices));
}

static int slice_capacity(Workload w) {
    if (w.whole_batches)
        return at_least(w.batch, w.convolutional ? 1 : 32);
    if (!w.convolutional)
        return dense_slice_capacity(w);
    if (!needs_one_lane(w))
        return divide_up(w.batch, MOST_SLICES);
    int samples = at_most(at_least(w.batch, 8), 32);
    while (samples > 1 && samples * w.activities > SLICE_ACTIVITIES)
        samples /= 2;
    return samples;
}

static int halved_to_fit(int samples, size_t activities, size_t limit) {
    while (samples > 1 && samples * activities > limit)
        samples = divide_up(samples, 2);
    return samples;
}

/* A whole batch if it fits, and for measuring, more of a small network. */
static int gpu_slice_capacity(Workload w) {
    return w.whole_batches
               ? slice_capacity(w)
               : at_least(halved_to_fit(w.batch, w.activities, GPU_SLICE_ACTIVITIES),
                          halved_to_fit(GPU_MEASURED_SAMPLES, w.activities, GPU_MEASURED_ACTIVITIES));
}

/* Planning needs no GPU, so that it can be done on a cluster's login node. */
static bool install(Backend *backend, int device, const json_t *settings, Error *error) {
    ref_install(backend);
    if (device != ON_HOST)
        return backend->workload.dry || cuda_install(backend, device, settings, error);
    if (!backend->workload.dry && setting_is(settings, "precision", "tf32"))
        return bad_input(error, "precision = tf32 needs device = cuda");
    return setting_is(settings, "backend", "ref") || cpu_install(backend, settings, error);
}

Backend *backend_create(const json_t *settings, Workload workload, Error *error) {
    int device;
    if (!read_device(settings, &device, error))
        return NULL;
    Backend *backend = allocate(1, sizeof *backend);
    backend->workload = workload;
    backend->on_host = device == ON_HOST;
    backend->one_lane = !backend->on_host || needs_one_lane(workload);
    const int threads = backend->on_host ? thread_count(settings) : 1;
    backend->facts =
        (BackendFacts){threads, backend->one_lane ? 1 : threads,
                       (backend->on_host ? slice_capacity : gpu_slice_capacity)(workload), .device = "cpu"};
    backend->arena = arena_create();
    backend->values = workload.dry ? arena_create_dry() : arena_create();
    reserve_scratch(backend, PANEL);
    if (install(backend, device, settings, error))
        backend->pool = pool_create(backend->arena, workload.dry ? 1 : backend->facts.threads, error);
    if (backend->pool)
        return backend;
    backend_destroy(backend);
    return NULL;
}

void backend_destroy(Backend *backend) {
    if (!backend)
        return;
    OPERATION(backend, close)(backend);
    pool_destroy(backend->pool);
    arena_destroy(backend->scratch.arena);
    arena_destroy(backend->arena);
    arena_destroy(backend->values);
    free(backend);
}

const BackendFacts *backend_facts(const Backend *backend) {
    return &backend->facts;
}

size_t backend_bytes(const Backend *backend) {
    return arena_bytes(backend->arena) + (backend->on_host ? arena_bytes(backend->values) : 0) +
           backend->facts.threads * backend->scratch.floats * sizeof(float);
}

void backend_collect(Backend *backend) {
    OPERATION(backend, collect)(backend);
}

typedef struct {
    Backend *backend;
    int samples, slice_size;
    SliceFunction function;
    void *context;
    int skipped; /* slices before the first task */
} Slicing;

static void run_slice(void *context, int task, int worker) {
    const Slicing *job = context;
    const int first = (job->skipped + task) * job->slice_size;
    job->function(job->context,
                  &(Slice){job->backend, worker, first, at_most(job->slice_size, job->samples - first)});
}

void backend_for_slices(Backend *backend, int samples, int slice_size, SliceFunction function,
                        void *context) {
    assert(slice_size <= backend->facts.capacity);
    const int slices = divide_up(samples, slice_size), threads = backend->facts.threads;
    /* Slices that would leave threads idle take turns, if each has enough work for them all. */
    const bool large = !backend->workload.convolutional && backend->workload.weights > CACHED_WEIGHTS;
    const bool in_turn = backend->one_lane || (large && slices % threads != 0 && slices < 4 * threads);
    for (int first = 0; first < slices; first += in_turn ? 1 : slices)
        pool_run(backend->pool, in_turn ? 1 : slices, run_slice,
                 &(Slicing){backend, samples, slice_size, function, context, first});
}

void backend_for_tasks(Backend *backend, int tasks, TaskFunction function, void *context) {
    pool_run(backend->pool, tasks, function, context);
}
