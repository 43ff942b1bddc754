/* Every operation of every kernel set against ref, on seeded random shapes. */
#include "trial.h"

#include "backend/operations.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void compare_with_ref(const Scenario *scenario, int seed) {
    Trial want, got;
    assert_true(run_trial(&want, BACKENDS[0], scenario, seed, 1));
    for (size_t b = 1; b < COUNT_OF(BACKENDS); b++) {
        if (!run_trial(&got, BACKENDS[b], scenario, seed, 1) && seed == 0)
            print_message("not on this processor: %s\n", BACKENDS[b]);
        for (int i = 0; i < got.count; i++) {
            char what[128];
            snprintf(what, sizeof what, "%s, %s, seed %d, record %d", scenario->name, BACKENDS[b], seed, i);
            assert_arrays_close(what, got.records[i], want.records[i], want.sizes[i], 3e-5);
        }
        forget(&got);
    }
    forget(&want);
}

static void every_operation_agrees_with_ref(void **state) {
    (void)state;
    for (const Scenario *scenario = scenarios; scenario->run; scenario++)
        for (int seed = 0; seed < scenario->seeds; seed++)
            compare_with_ref(scenario, seed);
}

/* One bright pixel in the dark: everything beyond its reach is exactly zero, not rounding noise. */
static void winograd_keeps_exact_zeros(void **state) {
    (void)state;
    enum { SIDE = 8, CHANNELS = 16, BRIGHT = 2 * SIDE + 2 };
    Trial trial = {.random = random_stream(1, RANDOM_TEST, 0, 0),
                   .backend = open_backend("", (Workload){1, true, false})};
    trial.slice = (Slice){trial.backend, .samples = 1};
    const WeightsSpec spec = {WEIGHTS_CONVOLUTION,    {CHANNELS, SIDE, SIDE},
                              {CHANNELS, SIDE, SIDE}, 3,
                              .learns = {true},       .padding = 1};
    Weights *weights = random_weights(&trial, &spec);
    Tensor *in = random_tensor(&trial, spec.below, 0), *out = random_tensor(&trial, spec.above, 0);
    float image[CHANNELS * SIDE * SIDE] = {[BRIGHT] = 0.7F}, maps[CHANNELS * SIDE * SIDE],
                                  gradient[CHANNELS * CHANNELS * 9];
    tensor_write(&trial.slice, in, image);
    weights_map(&trial.slice, weights, ROUTE_UP, in, out, (Epilogue){.activation = ACTIVATION_RELU});
    tensor_read(&trial.slice, out, maps);
    for (int i = 0; i < CHANNELS * SIDE * SIDE; i++) {
        if (abs(i / SIDE % SIDE - 2) > 1 || abs(i % SIDE - 2) > 1)
            assert_true(maps[i] == 0);
        maps[i] = i % (SIDE * SIDE) == BRIGHT ? (float)(i + 1) / 7 : 0;
    }
    tensor_write(&trial.slice, out, maps);
    weights_add_gradient(&trial.slice, weights, ROUTE_UP, in, out, 1);
    weights_take_gradient(trial.backend, weights, ROUTE_UP, 1, gradient);
    for (int i = 0; i < CHANNELS * CHANNELS * 9; i++)
        assert_int_equal(gradient[i] != 0, i % (CHANNELS * 9) == 4);
    backend_destroy(trial.backend);
}

/* The slice's size and its zeros choose how a dense layer multiplies. That must not show in a sample's
 * result. */
static void a_dense_result_ignores_the_other_samples(void **state) {
    (void)state;
    enum { BATCH = 64, OUTPUTS = 130 };
    Trial trial = {.random = random_stream(1, RANDOM_TEST, 0, 0),
                   .backend = open_backend("threads=1", (Workload){BATCH, .whole_batches = true})};
    trial.slice = (Slice){trial.backend, .samples = BATCH};
    const WeightsSpec spec = {WEIGHTS_DENSE, {150, 1, 1}, {OUTPUTS, 1, 1}};
    Weights *weights = random_weights(&trial, &spec);
    Tensor *in = random_tensor(&trial, spec.below, 0.2), *out = poisoned_tensor(&trial, spec.above);
    float results[2][BATCH * OUTPUTS];
    for (int i = 0; i < 2; i++, trial.slice.samples = 17) {
        weights_map(&trial.slice, weights, ROUTE_UP, in, out, PLAIN);
        tensor_read(&trial.slice, out, results[i]);
    }
    assert_memory_equal(results[0], results[1], trial.slice.samples * OUTPUTS * sizeof(float));
    backend_destroy(trial.backend);
}

/* Many passes give a dense matrix a transposed copy, which must follow every update. */
static void a_mirror_changes_no_bit(void **state) {
    (void)state;
    enum { BATCH = 25, OUTPUTS = 130 };
    const WeightsSpec spec = {WEIGHTS_DENSE, {5, 3, 3}, {OUTPUTS, 1, 1}, .learns = {true}};
    const Update update = {UPDATE_SGD, BATCH, {1}, {0.1F}, .keep = 1, .clip = INFINITY};
    float results[2][BATCH * OUTPUTS];
    size_t bytes[2];
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        Trial trial = {.random = random_stream(1, RANDOM_TEST, 0, 0),
                       .backend = open_backend("", (Workload){BATCH, .passes = 100 * mirrored})};
        trial.slice = (Slice){trial.backend, .samples = BATCH};
        Weights *weights = random_weights(&trial, &spec);
        Tensor *in = random_tensor(&trial, spec.below, 0.2), *out = poisoned_tensor(&trial, spec.above);
        weights_map(&trial.slice, weights, ROUTE_UP, in, out, PLAIN);
        weights_add_gradient(&trial.slice, weights, ROUTE_UP, in, out, 1);
        weights_update_all(trial.backend, &weights, &update, 1);
        weights_map(&trial.slice, weights, ROUTE_UP, in, out, PLAIN);
        tensor_read(&trial.slice, out, results[mirrored]);
        bytes[mirrored] = backend_bytes(trial.backend);
        backend_destroy(trial.backend);
    }
    assert_true(bytes[1] > bytes[0] || strcmp(TEST_DEVICE, "cpu") != 0);
    assert_memory_equal(results[0], results[1], sizeof results[0]);
}

static void a_missing_operation_is_refused_by_name(void **state) {
    (void)state;
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        const Slice slice = {open_backend("backend=ref", (Workload){1}), .samples = 1};
        if (!slice.backend)
            _exit(0);
        Tensor *tensor = tensor_create(slice.backend, (Shape){1, 1, 1});
        slice.backend->operations.sum_units = NULL;
        tensor_sum_units(&slice, tensor, tensor);
        _exit(0);
    }
    char message[256] = "";
    assert_int_equal(waitpid(child, &status, 0), child);
    close(ends[1]);
    assert_true(read(ends[0], message, sizeof message - 1) > 0);
    close(ends[0]);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) != 0);
    assert_non_null(strstr(message, "lacks the operation 'sum_units'"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_agrees_with_ref),
        cmocka_unit_test(winograd_keeps_exact_zeros),
        cmocka_unit_test(a_dense_result_ignores_the_other_samples),
        cmocka_unit_test(a_mirror_changes_no_bit),
        cmocka_unit_test(a_missing_operation_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
