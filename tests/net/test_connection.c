/* The adjoint identity, <A x, y> = <x, A^T y> = <w, wgrad(x, y)>, for every connection and back end. */
#include "base/memory.h"
#include "net/connection.h"
#include "support/backends.h"
#include "support/numbers.h"

#include <stdlib.h>

enum { SAMPLES = 3, ROOM = 4096 };

typedef struct {
    Tensor *tensor, *result;
    float values[ROOM];
    size_t count;
} Side;

static void create_side(Side *side, const Slice *slice, Shape shape, Random *random) {
    side->tensor = tensor_create(slice->backend, shape, true);
    side->result = tensor_create(slice->backend, shape, false);
    side->count = SAMPLES * shape_size(shape);
    assert_true(side->count <= ROOM);
    fill_random(random, side->values, side->count, 0);
    tensor_write(slice, side->tensor, side->values);
}

static double with_result(const Side *side, const Slice *slice) {
    float result[ROOM];
    tensor_read(slice, side->result, result);
    return dot(side->values, result, side->count);
}

static double with_gradient(const Network *network, Weights *weights, Route route) {
    float values[ROOM] = {0}, gradient[ROOM] = {0};
    weights_read(network->backend, weights, 0, values);
    weights_take_gradient(network->backend, weights, route, SAMPLES, gradient);
    return dot(values, gradient, ROOM);
}

static void check_link(const Network *network, int l, Random *random) {
    const Slice slice = {network->backend, .samples = SAMPLES};
    double operations = 0;
    const Connection connection = connection_create(network, l, &slice, &operations);
    Side below, above;
    create_side(&below, &slice, network->architecture.shapes[l], random);
    create_side(&above, &slice, network->architecture.shapes[l + 1], random);

    connection_up(&connection, below.tensor, above.result, false);
    connection_up_adjoint(&connection, above.tensor, below.result);
    connection_up_gradient(&connection, below.tensor, above.tensor, 1);
    const double up = with_result(&above, &slice);
    assert_true(fabs(up) > 0.01);
    assert_close(with_result(&below, &slice), up, 1e-3);
    assert_close(with_gradient(network, connection.up, ROUTE_UP), up, 1e-3);

    connection_down(&connection, above.tensor, below.result, false);
    connection_down_adjoint(&connection, below.tensor, above.result);
    connection_down_gradient(&connection, above.tensor, below.tensor, 1);
    const double down = with_result(&below, &slice);
    assert_close(with_result(&above, &slice), down, 1e-3);
    assert_close(with_gradient(network, connection.down, ROUTE_DOWN), down, 1e-3);

    const LinkPlan *plan = connection.plan;
    const bool transposed = connection.down == connection.up && !plan->pool && !plan->averaged &&
                            !(network->wiring.reshaped && plan->kind == WEIGHTS_CONVOLUTION);
    assert_int_equal(fabs(up - down) < 1e-3, transposed);
    assert_close(operations, 6 * SAMPLES * link_operations(plan), 0);
}

static void check_network(const char *backend, const char *layers, bool untied, bool reshaped) {
    Error error;
    json_auto_t *given = settings_from("init=normal; init_std=0.3");
    json_auto_t *settings =
        settings_resolve((const Setting *[]){network_settings, NULL}, given, NULL, &error);
    json_object_set_new(settings, "seed", json_integer(1));
    Network network = {
        .wiring = {.reshaped = reshaped, .stretch = untied ? STRETCH_BILINEAR : STRETCH_NEAREST}};
    assert_true(layers_parse(layers, &network.architecture, &error));
    assert_true(layers_fit(&network.architecture, (Shape){2, 9, 11}, &error));
    for (int l = 1; l < network.architecture.layers; l++) {
        network.wiring.present[l][SLOT_W] = true;
        network.wiring.present[l][SLOT_V] = untied;
    }
    network.wiring.learns[SLOT_W][ROUTE_UP] = network.wiring.learns[untied ? SLOT_V : SLOT_W][ROUTE_DOWN] =
        true;
    network_list(&network);
    Backend *opened = open_backend(backend, (Workload){SAMPLES, layers[0] == 'c', true});
    assert_true(!opened || network_create(&network, opened, settings, &error));
    Random random = random_stream(1, RANDOM_TEST, 0, 0);
    for (int l = 1; opened && l < network.architecture.layers; l++)
        check_link(&network, l, &random);
    backend_destroy(opened);
}

static void adjoints_hold(void **state) {
    (void)state;
    const char *networks[] = {"fc7 fc70 fc3", "conv3 conv9k5 conv5 pool2 conv2k1 fc4",
                              "conv4 pool3 conv6 avg fc5"};
    for (size_t b = 0; b < COUNT_OF(BACKENDS); b++)
        for (size_t n = 0; n < COUNT_OF(networks); n++)
            for (int feedback = 0; feedback < 3; feedback++)
                check_network(BACKENDS[b], networks[n], feedback == 1, feedback == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(adjoints_hold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
