#include "backend/operations.h"

#include "base/machine.h"

#include <assert.h>
#include <stdlib.h>

const Setting backend_settings[] = {
    {"threads", SETTING_INTEGER, "0", "0 for the cores that this process may use; never changes a result",
     .high = 256, .role = ROLE_SPEED},
    {"backend", SETTING_CHOICE, "cpu", "ref is plain loops: the slow oracle", .choices = "cpu ref",
     .role = ROLE_ADDITION},
    {"kernels", SETTING_CHOICE, "auto", "the instruction set; wide is avx512's code without its instructions",
     .choices = "auto avx512 avx2 portable wide", .role = ROLE_ADDITION},
    {"convolution", SETTING_CHOICE, "winograd", "how 3x3 kernels are applied; other sizes are always direct",
     .choices = "winograd direct", .role = ROLE_ADDITION},
    {0},
};

enum { MOST_SLICES = 32, DENSE_SLICE_LOW = 32, DENSE_SLICE_HIGH = 128 };

static int thread_count(const json_t *settings) {
    const int asked = (int)setting_integer(settings, "threads");
    if (setting_is(settings, "backend", "ref"))
        return 1;
    return asked > 0 ? asked : machine_cores();
}

/* Feature maps want few samples at a time, to stay in cache. Dense layers want many, to read each weight
 * once, and share out their units among the threads instead. */
static int share_size(Workload workload) {
    if (workload.convolutional)
        return divide_up(workload.batch, MOST_SLICES);
    return at_most(at_least(workload.batch, DENSE_SLICE_LOW), DENSE_SLICE_HIGH);
}

BackendFacts backend_plan(const json_t *settings, Workload workload) {
    const int share = share_size(workload);
    const int capacity = workload.whole_batches ? (int)round_up(workload.batch, share) : share;
    const int threads = thread_count(settings);
    return (BackendFacts){.lanes = workload.whole_batches ? 1 : threads,
                          .threads = threads,
                          .capacity = capacity,
                          .train_slice = capacity};
}

Backend *backend_create(const json_t *settings, Workload workload, Error *error) {
    Backend *backend = allocate(1, sizeof *backend);
    backend->workload = workload;
    backend->facts = backend_plan(settings, workload);
    backend->share = share_size(workload);
    backend->arena = arena_create();
    backend->values = workload.dry ? arena_create_dry() : arena_create();
    ref_install(backend);
    if (setting_is(settings, "backend", "ref") || cpu_install(backend, settings, error))
        backend->pool = pool_create(workload.dry ? 1 : backend->facts.threads, error);
    if (backend->pool)
        return backend;
    backend_destroy(backend);
    return NULL;
}

void backend_destroy(Backend *backend) {
    if (!backend)
        return;
    pool_destroy(backend->pool);
    if (backend->release)
        backend->release(backend->state);
    arena_destroy(backend->arena);
    arena_destroy(backend->values);
    free(backend);
}

const BackendFacts *backend_facts(const Backend *backend) {
    return &backend->facts;
}

size_t backend_bytes(const Backend *backend) {
    return arena_bytes(backend->arena) + arena_bytes(backend->values) + backend->scratch_bytes;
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
    Slicing job = {backend, samples, slice_size, function, context};
    const int slices = divide_up(samples, slice_size);
    if (backend->workload.whole_batches)
        for (int i = 0; i < slices; i++)
            pool_run(backend->pool, 1, run_slice,
                     &(Slicing){backend, samples, slice_size, function, context, i});
    else
        pool_run(backend->pool, slices, run_slice, &job);
}

void backend_for_tasks(Backend *backend, int tasks, TaskFunction function, void *context) {
    pool_run(backend->pool, tasks, function, context);
}
