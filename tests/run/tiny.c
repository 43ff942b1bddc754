#include "run/tiny.h"

#include "lua/rules.h"

#include <stdlib.h>

static Dataset data;

__attribute__((constructor)) static void install_rules(void) {
    lua_rules_install();
}

static void release_data(void) {
    dataset_free(&data);
}

json_t *tiny_settings(json_t *given) {
    Error error;
    json_object_set_new(given, "data", json_string(DBPC_SOURCE_DIR "/tests/conformance/tuned-dense/data"));
    if (!json_object_get(given, "device") && !json_object_get(given, "backend"))
        json_object_set_new(given, "device", json_string(TEST_DEVICE));
    json_t *settings = config_resolve(given, NULL, &error);
    json_decref(given);
    if (!settings)
        fail_msg("%s", error.message);
    return settings;
}

const Dataset *tiny_data(void) {
    if (!data.train.count) {
        Error error;
        json_auto_t *settings = tiny_settings(json_object());
        assert_true(dataset_load(settings, &data, &error));
        atexit(release_data);
    }
    return &data;
}

Run *tiny_open(json_t *given, const char *folder, Error *error) {
    json_auto_t *settings = tiny_settings(given);
    return run_open(settings, tiny_data(), folder, error);
}

Run *tiny_train(json_t *given, const char *folder) {
    Error error;
    Run *run = tiny_open(given, folder, &error);
    while (run && run_outcome(run) == OUTCOME_RUNNING && run_epoch(run, NULL, NULL, &error)) {
    }
    if (!run || run_outcome(run) == OUTCOME_RUNNING)
        fail_msg("%s", error.message);
    return run;
}

const Rule *tiny_rule_at(int index) {
    RuleNames names = rule_names();
    char *rest = names.text, *name = strsep(&rest, " ");
    while (name && index-- > 0)
        name = strsep(&rest, " ");
    json_auto_t *given = name ? json_pack("{ss}", "rule", name) : NULL;
    return given ? rule_find(given, &(Error){0}) : NULL;
}

const char *tiny_rule(int index, bool convolutional) {
    static const char *const shortened[] = {"iterations", "test_iterations", "generate_iterations"};
    static char words[512];
    const Rule *rule = tiny_rule_at(index);
    const bool needs_skips = strcmp(rule->name, "mupc") == 0;
    if (needs_skips && convolutional)
        return NULL;
    const char *dense = needs_skips ? "fc12 res(fc12) fc10" : "fc70 fc12 fc10";
    int length = snprintf(words, sizeof words,
                          "rule=%s; layers=%s; epochs=2; batch=10; rotate=10; translate=0.1; lr_w=0.01;",
                          rule->name, convolutional ? "conv5 conv9 pool2 fc10" : dense);
    for (size_t i = 0; i < COUNT_OF(shortened); i++)
        if (setting_find(rule->settings, shortened[i]))
            length += snprintf(words + length, sizeof words - length, "%s=5;", shortened[i]);
    Error error;
    json_auto_t *given = settings_from("%s", words), *settings = config_resolve(given, NULL, &error);
    if (!settings)
        assert_bad_input(&error, "layers");
    return settings ? words : NULL;
}
