#include "base/memory.h"
#include "net/layers.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

static bool understand(const char *notation, Architecture *architecture, Error *error) {
    return layers_parse(notation, architecture, error) && layers_fit(architecture, (Shape){3, 28, 20}, error);
}

static void shapes_follow_the_notation(void **state) {
    (void)state;
    Architecture architecture;
    Error error;
    assert_true(understand(" Conv-16, conv8k5 pool3 avg FC-12 fc10", &architecture, &error));
    const Shape want[] = {{3, 28, 20}, {16, 28, 20}, {8, 9, 6}, {12, 1, 1}, {10, 1, 1}};
    assert_int_equal(architecture.layers, 5);
    assert_memory_equal(architecture.shapes + 1, want, sizeof want);
    assert_close(link_operations(&architecture.links[2]), 28 * 20 * 16 * 8 * 25, 0);
    assert_close(link_operations(&architecture.links[3]), 8 * 12, 0);
}

static void impossible_layers_name_the_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"", "last layer"},
        {"conv8", "last layer"},
        {"fc10 conv8 fc10", "cannot follow a dense layer"},
        {"conv8k4 fc10", "odd kernel"},
        {"conv8k99 fc10", "a kernel from 1 to 15"},
        {"fc0", "from 1 to"},
        {"fc99999999999999999999", "from 1 to"},
        {"fc10x", "'fc10x' is not a layer"},
        {"pool2 fc10", "straight after a convolution"},
        {"fc10 avg fc10", "after a convolution"},
        {"conv8 pool8 conv8 pool4 fc10", "does not fit the 3x2 maps"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Architecture architecture;
        Error error;
        assert_false(understand(cases[i][0], &architecture, &error));
        assert_bad_input(&error, cases[i][1]);
    }
}

static void any_text_gives_a_sound_network_or_an_error(void **state) {
    (void)state;
    const char *pieces[] = {"fc7 ", "fc7 ", "fc7 ", "conv3 ", "conv2k5 ",   "pool2 ",
                            "avg ", "fc",   "k",    "-",      "9999999999", "\xff"};
    int accepted = 0;
    for (int seed = 0; seed < 5000; seed++) {
        Random random = random_stream(seed, RANDOM_TEST, 0, 0);
        char text[1024] = "";
        const bool deep = seed % 50 == 0;
        for (int left = deep ? 60 + seed / 500 : random_below(&random, 6), length = 0; left > 0; left--)
            length += snprintf(text + length, sizeof text - length, "%s",
                               pieces[deep ? 0 : random_below(&random, COUNT_OF(pieces))]);
        Architecture architecture;
        Error error;
        if (!understand(text, &architecture, &error)) {
            assert_bad_input(&error, "layers");
            continue;
        }
        accepted++;
        assert_in_range(architecture.layers, 2, MAX_LINKS + 1);
        for (int l = 1; l <= architecture.layers; l++)
            assert_true(shape_size(architecture.shapes[l]) > 0);
    }
    assert_in_range(accepted, 100, 4900);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_follow_the_notation),
        cmocka_unit_test(impossible_layers_name_the_cause),
        cmocka_unit_test(any_text_gives_a_sound_network_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
