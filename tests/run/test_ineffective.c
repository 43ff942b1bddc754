/* What a plan promises: an ineffective setting changes no bit, and a run stores what was foretold. */
#include "run/tiny.h"

#include "base/memory.h"
#include "base/random.h"
#include "learn/rule.h"

#include <stdlib.h>

/* One of the row's examples or choices, to be freed; NULL if it has none. */
static char *draw_value(const Setting *row, Random *random) {
    const char *values = row->examples               ? row->examples
                         : row->type == SETTING_FLAG ? "true false"
                                                     : row->choices;
    const char *separator = row->examples ? "; " : " ";
    if (!values)
        return NULL;
    int count = 1;
    for (const char *at = values; (at = strstr(at, separator)); at++)
        count++;
    for (int skipped = random_below(random, count); skipped > 0; skipped--)
        values = strstr(values, separator) + strlen(separator);
    const char *end = strstr(values, separator);
    const size_t length = end ? (size_t)(end - values) : strlen(values);
    return memcpy(allocate(length + 1, 1), values, length);
}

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
    auto_free Setting *rows = config_rows(tiny_rule_at(rule));
    for (const Setting *row = rows; row->name; row++) {
        auto_free char *value = draw_value(row, random);
        const bool is_timed = value && words_have(value, "cost");
        if (value && !is_timed && row->role != ROLE_CONTENT && random_below(random, 5) > 0)
            try_value(given, row->name, value);
    }
    return tiny_train(json_incref(given), NULL);
}

static void fail_with_differences(const json_t *one, const json_t *other) {
    json_t *differences = json_object(), *value;
    const char *key;
    json_object_foreach((json_t *)other, key, value) {
        if (!json_equal(value, json_object_get(one, key)))
            json_object_set(differences, key, value);
    }
    puts(settings_text(one));
    fail_msg("the run above is changed by %s", settings_text(differences));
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
        fail_with_differences(run_settings(one), run_settings(other));
    for (int i = 0; i < 2; i++) {
        free(rows[i]);
        array_file_free(&weights[i]);
    }
}

static bool is_ineffective(const json_t *given, const char *key) {
    Error error;
    RunPlan plan;
    json_auto_t *settings = config_resolve(given, NULL, &error);
    assert_true(config_plan(settings, tiny_data(), &plan, &error));
    json_auto_t *ineffective = config_ineffective(settings, &plan);
    return json_object_get(ineffective, key);
}

/* A setting's own value can decide whether it matters, as a limit's does. */
static void change(json_t *given, const Rule *rule, const char *key, Random *random) {
    const Setting row = config_row(rule, key);
    json_auto_t *before = json_incref(json_object_get(given, key));
    for (int attempt = 0; attempt < 4; attempt++) {
        auto_free char *value = draw_value(&row, random);
        if (!value)
            fail_msg("%s can be ineffective, so its row needs examples", key);
        json_auto_t *text = json_string(value), *converted = setting_convert(&row, text, &(Error){0});
        if (!json_equal(before, converted) && try_value(given, key, value) && is_ineffective(given, key))
            return;
        json_object_set(given, key, before);
    }
}

static void ineffective_settings_change_no_bit(void **state) {
    (void)state;
    int rule_count = 1, changed = 0;
    while (tiny_rule_at(rule_count))
        rule_count++;
    enum { TRIALS = 60 };
    assert_true(TRIALS / 2 >= rule_count);
    for (int trial = 0; trial < TRIALS; trial++) {
        Random random = random_stream(1, RANDOM_TEST, 0, trial);
        Run *run = train_drawn(trial % 2 ? 0 : trial / 2 % rule_count, &random);
        json_auto_t *ineffective = config_ineffective(run_settings(run), run_plan(run));
        json_t *given = json_deep_copy(run_settings(run));
        for (void *entry = json_object_iter(ineffective); entry;
             entry = json_object_iter_next(ineffective, entry))
            if (random_below(&random, 4) > 0)
                change(given, rule_find(given, &(Error){0}), json_object_iter_key(entry), &random);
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

static void only_ineffective_settings_share_an_effect(void **state) {
    (void)state;
    assert_true(share_an_effect("", "sgd_momentum=0.9"));
    assert_false(share_an_effect("optimizer=sgd", "sgd_momentum=0.9"));
    assert_true(share_an_effect("rule=fa; epochs=0", "l2=0.1"));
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
        count += row->epoch == run_weights_epoch(run);
    }
    /* Its iterations are passes of learning, which leave no gradient to judge stability by. */
    const bool lacks_one = setting_is(run_settings(run), "rule", "fipc3");
    assert_int_equal(count + lacks_one, json_array_size(foretold));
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
    for (int index = 0; tiny_rule_at(index); index++)
        check_products(tiny_rule(index, !tiny_rule(index, false)));
    check_products("layers=fc9 fc10; iterations=70; probes=energy angle dead cost; validation=5; patience=3");
    check_products("layers=fc9 fc10; rule=pc; iterations=2; probes=energy; tasks=0-4 5-9; noise=0.1");
    check_products("layers=fc9 fc10; rule=backprop; missing=0.5; measure_every=1");
    check_products(
        "layers=fc9 fc10; rule=backprop; occlusion=0.5; fill=settle; reconstruct=settle; generate=settle;"
        "settle_limit=3; linear_probe=9; validation=3");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ineffective_settings_change_no_bit),
                                       cmocka_unit_test(only_ineffective_settings_share_an_effect),
                                       cmocka_unit_test(a_run_stores_what_was_foretold)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
