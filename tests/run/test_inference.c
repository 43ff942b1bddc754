/* Settling, hidden pixels, linear probes, the loss, and looking inside. */
#include "run/tiny.h"

#include "learn/descent.h"

#include <math.h>
#include <stdlib.h>

enum { IMAGES = 24, PIXELS = 144, CLASSES = 10 };

static Run *measured(const char *words) {
    return tiny_train(settings_from("epochs=0; batch=8; threads=1; %s", words), NULL);
}

static double figure(const Run *run, const char *name, int layer) {
    return metrics_last(run_metrics(run), SPLIT_TEST, name, layer);
}

static void look(Run *run, View view, int layer, bool labelled, float *values) {
    Error error;
    if (!run_inspect(run, &(Inspection){SPLIT_TEST, IMAGES, labelled, view, layer}, values, &error))
        fail_msg("%s", error.message);
}

/* The sum of c (x - target)^2 / 2, with curvatures from 1 to 1,000 and some targets out of bounds. */
static void descent_finds_the_lowest_point_within_bounds(void **state) {
    (void)state;
    enum { SIZE = 21 };
    const uint8_t fixed[SIZE] = {[7] = 1};
    float low[SIZE] = {0}, high[SIZE];
    for (int i = 0; i < SIZE; i++)
        high[i] = 1;
    Owner owner = {0};
    Descent *descent = descent_create(&owner, SIZE);
    for (int power = -6; power <= 6; power += 6) {
        float point[SIZE] = {[7] = 0.9F}, downhill[SIZE];
        double energy;
        int trials = 0;
        descent_begin(descent, (DescentGoal){low, high, fixed}, point);
        do {
            energy = 0;
            for (int i = 0; i < SIZE; i++) {
                const double curvature = pow(10, power + i * 5 % SIZE * 0.15), target = i / 16.0 - 0.1;
                const double lowest = i == 7 ? 0.9F : fmin(fmax(target, 0), 1);
                downhill[i] = (float)(curvature * (target - point[i]));
                energy += curvature * (pow(target - point[i], 2) - pow(target - lowest, 2)) / 2;
            }
        } while (++trials < 1000 && descent_step(descent, energy, downhill, point));
        assert_true(trials < 1000);
        for (int i = 0; i < SIZE; i++)
            assert_close(descent_best(descent)[i], i == 7 ? 0.9 : fmin(fmax(i / 16.0 - 0.1, 0), 1), 1e-2);
    }
    owner_release(&owner);
}

/* Each of these keeps more numbers than the image has, so that the layer determines it. */
static void a_held_layer_gives_its_image_back(void **state) {
    (void)state;
    const char *const networks[] = {
        "layers=fc600 fc500 fc10",
        "layers=fc600 fc500 fc10; rule=backprop; init_gain=0.01",
        "layers=fc600 fc500 fc10; rule=pc1; feedback=random; init_gain=3",
        "layers=conv8 conv8 fc10; activation=tanh; bias=true; input_mean=0.5; input_std=0.25",
        "layers=conv8 conv32s2 fc10; feedback=untied; activation=gelu",
        "layers=conv8 res(conv8 norm conv8) fc10; rule=backprop",
        "layers=conv8 conv48 pool2 fc10; rule=pcn",
    };
    for (size_t i = 0; i < COUNT_OF(networks); i++) {
        char words[256];
        snprintf(words, sizeof words, "%s; reconstruct=settle; test_limit=4", networks[i]);
        Run *run = measured(words);
        if (!(figure(run, "psnr", 2) > 35 && figure(run, "psnr", 3) > 30))
            fail_msg("%s: %.1f and %.1f dB", networks[i], figure(run, "psnr", 2), figure(run, "psnr", 3));
        for (int l = 2; l <= 4; l++)
            assert_close(figure(run, "settle_unconverged", l), 0, 0);
        run_close(run);
    }
}

static void a_limit_that_cuts_settling_short_is_reported(void **state) {
    (void)state;
    Run *run = measured("layers=fc300 fc10; reconstruct=settle; settle_limit=2");
    assert_close(figure(run, "settle_unconverged", 2), 100, 0);
    assert_close(figure(run, "settle_iterations", 2), 2, 0);
    run_close(run);
}

static void filling_in_changes_only_the_holes(void **state) {
    (void)state;
    static float seen[4][IMAGES * PIXELS];
    const char *const fills[] = {"zero", "mean", "settle", "neighbours"};
    double psnr[4];
    run_close(tiny_train(settings_from("layers=fc40 fc10; epochs=60; batch=8; beta_r=1; lr_w=0.003"),
                         scratch_path("trained")));
    for (int i = 0; i < 4; i++) {
        Error error;
        json_auto_t *overrides = settings_from("missing=0.3; occlusion=0.25; fill=%s", fills[i]);
        Run *run = tiny_train(run_stored_settings(scratch_path("trained"), overrides, NULL, &error), NULL);
        look(run, VIEW_RECONSTRUCTION, 1, false, seen[i]);
        psnr[i] = figure(run, "psnr", 1);
        run_close(run);
    }
    int inked = 0, hidden = 0;
    for (int i = 0; i < IMAGES * PIXELS; i++) {
        const float clean = (float)tiny_data()->test.pixels[i] / 255;
        inked += clean > 0;
        hidden += clean > 0 && seen[0][i] == 0;
        for (int fill = 0; seen[0][i] > 0 && fill < 4; fill++)
            assert_close(seen[fill][i], clean, 1e-6);
    }
    assert_in_range(100 * hidden / inked, 30, 45);
    assert_true(psnr[1] > psnr[0] && psnr[2] > psnr[1] && psnr[3] > psnr[0]);
}

/* The images become a data set, on which the network must answer with their labels. */
static void a_generated_image_is_of_its_label(void **state) {
    (void)state;
    const char *const outputs[] = {"softmax", "relu_pass", "sigmoid"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        json_auto_t *settings = tiny_settings(settings_from(
            "rule=backprop; layers=fc60 fc10; epochs=0; init=he; generate=settle; output=%s", outputs[i]));
        Error error;
        Run *run = run_open(settings, tiny_data(), NULL, &error);
        int labels[CLASSES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, guesses[CLASSES];
        const Dataset made = {tiny_data()->shape, CLASSES,
                              .test = {CLASSES, run_generate(run, CLASSES), labels}};
        Run *judge = run_open(settings, &made, NULL, &error);
        run_classes(judge, SPLIT_TEST, CLASSES, NULL, guesses);
        assert_memory_equal(guesses, labels, sizeof labels);
        run_close(judge);
        run_close(run);
        free(made.test.pixels);
    }
}

static void what_cannot_settle_is_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"layers=fc9 fc10; fill_layer=4", "the last layer is 3"},
        {"layers=conv2 norm fc10; rule=backprop; fill=settle", "none through 'norm'"},
        {"layers=fc10; rule=backprop; generate=feedback", "learns no way down"},
        {"layers=fc2; rule=generative; generate=settle", "needs a label"},
        {"layers=fc9000 fc10; linear_probe=5", "layer 2 has more"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(tiny_open(settings_from("%s", cases[i][0]), NULL, &error));
        assert_bad_input(&error, cases[i][1]);
    }
}

/* 24 images in 144 dimensions can be told apart by a linear map, but not once a layer is silent. */
static void a_linear_probe_reads_what_a_layer_holds(void **state) {
    (void)state;
    Dataset seen = *tiny_data();
    seen.test = seen.train;
    int counts[CLASSES] = {0}, commonest = 0;
    for (int i = 0; i < IMAGES; i++)
        commonest += ++counts[seen.train.labels[i]] > commonest;
    for (int gain = 0; gain < 2; gain++) {
        Error error;
        json_auto_t *settings =
            tiny_settings(settings_from("layers=conv16 fc10; epochs=0; linear_probe=99; init_gain=%d", gain));
        Run *run = run_open(settings, &seen, NULL, &error);
        assert_true(run_epoch(run, NULL, NULL, &error));
        assert_close(figure(run, "linear_accuracy", 1), 100, 0);
        assert_close(figure(run, "linear_accuracy", 2), gain ? 100 : 100.0 * commonest / IMAGES, 1e-9);
        run_close(run);
    }
}

static void the_loss_is_the_outputs(void **state) {
    (void)state;
    for (int softmax = 0; softmax < 2; softmax++) {
        Run *run =
            measured(softmax ? "layers=fc9 fc10; init=he; output=softmax" : "layers=fc9 fc10; init=he");
        float outputs[IMAGES][CLASSES];
        double total = 0;
        look(run, VIEW_ACTIVITY, 3, false, outputs[0]);
        for (int n = 0; n < IMAGES; n++)
            for (int unit = 0; unit < CLASSES; unit++) {
                const double target = unit == tiny_data()->test.labels[n], output = outputs[n][unit];
                total += softmax ? -target * log(output) : pow(target - output, 2) / 2;
            }
        assert_close(figure(run, "loss", 0), total / IMAGES, 1e-9);
        run_close(run);
    }
}

static void views_follow_the_weights(void **state) {
    (void)state;
    enum { UNITS = 9 };
    static float image[IMAGES][PIXELS], above[IMAGES][PIXELS];
    float y[IMAGES][UNITS], below[IMAGES][UNITS], clamped[IMAGES][UNITS], top[IMAGES][CLASSES];
    Run *run = measured("layers=fc9 fc10; init=he");
    ArrayFile weights = {0};
    run_export_weights(run, &weights);
    const float *w = array_file_find(&weights, "w1")->values;
    look(run, VIEW_ACTIVITY, 1, false, image[0]);
    look(run, VIEW_ACTIVITY, 2, false, y[0]);
    look(run, VIEW_FROM_BELOW, 2, false, below[0]);
    look(run, VIEW_FROM_ABOVE, 1, false, above[0]);
    look(run, VIEW_ACTIVITY, 2, true, clamped[0]);
    look(run, VIEW_ACTIVITY, 3, true, top[0]);
    assert_memory_equal(y, below, sizeof y);
    assert_memory_not_equal(y, clamped, sizeof y);
    for (int n = 0; n < IMAGES; n++) {
        double up = 0, down = 0;
        for (int i = 0; i < PIXELS; i++)
            up += w[i] * image[n][i];
        for (int unit = 0; unit < UNITS; unit++)
            down += w[unit * PIXELS + n] * y[n][unit];
        assert_close(y[n][0], fmax(up, 0), 1e-5);
        assert_close(above[n][n], fmax(down, 0), 1e-5);
        assert_close(top[n][tiny_data()->test.labels[n]], 1, 0);
    }
    array_file_free(&weights);
    run_close(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descent_finds_the_lowest_point_within_bounds),
        cmocka_unit_test(a_held_layer_gives_its_image_back),
        cmocka_unit_test(a_limit_that_cuts_settling_short_is_reported),
        cmocka_unit_test(filling_in_changes_only_the_holes),
        cmocka_unit_test(a_generated_image_is_of_its_label),
        cmocka_unit_test(what_cannot_settle_is_refused),
        cmocka_unit_test(a_linear_probe_reads_what_a_layer_holds),
        cmocka_unit_test(the_loss_is_the_outputs),
        cmocka_unit_test(views_follow_the_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
