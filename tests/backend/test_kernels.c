/* Every kernel set against ref, on seeded random shapes. A scenario runs on both, and records what it reads.
 */
#include "base/memory.h"
#include "support/backends.h"
#include "support/numbers.h"

#include <stdlib.h>

enum { MOST_RECORDS = 32 };

typedef struct {
    Random random;
    Backend *backend;
    Slice slice;
    int count;
    float *records[MOST_RECORDS];
    size_t sizes[MOST_RECORDS];
} Trial;

static float *record(Trial *trial, size_t size) {
    assert_true(trial->count < MOST_RECORDS);
    trial->sizes[trial->count] = size;
    return trial->records[trial->count++] = allocate(size, sizeof(float));
}

static void record_tensor(Trial *trial, const Tensor *tensor, Shape shape) {
    tensor_read(&trial->slice, tensor, record(trial, trial->slice.samples * shape_size(shape)));
}

/* Outputs start as these too, so that a kernel that skips an entry is caught. */
static Tensor *random_tensor(Trial *trial, Shape shape, double zero_share) {
    Tensor *tensor = tensor_create(trial->backend, shape, random_below(&trial->random, 2));
    float *values = allocate(trial->slice.samples * shape_size(shape), sizeof(float));
    fill_random(&trial->random, values, trial->slice.samples * shape_size(shape), zero_share);
    tensor_write(&trial->slice, tensor, values);
    free(values);
    return tensor;
}

static Weights *random_weights(Trial *trial, const WeightsSpec *spec) {
    Weights *weights = weights_create(trial->backend, spec);
    float *values = allocate(weights_count(spec), sizeof(float));
    fill_random(&trial->random, values, weights_count(spec), 0);
    weights_write(trial->backend, weights, 0, values);
    free(values);
    return weights;
}

static Shape random_maps(Random *random, int most_channels) {
    const int channels = random_between(random, 1, most_channels), height = random_between(random, 1, 10);
    return (Shape){channels, height, random_between(random, 1, 10)};
}

static WeightsSpec random_spec(Random *random, WeightsKind kind) {
    WeightsSpec spec = {kind, random_maps(random, kind == WEIGHTS_DENSE ? 5 : 20), .learns = {true, true}};
    spec.above = (Shape){random_between(random, 1, 52), spec.below.height, spec.below.width};
    spec.kernel = (int[]){3, 3, 3, 1, 5}[random_below(random, 5)];
    spec.reshaped = random_below(random, 2);
    if (kind == WEIGHTS_DENSE)
        spec.above = (Shape){random_between(random, 1, 280), 1, 1};
    return spec;
}

static void products(Trial *trial, WeightsKind kind) {
    const WeightsSpec spec = random_spec(&trial->random, kind);
    Weights *weights = random_weights(trial, &spec);
    Tensor *below = random_tensor(trial, spec.below, 0.3), *above = random_tensor(trial, spec.above, 0.6);
    for (Route route = 0; route < ROUTE_COUNT; route++) {
        const bool rises = route == ROUTE_UP || route == ROUTE_DOWN_ADJOINT;
        Tensor *out = random_tensor(trial, rises ? spec.above : spec.below, 0);
        weights_apply(&trial->slice, weights, route, rises ? below : above, out,
                      random_below(&trial->random, 2));
        record_tensor(trial, out, rises ? spec.above : spec.below);
    }
    /* A tensor that changes must not be served from its cached transform. */
    tensor_mix(&trial->slice, below, (Gate){0}, &(Term){1, below, random_tensor(trial, spec.below, 0)}, 1);
    weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, above, 0.5F);
    weights_add_gradient(&trial->slice, weights, ROUTE_DOWN, above, below, -2);
    if (kind == WEIGHTS_CONVOLUTION)
        weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, above, 1);
    for (int take = 0; take < 2 * DIRECTIONS; take++) /* the second time, they are zero */
        weights_take_gradient(trial->backend, weights, take % DIRECTIONS, trial->slice.samples,
                              record(trial, weights_count(&spec)));
}

static void dense_products(Trial *trial) {
    products(trial, WEIGHTS_DENSE);
}

static void convolutions(Trial *trial) {
    products(trial, WEIGHTS_CONVOLUTION);
}

static void updates(Trial *trial) {
    Random *random = &trial->random;
    WeightsSpec spec = random_spec(random, random_below(random, 3));
    const bool regularised = random_below(random, 2), channels = spec.kind == WEIGHTS_CHANNELS;
    /* A large epsilon, or Adam would magnify the rounding in gradients near zero. */
    const Update update = {random_below(random, 3),
                           trial->slice.samples,
                           {0.1F, 0.3F},
                           {0.2F, 0.4F},
                           0.9F,
                           0.99F,
                           1.5F,
                           0.1F,
                           0.95F,
                           regularised ? 0.1F : 0,
                           regularised ? 1 : INFINITY};
    const int idle_route = random_below(random, 4);
    if (idle_route < DIRECTIONS)
        spec.learns[idle_route] = false;
    spec.moments = update.kind == UPDATE_SGD                               ? random_below(random, 2)
                   : update.kind == UPDATE_ADAM || idle_route < DIRECTIONS ? 2
                                                                           : 4;
    Weights *weights = random_weights(trial, &spec);
    Tensor *below = random_tensor(trial, channels ? spec.above : spec.below, 0.3),
           *above = random_tensor(trial, spec.above, 0.5);
    for (int step = 0; step < 2; step++) {
        if (spec.learns[ROUTE_UP])
            weights_add_gradient(&trial->slice, weights, ROUTE_UP, below, above, 1);
        if (spec.learns[ROUTE_DOWN] && step == 0)
            weights_add_gradient(&trial->slice, weights, ROUTE_DOWN, channels ? NULL : above, below, 1);
        weights_update(trial->backend, weights, &update);
    }
    for (int part = 0; part <= spec.moments; part++)
        weights_read(trial->backend, weights, part, record(trial, weights_count(&spec)));
    if (!channels)
        weights_apply(&trial->slice, weights, ROUTE_DOWN, above, below, false); /* with the new weights */
    record_tensor(trial, below, channels ? spec.above : spec.below);
}

static void elementwise(Trial *trial) {
    const Shape shape = random_maps(&trial->random, 40);
    Tensor *a = random_tensor(trial, shape, 0.2), *b = random_tensor(trial, shape, 0),
           *out = random_tensor(trial, shape, 0);
    for (Activation activation = 0; activation <= ACTIVATION_SOFTMAX; activation++) {
        Tensor *slope = random_tensor(trial, shape, 0);
        tensor_mix(&trial->slice, out, (Gate){0}, &(Term){activation % 2 ? 2 : 20, a}, 1);
        tensor_activate(&trial->slice, activation, out, slope);
        record_tensor(trial, out, shape);
        tensor_mix(&trial->slice, slope, (Gate){0}, (Term[]){{1, slope}, {1, b}},
                   2); /* tiny slopes need a scale */
        record_tensor(trial, slope, shape);
    }
    tensor_mix(&trial->slice, out, (Gate){a, b}, (Term[]){{2, a, b}, {0, a}, {3, NULL}, {-1, out}}, 4);
    record_tensor(trial, out, shape);
    const Weights *weights = random_weights(trial, &(WeightsSpec){WEIGHTS_CHANNELS, .above = shape});
    weights_shift(&trial->slice, weights, a, out);
    weights_scale(&trial->slice, weights, out, out);
    record_tensor(trial, out, shape);
}

static void resampling(Trial *trial) {
    const Shape small = random_maps(&trial->random, 20);
    const int side = random_between(&trial->random, 2, 8), spare = random_below(&trial->random, side);
    const Shape large = {small.channels, small.height * side + spare, small.width * side};
    Tensor *big = random_tensor(trial, large, 0.6), *big_out = random_tensor(trial, large, 0);
    Tensor *little = random_tensor(trial, small, 0), *little_out = random_tensor(trial, small, 0);
    tensor_pool(&trial->slice, side, big, little_out);
    record_tensor(trial, little_out, small);
    tensor_unpool(&trial->slice, side, big, little, big_out);
    record_tensor(trial, big_out, large);
    for (Stretch stretch = STRETCH_NEAREST; stretch <= STRETCH_BILINEAR; stretch++) {
        tensor_stretch(&trial->slice, stretch, 0.5F, little, big_out);
        record_tensor(trial, big_out, large);
        tensor_shrink(&trial->slice, stretch, 2, big, little_out);
        record_tensor(trial, little_out, small);
    }
}

static bool run_trial(Trial *trial, const char *backend, int seed, void (*scenario)(Trial *)) {
    *trial = (Trial){.random = random_stream(seed, RANDOM_TEST, 0, 0)};
    const bool convolutional =
        scenario == convolutions || scenario == resampling || (scenario != dense_products && seed % 2);
    const int batch = seed == 0 ? 1 : random_between(&trial->random, 1, convolutional ? 4 : 40);
    trial->backend = open_backend(backend, (Workload){batch, convolutional, .whole_batches = true});
    if (!trial->backend)
        return false;
    trial->slice =
        (Slice){trial->backend, .samples = seed % 3 ? batch : random_between(&trial->random, 1, batch)};
    scenario(trial);
    backend_destroy(trial->backend);
    return true;
}

static void forget(Trial *trial) {
    for (int i = 0; i < trial->count; i++)
        free(trial->records[i]);
}

static void compare_with_ref(void (*scenario)(Trial *), int seeds) {
    for (int seed = 0; seed < seeds; seed++) {
        Trial want, got;
        assert_true(run_trial(&want, BACKENDS[0], seed, scenario));
        for (size_t b = 1; b < COUNT_OF(BACKENDS); b++) {
            if (!run_trial(&got, BACKENDS[b], seed, scenario) && seed == 0)
                print_message("not on this processor: %s\n", BACKENDS[b]);
            for (int i = 0; i < got.count; i++) {
                char what[128];
                snprintf(what, sizeof what, "%s, seed %d, record %d", BACKENDS[b], seed, i);
                assert_arrays_close(what, got.records[i], want.records[i], want.sizes[i], 3e-5);
            }
            forget(&got);
        }
        forget(&want);
    }
}

static void dense_products_agree(void **state) {
    (void)state;
    compare_with_ref(dense_products, 20);
}

static void convolutions_agree(void **state) {
    (void)state;
    compare_with_ref(convolutions, 25);
}

static void updates_agree(void **state) {
    (void)state;
    compare_with_ref(updates, 40);
}

static void elementwise_operations_agree(void **state) {
    (void)state;
    compare_with_ref(elementwise, 8);
}

static void resampling_agrees(void **state) {
    (void)state;
    compare_with_ref(resampling, 12);
}

/* One bright pixel in the dark: everything beyond its reach is exactly zero, not rounding noise. */
static void winograd_keeps_exact_zeros(void **state) {
    (void)state;
    enum { SIDE = 8, CHANNELS = 16, BRIGHT = 2 * SIDE + 2 };
    Trial trial = {.random = random_stream(1, RANDOM_TEST, 0, 0),
                   .backend = open_backend("", (Workload){1, true, false})};
    trial.slice = (Slice){trial.backend, .samples = 1};
    const WeightsSpec spec = {
        WEIGHTS_CONVOLUTION, {1, SIDE, SIDE}, {CHANNELS, SIDE, SIDE}, 3, .learns = {true}};
    Weights *weights = random_weights(&trial, &spec);
    Tensor *in = random_tensor(&trial, spec.below, 0), *out = random_tensor(&trial, spec.above, 0);
    float image[SIDE * SIDE] = {[BRIGHT] = 0.7F}, maps[CHANNELS * SIDE * SIDE], gradient[CHANNELS * 9];
    tensor_write(&trial.slice, in, image);
    weights_apply(&trial.slice, weights, ROUTE_UP, in, out, true);
    tensor_read(&trial.slice, out, maps);
    for (int i = 0; i < CHANNELS * SIDE * SIDE; i++) {
        if (abs(i / SIDE % SIDE - 2) > 1 || abs(i % SIDE - 2) > 1)
            assert_true(maps[i] == 0);
        maps[i] = i % (SIDE * SIDE) == BRIGHT ? (float)(i + 1) / 7 : 0;
    }
    tensor_write(&trial.slice, out, maps);
    weights_add_gradient(&trial.slice, weights, ROUTE_UP, in, out, 1);
    weights_take_gradient(trial.backend, weights, ROUTE_UP, 1, gradient);
    for (int i = 0; i < CHANNELS * 9; i++)
        assert_int_equal(gradient[i] != 0, i % 9 == 4);
    backend_destroy(trial.backend);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_products_agree),
        cmocka_unit_test(convolutions_agree),
        cmocka_unit_test(updates_agree),
        cmocka_unit_test(resampling_agrees),
        cmocka_unit_test(elementwise_operations_agree),
        cmocka_unit_test(winograd_keeps_exact_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
