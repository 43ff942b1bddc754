#include "base/memory.h"
#include "net/architecture.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

static Architecture architecture;

static bool understand(const char *notation, Error *error) {
    architecture_free(&architecture);
    return architecture_read(&architecture, notation, ACTIVATION_TANH, error) &&
           architecture_fit(&architecture, (Shape){3, 28, 20}, error);
}

static void assert_shapes(const char *notation, const char *want) {
    Error error;
    char got[400] = "";
    if (!understand(notation, &error))
        fail_msg("%s", error.message);
    for (const Shape *shape = architecture.shapes + 1; shape <= architecture.shapes + architecture.layers;
         shape++)
        snprintf(got + strlen(got), sizeof got - strlen(got), " %dx%dx%d", shape->channels, shape->height,
                 shape->width);
    assert_string_equal(got + 1, want);
}

static void shapes_follow_the_notation(void **state) {
    (void)state;
    assert_shapes(" Conv-16, conv8k5 pool3 avg FC-12 fc10", "3x28x20 16x28x20 8x9x6 12x1x1 10x1x1");
    assert_close(architecture.links[2].multiply_adds, 28 * 20 * 16 * 8 * 25, 0);
    assert_close(architecture.links[3].multiply_adds, 8 * 12, 0);
    assert_shapes("drop0.1 2*res(fc1680) 2 * (fc5 fc4)",
                  "1680x1x1 1680x1x1 1680x1x1 5x1x1 4x1x1 5x1x1 4x1x1");
    assert_shapes("conv8s3k5 dws2 pool3s2up mean2 conv2 fc1", "3x28x20 8x10x7 8x2x2 2x1x1 1x1x1");
    assert_shapes("cat(conv2k1 | pool3s1p1 | conv4 conv6) pool2 add(conv5s2 | conv5k1s2) fc2",
                  "3x28x20 11x14x10 5x7x5 2x1x1");
    assert_shapes("conv8p0 conv8k4s2p1 conv2k4s2 dwk2 conv3p2", "3x28x20 8x26x18 8x13x9 2x6x4 2x5x3 3x7x5");
    assert_false(architecture_check_classifier(&architecture, &(Error){0}));
    assert_shapes("conv2s64 pool2up block(fc3 fc4) fc2", "3x28x20 2x1x1 4x1x1 2x1x1");
}

static void assert_nodes(const char *notation, const char *want) {
    Error error;
    assert_true(understand(notation, &error));
    char got[400] = "";
    for (const Node *node = architecture.nodes + 1; node < architecture.nodes + architecture.node_count;
         node++)
        snprintf(got + strlen(got), sizeof got - strlen(got), "%d:%s%s ", node->link, node->word,
                 (const char * [ACTIVATION_LINEAR + 1]){[ACTIVATION_RELU] = "+relu",
                                                        [ACTIVATION_LEAKY] = "+leaky",
                                                        [ACTIVATION_GELU] = "+gelu",
                                                        [ACTIVATION_TANH] = "+f",
                                                        [ACTIVATION_LINEAR] = ""}[node->activation]);
    assert_string_equal(got, want);
}

static void f_comes_after_normalisation_pooling_and_sums(void **state) {
    (void)state;
    assert_nodes("conv4 norm pool2 drop0.5 res(conv4 norm conv4) gelu res(relu conv4 leaky) linear fc2",
                 "1:conv4 1:norm 1:pool2+f 2:drop0.5 2:conv4 2:norm+f 2:conv4 2:res+gelu "
                 "3:relu+relu 3:conv4+leaky 3:res 4:fc2 ");
}

static void the_word_f_puts_it_earlier(void **state) {
    (void)state;
    assert_nodes("conv4 f pool2 conv4 f conv4 f norm pool2 gelu conv4 relu pool2 fc2",
                 "1:conv4+f 1:pool2 2:conv4+f 3:conv4+f 3:norm 3:pool2+gelu 4:conv4+relu 5:pool2 5:fc2 ");
    assert_nodes("res(f conv3 f) pool2 conv4 f block(pool2 conv4 f pool2) fc2",
                 "1:f+f 1:conv3+f 1:res 1:pool2+f 2:conv4+f 3:pool2 3:conv4+f 3:pool2+f 4:fc2 ");
}

static void impossible_layers_name_the_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"", "last layer"},
        {"fc10 relu", "`output` names its f"},
        {"fc10 conv8 fc10", "cannot follow a dense layer"},
        {"fc10 avg fc10", "cannot follow a dense layer"},
        {"conv8p3 fc10", "less padding than its kernel"},
        {"conv8 pool8 conv8p0 fc10", "'conv8p0' does not fit the 3x2 maps"},
        {"conv8k99 fc10", "a kernel from 1 to 15"},
        {"conv8s0 fc10", "a stride from 1"},
        {"conv fc10", "a number of channels"},
        {"conv8k3k3 fc10", "is not a layer"},
        {"fc0", "from 1 to"},
        {"fc99999999999999999999", "from 1 to"},
        {"fc10x", "'fc10x' is not a layer"},
        {"drop1 fc10", "a share from 0 to 0.99"},
        {"conv8 pool8 conv8 pool4 fc10", "layer 3: 'pool4' does not fit the 3x2 maps"},
        {"pool2p2 fc10", "more padding"},
        {"fc8 res(fc9) fc10", "layer 3: 'res' cannot add 8x1x1 to 9x1x1"},
        {"cat(conv2 | conv2s2) fc10", "cannot join maps of 28x20 and of 14x10"},
        {"res fc10", "in brackets"},
        {"res() fc10", "nothing in its brackets"},
        {"add(conv3 | | ) fc10", "nothing in more than one"},
        {"cat(dw|dw|dw|dw|dw|dw|dw|dw|dw) fc10", "limit of 8 branches"},
        {"res(dw fc10", "')' is missing"},
        {"dw) fc10", "outside any brackets"},
        {"2*(dw | dw) fc10", "'|' belongs"},
        {"0*dw fc10", "a count from 1"},
        {"*fc10", "needs a count"},
        {"fc10 3*", "needs a count"},
        {"1024*fc3 fc10", "the limit is 1024 links"},
        {"1024*1024*1024*1024*relu fc10", "the limit is 16384 operations"},
        {"1024*1024*1024*1024*()", "nothing in '()'"},
        {"(((((((((((((((((fc10)))))))))))))))))", "nest deeper than the limit of 16"},
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(understand(cases[i][0], &error));
        assert_bad_input(&error, cases[i][1]);
    }
    assert_true(understand("1024*fc3", &error));
}

static void any_text_gives_a_sound_network_or_an_error(void **state) {
    (void)state;
    const char *pieces[] = {"fc7 ", "conv3 ", "conv3 ",     "conv2k5s2 ", "pool2 ",  "avg ",
                            "dw ",  "norm ",  "relu ",      "drop0.1 ",   "res(dw ", "cat(",
                            ")",    ")",      "|",          "3*",         "(",       "fc",
                            "k",    "-",      "9999999999", "\xff",       "f "};
    int accepted = 0;
    for (int seed = 0; seed < 20000; seed++) {
        Random random = random_stream(seed, RANDOM_TEST, 0, 0);
        char text[1024] = "";
        for (int left = random_below(&random, 9), length = 0; left >= 0; left--)
            length += snprintf(text + length, sizeof text - length, "%s",
                               pieces[left ? random_below(&random, COUNT_OF(pieces)) : 0]);
        Error error;
        if (!understand(text, &error)) {
            assert_bad_input(&error, "layers");
            continue;
        }
        accepted++;
        for (int i = 1; i < architecture.node_count; i++) {
            const Node *node = &architecture.nodes[i];
            assert_true(shape_size(node->shape) > 0);
            for (int k = 0; k < node->inputs; k++)
                assert_in_range(node->in[k], architecture.links[node->link].below, i - 1);
        }
    }
    assert_in_range(accepted, 2000, 18000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_follow_the_notation),
        cmocka_unit_test(f_comes_after_normalisation_pooling_and_sums),
        cmocka_unit_test(the_word_f_puts_it_earlier),
        cmocka_unit_test(impossible_layers_name_the_cause),
        cmocka_unit_test(any_text_gives_a_sound_network_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
