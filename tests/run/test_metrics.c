/* The table of metrics, and metrics against a few independent lines each. */
#include "run/tiny.h"

#include "run/metric_table.h"
#include "support/numbers.h"

#include <stdlib.h>

enum { IMAGES = 24, PIXELS = 144 };

static double on_test(const Run *run, const char *name, int layer) {
    return metrics_last(run_metrics(run), SPLIT_TEST, name, layer);
}

static void every_row_is_complete(void **state) {
    (void)state;
    for (const MetricKind *const *table = metric_tables; *table; table++)
        for (const MetricKind *kind = *table; kind->name; kind++) {
            json_auto_t *row = metric_describe(kind, 12, NULL);
            assert_non_null(row);
            int number;
            assert_ptr_equal(metric_find(setting_text(row, "name"), &number), kind);
            assert_int_equal(number, kind->next_number ? 12 : -1);
            for (size_t i = 0; i < COUNT_OF(kind->floors) && kind->floors[i]; i++) {
                const MetricKind *floor = metric_find(kind->floors[i], NULL);
                assert_non_null(floor->floor_of);
                assert_string_equal(floor->unit, kind->unit);
            }
        }
    const char *const strangers[] = {"my_accuracy", "accuracy_task", "accuracy_task2x", "psnr_", "lossy"};
    for (size_t i = 0; i < COUNT_OF(strangers); i++)
        assert_null(metric_find(strangers[i], NULL));
}

static void the_unit_of_the_loss_follows_the_output(void **state) {
    (void)state;
    json_auto_t *softmax = tiny_settings(settings_from("rule=backprop; output=softmax"));
    json_auto_t *linear = tiny_settings(settings_from("rule=backprop; output=linear"));
    json_auto_t *one = metric_describe(metric_find("loss", NULL), -1, softmax);
    json_auto_t *other = metric_describe(metric_find("loss", NULL), -1, linear);
    assert_string_equal(setting_text(one, "unit"), "cross-entropy");
    assert_string_equal(setting_text(other, "unit"), "squared error");
}

static void a_goal_has_a_better_end_and_is_measured(void **state) {
    (void)state;
    json_auto_t *settings = tiny_settings(settings_from("layers=fc9 fc10; validation=4; linear_probe=9"));
    RunPlan plan;
    MetricGoal goal;
    Error error;
    assert_true(config_plan(settings, tiny_data(), &plan, &error));
    assert_true(metric_goal("mse", settings, &plan, &goal, &error));
    assert_true(goal.layer == 3 && !goal.higher_is_better);
    assert_true(metric_goal("ssim:2", settings, &plan, &goal, &error));
    assert_true(goal.layer == 2 && goal.higher_is_better);
    assert_true(metric_goal("error", settings, &plan, &goal, &error));
    assert_true(strcmp(goal.name, "accuracy") == 0 && goal.higher_is_better);
    const char *const refused[][2] = {{"acuracy", "accuracy"},        {"angle", "better"},
                                      {"linear_accuracy", "ends"},    {"psnr:9", "layers 1 to 3"},
                                      {"loss:2", "does not measure"}, {"accuracy_top5", "ten classes"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(metric_goal(refused[i][0], settings, &plan, &goal, &error));
        assert_bad_input(&error, refused[i][1]);
    }
}

static void mse_and_its_floors_follow_from_the_pixels(void **state) {
    (void)state;
    const int counts[] = {IMAGES, 1};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const int count = counts[i];
        Run *run = tiny_train(settings_from("layers=fc30 fc10; epochs=2; lr_w=0.01; input_mean=0.25; "
                                            "input_std=0.5; reconstruct_limit=%d",
                                            count),
                              NULL);
        float seen[IMAGES * PIXELS];
        Error error;
        assert_true(
            run_inspect(run, &(Inspection){SPLIT_TEST, count, false, VIEW_RECONSTRUCTION, 2}, seen, &error));
        double mse = 0, black = 0, grey = 0, grey_psnr = 0;
        for (int n = 0; n < count; n++) {
            double from_grey = 0;
            for (int p = n * PIXELS; p < (n + 1) * PIXELS; p++) {
                const double pixel = tiny_data()->test.pixels[p] / 255.0;
                mse += pow(pixel - seen[p], 2) / (count * PIXELS);
                black += pixel * pixel / (count * PIXELS);
                from_grey += pow(pixel - 0.25, 2) / PIXELS;
            }
            grey += from_grey / count;
            grey_psnr -= 10 * log10(from_grey) / count;
        }
        assert_close(on_test(run, "mse", 2), mse, 1e-6);
        assert_close(on_test(run, "mse_black", 0), black, 1e-6);
        assert_close(on_test(run, "mse_grey", 0), grey, 1e-6);
        assert_close(on_test(run, "psnr_grey", 0), grey_psnr, 1e-4);
        run_close(run);
    }
}

static void top5_counts_labels_among_the_five_largest(void **state) {
    (void)state;
    enum { CLASSES = 12 };
    Dataset data = *tiny_data();
    data.classes = CLASSES;
    /* ReLU leaves many outputs equal, and those must not all count as the fifth largest. */
    json_auto_t *settings = tiny_settings(settings_from("layers=fc30 fc12; epochs=0; output=relu"));
    Error error;
    Run *run = run_open(settings, &data, NULL, &error);
    float outputs[IMAGES][CLASSES];
    assert_true(run && run_epoch(run, NULL, NULL, &error));
    assert_true(run_inspect(run, &(Inspection){SPLIT_TEST, IMAGES, .layer = 3}, *outputs, &error));
    int hits = 0;
    for (int n = 0; n < IMAGES; n++)
        for (int taken = 0; taken < 5; taken++) {
            int best = 0;
            for (int unit = 1; unit < CLASSES; unit++)
                best = outputs[n][unit] > outputs[n][best] ? unit : best;
            hits += best == data.test.labels[n];
            outputs[n][best] = -INFINITY;
        }
    assert_true(hits > 0 && hits < IMAGES);
    assert_close(on_test(run, "accuracy_top5", 0), 100.0 * hits / IMAGES, 1e-9);
    run_close(run);
}

static void skipping_leaves_the_other_values_as_they_are(void **state) {
    (void)state;
    const char *const words = "layers=fc30 fc10; epochs=2; lr_w=0.01; validation=8; linear_probe=16";
    Run *whole = tiny_train(settings_from("%s", words), NULL);
    Run *lean = tiny_train(settings_from("%s; skip=test reconstructions", words), NULL);
    const Metrics *metrics = run_metrics(lean);
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++) {
        assert_int_not_equal(row->split, SPLIT_TEST);
        if (row->epoch == 2)
            assert_close(row->value, metrics_last(run_metrics(whole), row->split, row->name, row->layer), 0);
    }
    assert_true(isnan(metrics_last(metrics, SPLIT_VALIDATION, "psnr", 2)));
    assert_true(isfinite(metrics_last(metrics, SPLIT_VALIDATION, "linear_accuracy", 2)));
    run_close(whole);
    run_close(lean);
    Error error;
    assert_null(tiny_open(settings_from("layers=fc10; skip=test"), NULL, &error));
    assert_bad_input(&error, "validation");
}

/* The images lie in a plane, and the class is the side of a line in it. */
static void pca_finds_the_plane_of_the_images(void **state) {
    (void)state;
    uint8_t pixels[IMAGES][PIXELS];
    int labels[IMAGES];
    for (int n = 0; n < IMAGES; n++) {
        labels[n] = n / 2 % 2;
        for (int p = 0; p < PIXELS; p++)
            pixels[n][p] = p < 100 ? 200 * (n % 2) : 51 + 102 * labels[n];
    }
    Dataset data = *tiny_data();
    data.classes = 2;
    data.train.pixels = data.test.pixels = *pixels;
    data.train.labels = data.test.labels = labels;
    for (int units = 1; units <= 2; units++) {
        json_auto_t *settings = tiny_settings(
            settings_from("rule=generative; layers=fc%d; epochs=0; pca=99; linear_probe=99", units));
        Error error;
        Run *run = run_open(settings, &data, NULL, &error);
        assert_true(run && run_epoch(run, NULL, NULL, &error));
        assert_close(on_test(run, "mse_pca", 0), units == 1 ? 0.2 * 0.2 * 44 / PIXELS : 0, 1e-6);
        assert_close(on_test(run, "linear_accuracy_pca", 0), units == 1 ? 50 : 100, 0);
        run_close(run);
    }
}

/* One channel's black is another's white here, so that bounds of the wrong channel would show. */
static void settling_keeps_each_channel_within_its_own_bounds(void **state) {
    (void)state;
    Dataset data = *tiny_data();
    data.shape = (Shape){3, 6, 8};
    json_auto_t *settings =
        tiny_settings(settings_from("layers=fc400 fc10; epochs=0; reconstruct=settle; test_limit=4; "
                                    "input_mean={0, 1, 0.5}; input_std={1, 1, 0.5}"));
    Error error;
    Run *run = run_open(settings, &data, NULL, &error);
    assert_true(run && run_epoch(run, NULL, NULL, &error));
    assert_true(on_test(run, "psnr", 2) > 35);
    run_close(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_complete),
        cmocka_unit_test(the_unit_of_the_loss_follows_the_output),
        cmocka_unit_test(a_goal_has_a_better_end_and_is_measured),
        cmocka_unit_test(mse_and_its_floors_follow_from_the_pixels),
        cmocka_unit_test(top5_counts_labels_among_the_five_largest),
        cmocka_unit_test(skipping_leaves_the_other_values_as_they_are),
        cmocka_unit_test(pca_finds_the_plane_of_the_images),
        cmocka_unit_test(settling_keeps_each_channel_within_its_own_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
