/* What only a GPU does at larger sizes: each tile of its products, cuBLAS, and steps replayed as graphs.
 * `ref` is too slow here, so the CPU, which is tested against it, stands in. */
#include "trial.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    int samples;
    WeightsSpec spec;
} Layer;

#define DENSE(samples, inputs, outputs)      \
    {                                        \
        samples, {                           \
            WEIGHTS_DENSE, {inputs, 1, 1}, { \
                outputs, 1, 1                \
            }                                \
        }                                    \
    }
#define CONVOLUTION(samples, side, inputs, outputs)                             \
    {                                                                           \
        samples, {                                                              \
            WEIGHTS_CONVOLUTION, {inputs, side, side}, {outputs, side, side}, 3 \
        }                                                                       \
    }

static const Layer LAYERS[] = {
    DENSE(32, 784, 1000),        DENSE(31, 30001, 10),       DENSE(130, 1020, 530),
    DENSE(9000, 27, 128),        DENSE(16896, 100, 64),      CONVOLUTION(32, 28, 16, 32),
    CONVOLUTION(30, 28, 48, 48), CONVOLUTION(9, 28, 64, 96), CONVOLUTION(32, 28, 96, 96),
};

/* Two steps of each route and an update. The second has the first one's launches, with another rate. */
static void run_layer(Trial *trial, const char *backend, Layer layer) {
    *trial = (Trial){random_stream(1, RANDOM_TEST, 0, 0), 1,
                     open_backend(backend, (Workload){layer.samples, .whole_batches = true})};
    const Slice *slice = &trial->slice;
    WeightsSpec spec = layer.spec;
    trial->slice = (Slice){trial->backend, .samples = layer.samples};
    spec.learns[ROUTE_UP] = true;
    Weights *weights = random_weights(trial, &spec);
    Tensor *below = random_tensor(trial, spec.below, 0.3), *error = random_tensor(trial, spec.above, 0);
    Tensor *above = poisoned_tensor(trial, spec.above), *back = poisoned_tensor(trial, spec.below);
    backend_collect(trial->backend);
    for (int step = 1; step <= 2; step++) {
        weights_map(slice, weights, ROUTE_UP, below, above,
                    (Finish){.plus = error, .activation = ACTIVATION_RELU});
        weights_add_gradient(slice, weights, ROUTE_UP, below, error, 1);
        weights_map(slice, weights, ROUTE_UP_ADJOINT, above, back, PLAIN);
        weights_update_all(
            trial->backend, &weights,
            &(Update){UPDATE_SGD, layer.samples, {1}, {0.1F / (float)step}, .keep = 1, .clip = INFINITY}, 1);
        backend_collect(trial->backend);
    }
    record_tensor(trial, above, spec.above);
    record_tensor(trial, back, spec.below);
    weights_read(trial->backend, weights, 0, record(trial, weights_count(&spec)));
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
