/* What only a GPU does at larger sizes: each tile of its products, cuBLAS, and steps replayed as graphs.
 * `ref` is too slow here, so the CPU, which is tested against it, stands in. */
#include "trial.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    int slices, samples;
    WeightsSpec spec;
} Layer;

static const Layer LAYERS[] = {
    {2, 32, {WEIGHTS_DENSE, {784, 1, 1}, {1000, 1, 1}}},
    {1, 31, {WEIGHTS_DENSE, {30001, 1, 1}, {10, 1, 1}}},
    {2, 130, {WEIGHTS_DENSE, {1020, 1, 1}, {530, 1, 1}}},
    {1, 9000, {WEIGHTS_DENSE, {27, 1, 1}, {128, 1, 1}}},
    {1, 16896, {WEIGHTS_DENSE, {100, 1, 1}, {64, 1, 1}}},
    {2, 32, {WEIGHTS_CONVOLUTION, {16, 28, 28}, {32, 28, 28}, 3, .padding = 1}},
    {1, 30, {WEIGHTS_CONVOLUTION, {48, 28, 28}, {48, 28, 28}, 3, .padding = 1}},
    {1, 9, {WEIGHTS_CONVOLUTION, {64, 28, 28}, {96, 28, 28}, 3, .padding = 1}},
    {1, 32, {WEIGHTS_CONVOLUTION, {96, 28, 28}, {96, 28, 28}, 3, .padding = 1}},
};

typedef struct {
    Weights *weights;
    Tensor *below, *error, *above, *back;
} Step;

static void learn(void *context, const Slice *slice) {
    const Step *s = context;
    weights_map(slice, s->weights, ROUTE_UP, s->below, s->above,
                (Epilogue){.plus = s->error, .activation = ACTIVATION_RELU});
    weights_add_gradient(slice, s->weights, ROUTE_UP, s->below, s->error, 1);
    weights_map(slice, s->weights, ROUTE_UP_ADJOINT, s->above, s->back, PLAIN);
}

/* The second step has the first one's launches, with another rate. */
static void run_layer(Trial *trial, const char *backend, Layer layer) {
    const int batch = layer.samples * layer.slices;
    *trial = (Trial){random_stream(1, RANDOM_TEST, 0, 0), 1,
                     open_backend(backend, (Workload){batch, .whole_batches = true})};
    trial->slice = (Slice){trial->backend, .samples = layer.samples};
    WeightsSpec spec = layer.spec;
    spec.learns[ROUTE_UP] = true;
    Step s = {random_weights(trial, &spec)};
    s.below = random_tensor(trial, spec.below, 0.3);
    s.error = random_tensor(trial, spec.above, 0);
    s.above = poisoned_tensor(trial, spec.above);
    s.back = poisoned_tensor(trial, spec.below);
    backend_collect(trial->backend);
    for (int step = 1; step <= 2; step++) {
        const Update update = {UPDATE_SGD, batch, {1}, {0.1F / (float)step}, .keep = 1, .clip = INFINITY};
        backend_for_slices(trial->backend, batch, layer.samples, learn, &s);
        weights_update_all(trial->backend, &s.weights, &update, 1);
        backend_collect(trial->backend);
    }
    record_tensor(trial, s.above, spec.above);
    record_tensor(trial, s.back, spec.below);
    weights_read(trial->backend, s.weights, 0, record(trial, weights_count(&spec)));
    backend_destroy(trial->backend);
}

static void large_layers_agree_with_the_cpu(void **state) {
    (void)state;
    if (strcmp(TEST_DEVICE, "cpu") == 0)
        skip();
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++) {
        Trial want, got;
        run_layer(&want, "device=cpu", LAYERS[i]);
        run_layer(&got, "device=cuda", LAYERS[i]);
        for (int r = 0; r < want.count; r++) {
            char what[64];
            snprintf(what, sizeof what, "layer %zu, record %d", i, r);
            assert_arrays_close(what, got.records[r], want.records[r], want.sizes[r], 3e-5);
        }
        forget(&want);
        forget(&got);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_layers_agree_with_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
