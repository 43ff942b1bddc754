#include "backend/yardsticks.h"

#include "backend/cpu/cpu.h"
#include "base/clock.h"

#include <cblas.h>
#include <math.h>

enum { BATCH = 32, INPUTS = 784, OUTPUTS = 1000, BURN_ROUNDS = 1 << 21, TRIES = 40 };

typedef struct {
    Backend *backend;
    Weights *weights;
    Tensor *in, *out;
    float *plain_weights;
    _Atomic double burnt;
} Contest;

static void burn(void *context, int task, int worker) {
    (void)task, (void)worker;
    Contest *contest = context;
    contest->burnt = cpu_of(contest->backend)->kernels->burn(BURN_ROUNDS);
}

/* Inside a job of several tasks, a product stays on its own thread. */
static void own_product(void *context, int task, int worker) {
    const Contest *contest = context;
    if (task == 0)
        weights_apply(&(Slice){contest->backend, worker, 0, BATCH}, contest->weights, ROUTE_UP, contest->in,
                      contest->out, false);
}

static void blas_product(void *context, int task, int worker) {
    (void)task, (void)worker;
    const Contest *contest = context;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, BATCH, OUTPUTS, INPUTS, 1, contest->in->values,
                (int)contest->in->stride, contest->plain_weights, INPUTS, 0, contest->out->values,
                (int)contest->out->stride);
}

static double least_seconds(Contest *contest, int tasks, TaskFunction function) {
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        const double began = clock_seconds();
        pool_run(contest->backend->pool, tasks, function, contest);
        least = fmin(least, clock_seconds() - began);
    }
    return least;
}

bool yardsticks_measure(const json_t *settings, Yardsticks *yardsticks, Error *error) {
    if (setting_is(settings, "backend", "ref"))
        return bad_input(error, "backend = ref is an oracle, and is not timed");
    Backend *backend = backend_create(settings, (Workload){.batch = BATCH}, error);
    if (!backend)
        return false;
    const WeightsSpec spec = {WEIGHTS_DENSE, {INPUTS, 1, 1}, {OUTPUTS, 1, 1}};
    Contest contest = {backend, weights_create(backend, &spec), tensor_create(backend, spec.below, false),
                       tensor_create(backend, spec.above, false),
                       arena_allocate(backend->arena, weights_count(&spec) * sizeof(float))};
    const int threads = backend->facts.threads;
    const double product = (double)BATCH * INPUTS * OUTPUTS, burning = least_seconds(&contest, threads, burn);
    *yardsticks = (Yardsticks){backend->facts.kernels, threads, threads * contest.burnt / burning,
                               product / least_seconds(&contest, 2, own_product),
                               product / least_seconds(&contest, 1, blas_product)};
    backend_destroy(backend);
    return true;
}
