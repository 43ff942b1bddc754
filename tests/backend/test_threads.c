/* No thread count changes a bit. CI also runs this under ThreadSanitizer. */
#include "trial.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static const char *const METHODS[] = {"convolution=winograd", "convolution=direct"};
static const int THREADS[] = {1, 2, 16};

static void with_each_thread_count(const char *method, void (*run)(Trial *, const char *, const void *, int),
                                   const void *subject, int seed) {
    Trial trials[COUNT_OF(THREADS)];
    for (size_t t = 0; t < COUNT_OF(THREADS); t++) {
        char backend[64];
        snprintf(backend, sizeof backend, "%s; threads=%d", method, THREADS[t]);
        run(&trials[t], backend, subject, seed);
        assert_true(trials[t].count > 0);
        for (int i = 0; i < trials[t].count; i++)
            if (memcmp(trials[t].records[i], trials[0].records[i], trials[0].sizes[i] * sizeof(float)) != 0)
                fail_msg("%s, seed %d: record %d differs", backend, seed, i);
    }
    for (size_t t = 0; t < COUNT_OF(THREADS); t++)
        forget(&trials[t]);
}

static void run_scenario(Trial *trial, const char *backend, const void *scenario, int seed) {
    run_trial(trial, backend, scenario, seed, 3);
}

static void threads_divide_each_operation(void **state) {
    (void)state;
    for (const Scenario *scenario = scenarios; scenario->run; scenario++)
        for (int seed = 1; seed <= scenario->seeds / 4; seed++)
            with_each_thread_count(METHODS[seed % 4 == 3], run_scenario, scenario, seed);
}

enum { MOST_LANES = 16 };

typedef struct {
    WeightsSpec spec;
    Weights *weights;
    float *images;
    Tensor *below[MOST_LANES], *above[MOST_LANES];
} Layer;

static void learn_from_slice(void *context, const Slice *slice) {
    const Layer *layer = context;
    Tensor *below = layer->below[slice->lane], *above = layer->above[slice->lane];
    tensor_write(slice, below, layer->images + slice->first * shape_size(layer->spec.below));
    weights_map(slice, layer->weights, ROUTE_UP, below, above, (Epilogue){.activation = ACTIVATION_RELU});
    weights_add_gradient(slice, layer->weights, ROUTE_UP, below, above, 1);
    weights_map(slice, layer->weights, ROUTE_DOWN, above, below, PLAIN);
    weights_add_gradient(slice, layer->weights, ROUTE_DOWN, above, below, 0.01F);
}

static void train_layer(Trial *trial, const char *backend, const void *subject, int seed) {
    const Workload *workload = subject;
    *trial = (Trial){random_stream(seed, RANDOM_TEST, 0, 0), 1, open_backend(backend, *workload)};
    const BackendFacts *facts = backend_facts(trial->backend);
    Layer layer = {random_spec(trial, workload->convolutional ? WEIGHTS_CONVOLUTION : WEIGHTS_DENSE)};
    layer.weights = random_weights(trial, &layer.spec);
    layer.images = record(trial, workload->batch * shape_size(layer.spec.below));
    fill_random(&trial->random, layer.images, trial->sizes[0], 0);
    for (int lane = 0; lane < facts->lanes; lane++) {
        layer.below[lane] = tensor_create(trial->backend, layer.spec.below);
        layer.above[lane] = tensor_create(trial->backend, layer.spec.above);
    }
    for (int samples = workload->batch; samples > 0; samples -= workload->batch - 3) {
        backend_for_slices(trial->backend, samples, facts->capacity, learn_from_slice, &layer);
        weights_update_all(trial->backend, &layer.weights,
                           &(Update){UPDATE_SGD, samples, {1, 1}, {1e-4F}, .keep = 1, .clip = INFINITY}, 1);
    }
    weights_read(trial->backend, layer.weights, 0, record(trial, weights_count(&layer.spec)));
    backend_destroy(trial->backend);
}

/* The sizes are what the back end is told, so that it cuts batches in each of its ways. */
static void threads_take_slices(void **state) {
    (void)state;
    static const Workload workloads[] = {
        {37, true, .weights = 1000, .activities = 1000},
        {70, true, .weights = 9000000, .activities = 300000},
        {100, false, .weights = 1000, .activities = 100},
        {300, false, .weights = 9000000, .activities = 1000},
    };
    for (int seed = 0; seed < 3 * (int)COUNT_OF(workloads); seed++)
        with_each_thread_count(METHODS[seed >= (int)COUNT_OF(workloads)], train_layer,
                               &workloads[seed % COUNT_OF(workloads)], seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_divide_each_operation),
        cmocka_unit_test(threads_take_slices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
