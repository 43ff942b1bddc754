/* What a plan promises: an idle setting changes no bit, and a run stores what was foretold. */
#include "run/tiny.h"

#include "base/random.h"

#include <stdlib.h>

/* Two values for each key that can be idle, or that decides whether another is. */
static const char *const VALUES[][3] = {
    {"epochs", "0", "1"},
    {"epochs", "2", "1"},
    {"optimizer", "sgd", "adam"},
    {"sgd_momentum", "0", "0.5"},
    {"adam_beta2", "0.9", "0.99"},
    {"schedule", "cosine", "steps"},
    {"lr_final", "0", "0.5"},
    {"lr_w", "0.01", "0.02"},
    {"warmup", "0", "3"},
    {"weight_decay", "0", "0.1"},
    {"l2", "0", "0.1"},
    {"clip", "0", "0.001"},
    {"init", "normal", "he"},
    {"init_std", "0.05", "0.1"},
    {"init_gain", "1", "0.5"},
    {"shuffle", "true", "false"},
    {"translate", "0", "0.1"},
    {"rotate", "0", "10"},
    {"flip", "true", "false"},
    {"preview", "2", "3"},
    {"iterations", "0", "3"},
    {"lr_y", "0.1", "0.05"},
    {"momentum_y", "0", "0.3"},
    {"lambda_f", "1", "0.5"},
    {"lambda_b", "0", "0.1"},
    {"predictions", "live", "frozen"},
    {"sweep", "true", "false"},
    {"readout", "forward", "settle"},
    {"beta_c", "1", "0.5"},
    {"beta_r", "0", "0.1"},
    {"reconstruct_every", "1", "2"},
    {"feedback", "transpose", "reshape"},
    {"backend", "cpu", "ref"},
    {"kernels", "auto", "portable"},
    {"convolution", "winograd", "direct"},
    {"threads", "1", "2"},
    {"missing", "0", "0.5"},
    {"fill", "zero", "mean"},
    {"fill", "zero", "settle"},
    {"fill_layer", "2", "3"},
    {"reconstruct", "feedback", "settle"},
    {"generate", "auto", "settle"},
    {"settle_limit", "2", "3"},
    {"settle_tolerance", "0", "0.5"},
    {"linear_probe", "0", "10"},
    {"patience", "0", "1"},
    {"stop_on", "accuracy", "loss"},
    {"measure_every", "0", "2"},
    {"label_noise", "0", "0.5"},
    {"per_class", "0", "1"},
    {"task_epochs", "0", "1"},
    {"task_outputs", "separate", "shared"},
    {"train_limit", "0", "100"},
    {"test_limit", "0", "100"},
    {"pretrain_share", "0", "0.5"},
    {"pretrain_batch", "5", "10"},
    {"alpha", "0.4", "0.2"},
    {"beta", "1", "0.5"},
    {"lr_regression", "0.05", "0.01"},
    {"lr_generation", "0.005", "0.01"},
    {"lr_classifier", "0.005", "0.01"},
    {"pretrain_momentum", "0", "0.5"},
};

/* Takes the value if the rule and the data allow it. */
static bool try_value(json_t *given, const char *key, const char *value) {
    Error error;
    RunPlan plan;
    json_auto_t *tried = json_copy(given);
    json_object_set_new(tried, key, json_string(value));
    json_auto_t *settings = config_resolve(tried, NULL, &error);
    return settings && config_plan(settings, tiny_data(), &plan, &error) &&
           json_object_update(given, tried) == 0;
}

static Run *train_drawn(int rule, Random *random) {
    const int convolutional =
        !tiny_rule(rule, false) || (tiny_rule(rule, true) && random_below(random, 4) == 0);
    json_auto_t *given =
        tiny_settings(settings_from("%s; validation=4; settle_limit=2", tiny_rule(rule, convolutional)));
    for (size_t i = 0; i < COUNT_OF(VALUES); i++)
        if (random_below(random, 5) > 0)
            try_value(given, VALUES[i][0], VALUES[i][1 + random_below(random, 2)]);
    return tiny_train(json_incref(given), NULL);
}

static void assert_same_result(const Run *one, const Run *other) {
    char *rows[] = {metrics_text(run_metrics(one)), metrics_text(run_metrics(other))};
    ArrayFile weights[2] = {0};
    run_export_weights(one, &weights[0]);
    run_export_weights(other, &weights[1]);
    bool same = strcmp(rows[0], rows[1]) == 0 && weights[0].count == weights[1].count;
    for (int a = 0; same && a < weights[0].count; a++)
        same = !memcmp(weights[0].arrays[a].values, weights[1].arrays[a].values,
                       weights[0].arrays[a].count * sizeof(float));
    if (!same)
        fail_msg("%s\nand\n%s\ndiffer", settings_text(run_settings(one)), settings_text(run_settings(other)));
    for (int i = 0; i < 2; i++) {
        free(rows[i]);
        array_file_free(&weights[i]);
    }
}

static void change(json_t *given, const char *key) {
    for (size_t i = 0; i < COUNT_OF(VALUES); i++)
        if (strcmp(VALUES[i][0], key) == 0) {
            json_auto_t *before = json_incref(json_object_get(given, key));
            Error error;
            for (int choice = 1; choice <= 2; choice++) {
                try_value(given, key, VALUES[i][choice]);
                json_auto_t *now = config_resolve(given, NULL, &error);
                if (!json_equal(before, json_object_get(now, key)))
                    break;
            }
            return;
        }
    fail_msg("%s can be idle, and this test has no values for it", key);
}

static void idle_settings_change_no_bit(void **state) {
    (void)state;
    int rule_count = 1, changed = 0;
    while (rules[rule_count])
        rule_count++;
    enum { TRIALS = 60 };
    for (int trial = 0; trial < TRIALS; trial++) {
        Random random = random_stream(1, RANDOM_TEST, 0, trial);
        Run *run = train_drawn(trial % 2 ? 0 : trial / 2 % rule_count, &random);
        json_auto_t *idle = config_idle(run_settings(run), run_plan(run));
        json_t *given = json_deep_copy(run_settings(run));
        for (void *entry = json_object_iter(idle); entry; entry = json_object_iter_next(idle, entry))
            if (random_below(&random, 4) > 0)
                change(given, json_object_iter_key(entry));
        Run *other = tiny_train(given, NULL);
        assert_same_result(run, other);
        assert_string_equal(run_plan(run)->effect.hex, run_plan(other)->effect.hex);
        changed += strcmp(run_plan(run)->id.hex, run_plan(other)->id.hex) != 0;
        run_close(run);
        run_close(other);
    }
    assert_true(changed > TRIALS * 9 / 10);
}

static bool share_an_effect(const char *words, const char *change) {
    Error error;
    RunPlan plans[2];
    for (int i = 0; i < 2; i++) {
        json_auto_t *settings =
            tiny_settings(settings_from("layers=fc9 fc10; %s; %s", words, i ? change : ""));
        assert_true(config_plan(settings, tiny_data(), &plans[i], &error));
    }
    return strcmp(plans[0].effect.hex, plans[1].effect.hex) == 0;
}

static void only_idle_settings_share_an_effect(void **state) {
    (void)state;
    assert_true(share_an_effect("", "sgd_momentum=0.9"));
    assert_false(share_an_effect("optimizer=sgd", "sgd_momentum=0.9"));
    assert_true(share_an_effect("epochs=0", "lr_y=0.3; readout=settle"));
    assert_false(share_an_effect("epochs=0; lambda_b=1; readout=settle", "lr_y=0.3"));
    assert_false(share_an_effect("epochs=0; lambda_b=1", "readout=settle"));
    assert_false(share_an_effect("epochs=0; readout=settle", "lambda_b=1"));
    assert_false(share_an_effect("", "train_limit=20"));
    assert_false(share_an_effect("", "seed=2"));
}

static void check_products(const char *words) {
    static const char *const files[] = {"batches",   "confusion", "filters",
                                        "generated", "latent",    "reconstructions"};
    Error error;
    const char *folder = scratch_path("products");
    Run *run = tiny_train(settings_from("%s; epochs=2", words), folder);
    json_auto_t *products = config_products(run_settings(run), run_plan(run));
    const json_t *foretold = json_object_get(products, "metrics");
    const Metrics *metrics = run_metrics(run);
    size_t count = 0;
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++) {
        json_auto_t *stored =
            json_pack("{ss ss si}", "split", split_names[row->split], "name", row->name, "layer", row->layer);
        bool listed = false;
        for (size_t i = 0; i < json_array_size(foretold); i++)
            listed |= json_equal(stored, json_array_get(foretold, i));
        if (!listed)
            fail_msg("%s: %s of layer %d was not foretold", words, row->name, row->layer);
        count += row->epoch == 2;
    }
    assert_int_equal(count, json_array_size(foretold));
    char *names = json_dumps(json_object_get(products, "files"), 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s.csv", files[i]);
        assert_int_equal(path_exists(path_join(folder, name).text), strstr(names, files[i]) != NULL);
    }
    free(names);
    run_close(run);
    assert_true(folder_remove(folder, &error));
}

static void a_run_stores_what_was_foretold(void **state) {
    (void)state;
    for (int index = 0; rules[index]; index++)
        check_products(tiny_rule(index, !tiny_rule(index, false)));
    check_products("layers=fc9 fc10; iterations=70; probes=energy angle dead cost; validation=5; patience=3");
    check_products("layers=fc9 fc10; rule=pc; iterations=2; probes=energy; tasks=0-4 5-9; noise=0.1");
    check_products("layers=fc9 fc10; rule=backprop; missing=0.5; measure_every=1");
    check_products(
        "layers=fc9 fc10; rule=backprop; occlusion=0.5; fill=settle; reconstruct=settle; generate=settle;"
        "settle_limit=3; linear_probe=9; validation=3");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(idle_settings_change_no_bit),
                                       cmocka_unit_test(only_idle_settings_share_an_effect),
                                       cmocka_unit_test(a_run_stores_what_was_foretold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
