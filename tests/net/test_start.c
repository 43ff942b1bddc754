/* A network's parameters, and their starting values. */
#include "base/memory.h"
#include "net/network.h"
#include "support/backends.h"
#include "support/numbers.h"

static ArrayFile started(const char *layers, const char *words) {
    Error error;
    json_auto_t *given = settings_from("%s", words);
    json_auto_t *settings =
        settings_resolve((const Setting *[]){network_settings, NULL}, given, NULL, &error);
    json_object_set_new(settings, "seed", json_integer(1));
    Network network = {.wiring.biased = true};
    assert_true(architecture_read(&network.architecture, layers, ACTIVATION_RELU, &error) &&
                network_fit(&network, (Shape){2, 6, 6}, &error));
    network_create(&network, open_backend("threads=2", (Workload){1, true}));
    assert_true(network_start(&network, settings, &error));
    ArrayFile file = {0};
    network_export(&network, false, &file);
    network_destroy(&network);
    return file;
}

static void orthogonal_weights_keep_lengths_and_angles(void **state) {
    (void)state;
    ArrayFile file = started("conv30 conv5 fc7", "init=orthogonal; init_gain=2");
    for (const char *const *name = (const char *[]){"w1", "w2", "w3", NULL}; *name; name++) {
        const NamedArray *w = array_file_find(&file, *name);
        const size_t rows = w->sizes[0], columns = w->count / rows;
        const bool wide = rows <= columns;
        const size_t lines = wide ? rows : columns, line_step = wide ? columns : 1, step = wide ? 1 : columns;
        for (size_t a = 0; a < lines; a++)
            for (size_t b = 0; b <= a; b++) {
                double product = 0;
                for (size_t i = 0; i < w->count / lines; i++)
                    product += w->values[a * line_step + i * step] * w->values[b * line_step + i * step];
                assert_true(fabs(product - (a == b ? 4 : 0)) < 1e-5);
            }
    }
    array_file_free(&file);
}

static void uniform_biases_fill_their_range_and_leave_the_weights(void **state) {
    (void)state;
    ArrayFile plain = started("conv400k2 fc3", "init=uniform"),
              drawn = started("conv400k2 fc3", "init=uniform; init_bias=uniform");
    const NamedArray *w = array_file_find(&drawn, "w1"), *b = array_file_find(&drawn, "b1");
    assert_memory_equal(w->values, array_file_find(&plain, "w1")->values, w->count * sizeof(float));
    float low = 0, high = 0;
    for (size_t i = 0; i < b->count; i++) {
        assert_true(array_file_find(&plain, "b1")->values[i] == 0);
        low = fminf(low, b->values[i]);
        high = fmaxf(high, b->values[i]);
    }
    const double bound = 1 / sqrt(2 * 2 * 2);
    assert_true(low >= -bound && low < -0.95 * bound && high <= bound && high > 0.95 * bound);
    array_file_free(&plain);
    array_file_free(&drawn);
}

static void vgg7_has_its_published_size(void **state) {
    (void)state;
    Error error;
    Network network = {.wiring.biased = true};
    assert_true(
        architecture_read(&network.architecture,
                          "conv128 f pool2 conv128 conv256 f pool2 conv256p0 conv512 f pool2 conv512p0 fc10",
                          ACTIVATION_GELU, &error) &&
        network_fit(&network, (Shape){3, 32, 32}, &error));
    assert_int_equal(network.trained_numbers, 4581514);
    network_destroy(&network);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orthogonal_weights_keep_lengths_and_angles),
        cmocka_unit_test(uniform_biases_fill_their_range_and_leave_the_weights),
        cmocka_unit_test(vgg7_has_its_published_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
