#include "learn/rig.h"

#include "base/memory.h"
#include "learn/optimizer.h"
#include "lua/rules.h"

#include <stdlib.h>

static const Setting run_keys[] = {
    {"rule", SETTING_TEXT, "dbpc"},
    {"batch", SETTING_INTEGER, "3", .high = SAMPLES},
    {"epochs", SETTING_INTEGER, "1", .high = 1000},
    {"data_label", SETTING_TEXT, ""},
    {"seed", SETTING_INTEGER, "1", .high = 1000},
    {"labels_per_class", SETTING_INTEGER, "0", .high = 1000},
    {0},
};

static json_t *resolve(const Rule *rule, const json_t *given) {
    const Setting *tables[8] = {0};
    int count = 0;
    for (; rule->settings[count]; count++)
        tables[count] = rule->settings[count];
    memcpy(tables + count,
           (const Setting *[]){run_keys, network_settings, optimizer_settings, backend_settings},
           4 * sizeof *tables);
    Error error;
    json_t *settings = settings_resolve(tables, given, NULL, &error);
    if (!settings)
        fail_msg("%s", error.message);
    return settings;
}

static void stir_vectors(const Rig *rig, Random *random) {
    each_parameter (p, &rig->learner.network) {
        float *values = rig_values(rig, p);
        for (size_t i = 0; p->spec.kind == WEIGHTS_CHANNELS && i < weights_count(&p->spec); i++)
            values[i] += (float)random_uniform(random, -0.2, 0.2);
        weights_write(rig->learner.network.backend, p->weights, 0, values);
        free(values);
    }
}

Rig *rig_create(json_t *given, Shape image) {
    Rig *rig = allocate(1, sizeof *rig);
    Error error;
    lua_rules_install();
    const Rule *rule = rule_find(given, &error);
    assert_non_null(rule);
    json_object_set_new(given, "threads", json_integer(1));
    if (!json_object_get(given, "backend"))
        json_object_set_new(given, "device", json_string(TEST_DEVICE));
    rig->settings = resolve(rule, given);
    json_decref(given);

    Learner *learner = &rig->learner;
    Architecture *architecture = &learner->network.architecture;
    assert_true(learner_plan(learner, rule, rig->settings, &error) && learner_fit(learner, image, &error));
    learner->whole_batches = true;
    learner->clock = (Clock){1, 1, 1, 1, 0};
    assert_true(learner_create(learner, SAMPLES, &error));
    rig->lane = learner_lane(learner, &(Slice){learner->network.backend, .samples = SAMPLES});

    Random random = random_stream(7, RANDOM_TEST, 0, 0);
    const int classes = architecture->shapes[architecture->layers].channels;
    assert_true(shape_size(image) <= MOST_PIXELS && classes <= MOST_CLASSES);
    for (size_t i = 0; i < SAMPLES * shape_size(image); i++)
        rig->images[i] = (float)random_uniform(&random, 0, 1);
    for (int n = 0; n < SAMPLES; n++)
        rig->labels[n * classes + n % classes] = 1;
    tensor_write(&rig->lane->slice, rig->lane->image, rig->images);
    tensor_write(&rig->lane->slice, rig->lane->label, rig->labels);
    stir_vectors(rig, &random);
    return rig;
}

void rig_destroy(Rig *rig) {
    learner_destroy(&rig->learner);
    json_decref(rig->settings);
    free(rig);
}

void rig_step(Rig *rig) {
    learner_step(rig->lane);
}

float *rig_values(const Rig *rig, const Parameter *parameter) {
    float *values = allocate(weights_count(&parameter->spec), sizeof(float));
    weights_read(rig->learner.network.backend, parameter->weights, 0, values);
    return values;
}

float *rig_gradient(const Rig *rig, const Parameter *parameter, Route route) {
    float *values = allocate(weights_count(&parameter->spec), sizeof(float));
    if (parameter->spec.learns[route])
        weights_take_gradient(rig->learner.network.backend, parameter->weights, route, SAMPLES, values);
    return values;
}
