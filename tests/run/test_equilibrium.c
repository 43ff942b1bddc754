/* The distance from equilibrium, and the check for unstable inference. */
#include "run/tiny.h"

#include "support/numbers.h"

static Run *trained(const char *words) {
    return tiny_train(settings_from("layers=fc20 fc12 fc10; epochs=1; batch=8; %s", words), NULL);
}

static double probed(const char *words, const char *name, int layer) {
    Run *run = trained(words);
    if (run_outcome(run) == OUTCOME_DIVERGED)
        fail_msg("%s diverged", words);
    const double value = metrics_last(run_metrics(run), SPLIT_TRAIN, name, layer);
    run_close(run);
    return value;
}

/* With frozen predictions, layer 3's error is 1 - (1 - lr_y)^t of its last, and the output's is there at
 * once. */
static void the_distance_has_its_closed_form(void **state) {
    (void)state;
    const char *const ways[] = {"beta_r=0", "beta_r=0; sweep=false", "rule=pc1"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        char words[128];
        snprintf(words, sizeof words, "%s; probes=equilibrium; lr_y=0.1; iterations=7", ways[i]);
        assert_close(probed(words, "equilibrium", 3), 100 * pow(0.9, 7), 1e-2);
        assert_close(probed(words, "equilibrium", 4), 0, 1e-2);
    }
}

static void more_iterations_come_nearer(void **state) {
    (void)state;
    const char *const ways[] = {"pc", "ipc", "pc2", "bpc; readout=forward"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        double distances[2];
        for (int longer = 0; longer < 2; longer++) {
            char words[160];
            snprintf(words, sizeof words,
                     "rule=%s; probes=equilibrium; activation=tanh; lr_w=0; lr_y=0.1; iterations=%d", ways[i],
                     longer ? 200 : 3);
            distances[longer] = probed(words, "equilibrium", 3);
        }
        if (!(distances[0] > 20 && distances[1] < 2))
            fail_msg("%s: %g and %g", ways[i], distances[0], distances[1]);
    }
}

static void trials_leave_a_rule_that_updates_itself_as_it_was(void **state) {
    (void)state;
    Run *plain = trained("rule=ipc; epochs=2; lr_w=0.01");
    Run *tried = trained("rule=ipc; epochs=2; lr_w=0.01; probes=angle equilibrium");
    assert_close(metrics_last(run_metrics(plain), SPLIT_TEST, "loss", 0),
                 metrics_last(run_metrics(tried), SPLIT_TEST, "loss", 0), 0);
    assert_true(metrics_last(run_metrics(tried), SPLIT_TRAIN, "angle", 3) < 90);
    run_close(plain);
    run_close(tried);
}

/* Frozen predictions give backpropagation's gradient, whichever images have labels. */
static void the_angle_leaves_out_images_without_labels(void **state) {
    (void)state;
    assert_close(probed("labels_per_class=1; probes=angle", "angle", 2), 0, 1e-2);
}

/* Backpropagation must not borrow the matrices through which the rule sends its errors. */
static void the_angle_sees_backward_weights(void **state) {
    (void)state;
    assert_close(probed("rule=fa; feedback=transpose; probes=angle", "angle", 2), 0, 1e-2);
    assert_true(probed("rule=fa; probes=angle", "angle", 2) > 45);
    assert_true(probed("rule=pc1; iterations=500; lr_y=0.1; probes=angle", "angle", 2) > 45);
}

/* None of these explodes. With frozen predictions the limit of stability is lr_y = 2. */
static void unstable_inference_is_told_from_stable(void **state) {
    (void)state;
    const char *const unstable[] = {
        "lr_y=2.05; iterations=8",
        "predictions=live; lr_y=0.5; init=he; iterations=8; activation=tanh",
        "rule=pc; lr_y=0.5; init=he; iterations=8; activation=tanh",
        "rule=ipc; lr_y=0.5; init=he; activation=tanh",
    };
    const char *const stable[] = {
        "lr_y=1.5",
        "lr_y=1; iterations=2",
        "lr_y=0.001",

        "predictions=live; lr_y=0.1; lambda_b=1; init=he",
        "rule=pc; lr_y=0.1; momentum_y=0.9; init=he",
        "rule=pc; lr_y=0.01; layers=12*fc8 fc10; init=he; iterations=12",
    };
    for (size_t i = 0; i < COUNT_OF(unstable); i++)
        if (!(probed(unstable[i], "unstable", 0) > 0))
            fail_msg("%s passed as stable", unstable[i]);
    for (size_t i = 0; i < COUNT_OF(stable); i++)
        if (probed(stable[i], "unstable", 0) != 0)
            fail_msg("%s counts as unstable", stable[i]);
}

static void a_probe_that_a_rule_cannot_serve_is_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"rule=backprop; probes=equilibrium", "iterations"}, {"rule=pc1; probes=energy", "errors"},
        {"rule=pc2_decay; probes=angle", "forward pass"},    {"rule=fipc3; probes=angle", "no gradient"},
        {"rule=fipc3; probes=equilibrium", "no gradient"},   {"rule=ff; probes=angle", "every link"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(tiny_open(settings_from("layers=fc9 fc10; %s", cases[i][0]), NULL, &error));
        assert_bad_input(&error, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_distance_has_its_closed_form),
        cmocka_unit_test(more_iterations_come_nearer),
        cmocka_unit_test(trials_leave_a_rule_that_updates_itself_as_it_was),
        cmocka_unit_test(the_angle_leaves_out_images_without_labels),
        cmocka_unit_test(the_angle_sees_backward_weights),
        cmocka_unit_test(unstable_inference_is_told_from_stable),
        cmocka_unit_test(a_probe_that_a_rule_cannot_serve_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
