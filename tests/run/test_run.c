/* Outcomes, probes, and what a run's folder refuses. */
#include "run/tiny.h"

#include <math.h>
#include <stdlib.h>

#define SMALL "layers=fc20 fc12 fc10; epochs=2; batch=8"

static Outcome outcome_of(const char *words, const char *folder) {
    Run *run = tiny_train(settings_from(SMALL "; %s", words), folder);
    const Outcome outcome = run_outcome(run);
    run_close(run);
    return outcome;
}

static void outcomes_are_recorded_and_kept(void **state) {
    (void)state;
    const char *wild = "activation=linear; output=linear; optimizer=sgd; lr_w=1e5";
    for (int opening = 0; opening < 2; opening++) {
        assert_int_equal(outcome_of("", scratch_path("done")), OUTCOME_DONE);
        assert_int_equal(outcome_of("init_gain=0", scratch_path("collapsed")), OUTCOME_COLLAPSED);
        assert_int_equal(outcome_of(wild, scratch_path("diverged")), OUTCOME_DIVERGED);
    }
    assert_false(path_exists(scratch_path("diverged/weights.safetensors")));
}

static void explosions_that_stay_finite_diverge(void **state) {
    (void)state;
    const char *const exploding[] = {
        "lr_y=5",
        "lr_y=2.5",
        "lr_y=5; iterations=8; sweep=false",
        "lr_y=1; lambda_f=3",
        "lr_y=1; lambda_b=2",
        "lr_y=3; predictions=live; activation=tanh",
        "rule=pc; lr_y=3; activation=tanh",
        "rule=ipc; lr_y=4; activation=tanh",
        "rule=pc1; lr_y=3; iterations=20",
        "rule=pc2; lr_y=3",
        "rule=bpc; lr_y=4; readout=forward",
        "rule=backprop; lr_w=1e4",
        "rule=backprop; lr_w=30; output=linear; activation=linear",
    };
    const char *const healthy[] = {
        "lr_y=1.5",
        "lr_y=0.001; lambda_b=1",
        "lr_y=0.3; lambda_b=1; predictions=live",
        "lr_y=1; iterations=2",
        "rule=ipc; lr_y=0.5",
        "lr_w=0.03; epochs=60; lambda_b=0.5",
        "input_std=0.05; optimizer=adam_released",
    };
    for (size_t i = 0; i < COUNT_OF(exploding); i++)
        if (outcome_of(exploding[i], NULL) != OUTCOME_DIVERGED)
            fail_msg("%s passed as healthy", exploding[i]);
    for (size_t i = 0; i < COUNT_OF(healthy); i++)
        if (outcome_of(healthy[i], NULL) == OUTCOME_DIVERGED)
            fail_msg("%s counts as diverged", healthy[i]);
}

static void assert_refused(const char *words, const char *folder, const char *cause) {
    Error error;
    assert_null(tiny_open(settings_from(SMALL "; %s", words), folder, &error));
    assert_bad_input(&error, cause);
}

static void other_runs_and_damage_are_refused(void **state) {
    (void)state;
    Error error;
    const char *folder = scratch_path("kept"), *checkpoint = scratch_path("kept/checkpoint.safetensors");
    Run *run = tiny_open(settings_from(SMALL), folder, &error);
    assert_true(run_epoch(run, NULL, NULL, &error));
    run_close(run);
    assert_refused("seed=2", folder, "seed is 1 there and 2 here");

    size_t size;
    char *bytes = file_read(checkpoint, 1 << 24, &size, &error);
    bytes[size - 5] ^= 1;
    assert_true(file_write(checkpoint, bytes, size, &error));
    assert_refused("", folder, "checkpoint.safetensors");
    free(bytes);

    assert_int_equal(remove(scratch_path("kept/run.json")), 0);
    assert_refused("", folder, "no run.json");
    assert_true(path_exists(checkpoint));
}

static void starting_weights_must_fit(void **state) {
    (void)state;
    char words[PATH_MAX + 64];
    run_close(tiny_train(settings_from(SMALL "; feedback=untied"), scratch_path("start")));
    const int length =
        snprintf(words, sizeof words, "init_from=%s;", scratch_path("start/weights.safetensors"));
    assert_refused(words, NULL, "it has 6 arrays");
    snprintf(words + length, sizeof words - length, "layers=fc21 fc12 fc10");
    assert_refused(words, NULL, "w1 has the shape [20, 144], but these layers and images need [21, 144]");
}

static void probes_measure_and_change_nothing(void **state) {
    (void)state;
    Run *plain = tiny_train(settings_from(SMALL "; iterations=3"), NULL);
    Run *probed = tiny_train(settings_from(SMALL "; iterations=3; probes=energy angle dead cost"), NULL);
    Run *live =
        tiny_train(settings_from(SMALL "; iterations=3; predictions=live; lambda_b=1; probes=angle"), NULL);
    Run *silent = tiny_train(settings_from(SMALL "; init_gain=0; probes=dead"), NULL);
    const Metrics *rows = run_metrics(probed);
    assert_close(metrics_last(rows, SPLIT_TEST, "psnr", 2),
                 metrics_last(run_metrics(plain), SPLIT_TEST, "psnr", 2), 0);
    for (int l = 2; l <= 4; l++)
        assert_close(metrics_last(rows, SPLIT_TRAIN, "angle", l), 0, 1e-3);
    assert_true(metrics_last(run_metrics(live), SPLIT_TRAIN, "angle", 2) > 5);

    /* An error climbs down one layer in each iteration, and layer 3's grows as 1 - 0.9^t. */
    assert_close(metrics_last(rows, SPLIT_TRAIN, "energy_up_1", 2), 0, 0);
    assert_close(metrics_last(rows, SPLIT_TRAIN, "energy_up_3", 3) /
                     metrics_last(rows, SPLIT_TRAIN, "energy_up_1", 3),
                 pow(0.271 / 0.1, 2), 1e-3);
    assert_true(metrics_last(rows, SPLIT_TRAIN, "energy_down_0", 1) > 0);
    assert_true(metrics_last(rows, SPLIT_TRAIN, "dead", 2) < 100);
    assert_close(metrics_last(run_metrics(silent), SPLIT_TRAIN, "dead", 2), 100, 0);
    assert_close(metrics_last(rows, SPLIT_TRAIN, "operations", 0),
                 24 * (4 * 144 * 20 + 5 * (20 * 12 + 12 * 10)), 0);
    run_close(plain);
    run_close(probed);
    run_close(live);
    run_close(silent);
}

static void rates_change_only_where_nothing_is_stored(void **state) {
    (void)state;
    Error error;
    json_auto_t *zero = json_integer(0), *live = json_string("live");
    Run *run = tiny_open(settings_from(SMALL), NULL, &error);
    assert_true(run_epoch(run, NULL, NULL, &error));
    const double before = metrics_last(run_metrics(run), SPLIT_TEST, "psnr", 2);
    assert_false(run_change(run, "predictions", live, &error));
    assert_true(run_change(run, "lr_w", zero, &error) && run_epoch(run, NULL, NULL, &error));
    assert_close(metrics_last(run_metrics(run), SPLIT_TEST, "psnr", 2), before, 0);
    run_close(run);
    run = tiny_open(settings_from(SMALL), scratch_path("fixed"), &error);
    assert_false(run_change(run, "lr_w", zero, &error));
    run_close(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outcomes_are_recorded_and_kept),
        cmocka_unit_test(explosions_that_stay_finite_diverge),
        cmocka_unit_test(other_runs_and_damage_are_refused),
        cmocka_unit_test(starting_weights_must_fit),
        cmocka_unit_test(probes_measure_and_change_nothing),
        cmocka_unit_test(rates_change_only_where_nothing_is_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
