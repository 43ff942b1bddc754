/* Every operation's examples, on every back end: the adjoint identity <A x, y> = <x, A^T y> = <w, wgrad(x,
 * y)>, finite differences where a link is not linear, and agreement with `ref`. */
#include "base/memory.h"
#include "net/connection.h"
#include "support/backends.h"
#include "support/numbers.h"

#include <stdlib.h>

enum { SAMPLES = 3, ROOM = 32768, MOST_RESULTS = 200000 };

typedef struct {
    Network network;
    Owner owner;
    Slice slice;
    Pass pass;
    uint64_t keys[SAMPLES];
    Connection **connections;
    Random random;
    float results[MOST_RESULTS]; /* everything computed, in order, each array scaled to its largest */
    size_t result_count;
} Bench;

typedef struct {
    Tensor *tensor, *result;
    float values[ROOM];
    size_t count;
} Side;

static void note(Bench *bench, const float *values, size_t count) {
    float largest = 1e-3F;
    assert_true(bench->result_count + count <= MOST_RESULTS);
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, fabsf(values[i]));
    for (size_t i = 0; i < count; i++)
        bench->results[bench->result_count++] = values[i] / largest;
}

static Side *side_create(Bench *bench, int l) {
    Side *side = owned(&bench->owner, 1, sizeof *side);
    const Shape shape = bench->network.architecture.shapes[l];
    side->tensor = tensor_create(bench->slice.backend, shape);
    side->result = tensor_create(bench->slice.backend, shape);
    side->count = SAMPLES * shape_size(shape);
    assert_true(side->count <= ROOM);
    fill_random(&bench->random, side->values, side->count, 0);
    tensor_write(&bench->slice, side->tensor, side->values);
    return side;
}

static double with_result(Bench *bench, const Side *side, float *result) {
    tensor_read(&bench->slice, side->result, result);
    return dot(side->values, result, side->count);
}

/* <y, map(x)>, along the way up or down. */
static double product(Bench *bench, int l, Route route, const Side *x, const Side *y, float *result) {
    (route == ROUTE_UP ? connection_up : connection_down)(bench->connections[l], x->tensor, y->result, PLAIN);
    return with_result(bench, y, result);
}

/* The derivative of that product by `values`, in the direction of `gradient`, is the gradient's length. The
 * values are a parameter's, or else x's. */
static void check_slope(Bench *bench, int l, Route route, const Side *x, const Side *y, const Parameter *p,
                        const float *values, const float *gradient, size_t count) {
    static float moved[ROOM], result[ROOM];
    const double length = sqrt(dot(gradient, gradient, count)), step = 2e-3;
    double rise = 0;
    assert_true(length > 1e-2);
    for (int i = 0; i < 3; i++) {
        const int side = (int[]){1, -1, 0}[i];
        for (size_t k = 0; k < count; k++)
            moved[k] = (float)(values[k] + side * step * gradient[k] / length);
        if (p)
            weights_write(bench->slice.backend, p->weights, 0, moved);
        else
            tensor_write(&bench->slice, x->tensor, moved);
        rise += side * product(bench, l, route, x, y, result);
    }
    assert_close(rise / (2 * step), length, 0.03 * length);
}

static void check_route(Bench *bench, int l, Route route, const Side *x, const Side *y, bool by_differences) {
    static float result[ROOM], values[ROOM];
    const Architecture *architecture = &bench->network.architecture;
    const Link *link = &architecture->links[l];
    const Connection *connection = bench->connections[l];
    const double forth = product(bench, l, route, x, y, result);
    note(bench, result, y->count);
    if (route == ROUTE_UP) {
        connection_back(connection, x->tensor, y->tensor, 1, x->result, PLAIN);
    } else {
        connection_down_adjoint(connection, y->tensor, x->result, PLAIN);
        connection_down_gradient(connection, x->tensor, y->tensor, 1);
    }
    const double back = with_result(bench, x, result), tolerance = 1e-3 + 1e-4 * fabs(forth);
    note(bench, result, x->count);
    const bool linear = !link->obstacle && (route == ROUTE_DOWN || !bench->network.wiring.biased);
    if (linear)
        assert_close(back, forth, tolerance);
    if (by_differences)
        check_slope(bench, l, route, x, y, NULL, x->values, result, x->count);

    bool chain = true;
    for (int i = link->below + 1; i <= link->above; i++)
        chain &= architecture->nodes[i].inputs == 1;
    each_parameter (p, &bench->network) {
        if (p->link != l || !p->spec.learns[route])
            continue;
        const size_t count = weights_count(&p->spec);
        assert_true(count <= ROOM);
        weights_read(bench->slice.backend, p->weights, 0, values);
        weights_take_gradient(bench->slice.backend, p->weights, route, SAMPLES, result);
        note(bench, result, count);
        if (linear && chain)
            assert_close(dot(values, result, count), forth, tolerance);
        if (by_differences)
            check_slope(bench, l, route, x, y, p, values, result, count);
    }
}

/* NULL if this processor lacks the back end. */
static Bench *run_network(const char *backend, const char *layers, Wiring wiring, const Op *op) {
    Error error;
    json_auto_t *given = settings_from("init=normal; init_std=0.3");
    json_auto_t *settings =
        settings_resolve((const Setting *[]){network_settings, NULL}, given, NULL, &error);
    json_object_set_new(settings, "seed", json_integer(1));
    Backend *opened = open_backend(backend, (Workload){SAMPLES, true, true});
    if (!opened)
        return NULL;
    Bench *bench = allocate(1, sizeof *bench);
    Network *network = &bench->network;
    network->wiring = wiring;
    if (!architecture_read(&network->architecture, layers, ACTIVATION_TANH, &error) ||
        !network_fit(network, (Shape){2, 9, 11}, &error))
        fail_msg("%s: %s", layers, error.message);
    network_create(network, opened);
    assert_true(network_start(network, settings, &error));
    bench->slice = (Slice){opened, .samples = SAMPLES};
    bench->pass = (Pass){&bench->slice, MODE_TRIAL, 1, bench->keys};
    bench->keys[1] = 1, bench->keys[2] = 2;
    bench->connections = connections_create(network, &bench->pass, &bench->owner);
    bench->random = random_stream(1, RANDOM_TEST, 0, 0);
    bool used = !op;
    for (int i = 1; i < network->architecture.node_count; i++)
        used |= network->architecture.nodes[i].op == op;
    assert_true(used);
    for (int l = 1; l < network->architecture.layers; l++) {
        const Side *below = side_create(bench, l), *above = side_create(bench, l + 1);
        check_route(bench, l, ROUTE_UP, below, above, backend == BACKENDS[0]);
        if (!network->architecture.links[l].obstacle)
            check_route(bench, l, ROUTE_DOWN, above, below, backend == BACKENDS[0]);
    }
    owner_release(&bench->owner);
    network_destroy(network);
    return bench;
}

static void check_network(const char *layers, Wiring wiring, const Op *op) {
    Bench *reference = run_network(BACKENDS[0], layers, wiring, op);
    for (size_t b = 1; b < COUNT_OF(BACKENDS); b++) {
        Bench *bench = run_network(BACKENDS[b], layers, wiring, op);
        if (bench) {
            assert_int_equal(bench->result_count, reference->result_count);
            assert_arrays_close(layers, bench->results, reference->results, bench->result_count, 2e-4);
        }
        free(bench);
    }
    free(reference);
}

static void every_example_holds(void **state) {
    (void)state;
    for (const Op *const *op = ops; *op; op++) {
        assert_non_null((*op)->examples[0]);
        for (size_t i = 0; i < COUNT_OF((*op)->examples) && (*op)->examples[i]; i++) {
            char layers[200];
            snprintf(layers, sizeof layers, "conv4 %s fc3", (*op)->examples[i]);
            check_network(layers, (Wiring){.goes_down = true}, *op);
            check_network(
                layers,
                (Wiring){.goes_down = true, .biased = true, .untied = true, .stretch = STRETCH_BILINEAR},
                *op);
        }
    }
}

static void reshaped_kernels_have_adjoints_too(void **state) {
    (void)state;
    check_network("conv3 conv9k5 conv5k2 conv4p0 pool2 conv2k1 fc4",
                  (Wiring){.goes_down = true, .reshaped = true}, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_example_holds),
                                       cmocka_unit_test(reshaped_kernels_have_adjoints_too)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
