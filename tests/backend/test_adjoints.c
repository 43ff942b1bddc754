/* <A x, y> = <x, A^T y> = <w, gradient(x, y)>, for every linear operation and back end. */
#include "trial.h"

#include "base/memory.h"

typedef struct {
    double value, scale;
} Inner;

static Inner inner_of_records(const Trial *trial) {
    const float *a = trial->records[trial->count - 2], *b = trial->records[trial->count - 1];
    const size_t size = trial->sizes[trial->count - 1];
    return (Inner){dot(a, b, size), sqrt(dot(a, a, size) * dot(b, b, size))};
}

static Inner inner(Trial *trial, const Tensor *a, const Tensor *b, Shape shape) {
    record_tensor(trial, a, shape);
    record_tensor(trial, b, shape);
    return inner_of_records(trial);
}

static void assert_same(Inner a, Inner b) {
    if (!(fabs(a.value - b.value) <= 1e-5 * fmax(a.scale, b.scale)))
        fail_msg("%.9g is not %.9g", a.value, b.value);
}

static void products(Trial *trial) {
    const WeightsSpec spec =
        random_spec(trial, (WeightsKind[]){WEIGHTS_DENSE, WEIGHTS_CONVOLUTION, WEIGHTS_CONVOLUTION,
                                           WEIGHTS_DEPTHWISE}[random_below(&trial->random, 4)]);
    Weights *weights = random_weights(trial, &spec);
    for (Route route = 0; (int)route < DIRECTIONS; route++) {
        const Shape from = route == ROUTE_UP ? spec.below : spec.above,
                    to = route == ROUTE_UP ? spec.above : spec.below;
        Tensor *x = random_tensor(trial, from, 0.5), *y = random_tensor(trial, to, 0.5);
        Tensor *mapped = poisoned_tensor(trial, to), *back = poisoned_tensor(trial, from);
        weights_map(&trial->slice, weights, route, x, mapped, PLAIN);
        weights_map(&trial->slice, weights, route + DIRECTIONS, y, back, PLAIN);
        const Inner wanted = inner(trial, mapped, y, to);
        assert_same(inner(trial, x, back, from), wanted);
        weights_add_gradient(&trial->slice, weights, route, x, y, 1);
        weights_take_gradient(trial->backend, weights, route, trial->slice.samples,
                              record(trial, weights_count(&spec)));
        weights_read(trial->backend, weights, 0, record(trial, weights_count(&spec)));
        assert_same(inner_of_records(trial), wanted);
    }
}

/* Max pooling is linear once its choices are made. */
static void resampling(Trial *trial) {
    const Slice *slice = &trial->slice;
    const Pooling p = random_pooling(trial);
    Tensor *x = random_tensor(trial, p.large, 0.3), *y = random_tensor(trial, p.small, 0);
    Tensor *mapped = poisoned_tensor(trial, p.small), *back = poisoned_tensor(trial, p.large);
    tensor_max_pool(slice, p.window, x, mapped);
    tensor_max_unpool(slice, p.window, x, y, back);
    assert_same(inner(trial, x, back, p.large), inner(trial, mapped, y, p.small));
    tensor_mean_pool(slice, p.window, 2, x, mapped);
    tensor_mean_unpool(slice, p.window, 2, y, back);
    assert_same(inner(trial, x, back, p.large), inner(trial, mapped, y, p.small));
    for (Stretch stretch = STRETCH_NEAREST; stretch <= STRETCH_BILINEAR; stretch++) {
        tensor_shrink(slice, stretch, 2, x, mapped);
        tensor_stretch(slice, stretch, 2, y, back);
        assert_same(inner(trial, x, back, p.large), inner(trial, mapped, y, p.small));
    }
}

static void adjoint_identities_hold(void **state) {
    (void)state;
    static const Scenario identities[] = {{"products", products, 4, 16}, {"resampling", resampling, 3, 8}};
    for (size_t i = 0; i < COUNT_OF(identities); i++)
        for (int seed = 0; seed < identities[i].seeds; seed++)
            for (size_t b = 0; b < COUNT_OF(BACKENDS); b++) {
                Trial trial;
                run_trial(&trial, BACKENDS[b], &identities[i], seed, 1);
                forget(&trial);
            }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(adjoint_identities_hold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
