/* Settings meet the data: a run's sizes, its checks and its identity. */
#include "run/state.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/spelling.h"

#include <stdlib.h>
#include <string.h>

static const size_t LARGEST_WEIGHTS_FILE = (size_t)16 << 30;
static const long long MOST_PARAMETERS = 2000000000;

static bool check_memory(Learner *learner, RunPlan *plan, Error *error) {
    const long long batch = setting_integer(learner->settings, "batch");
    const int images = plan->train_images;
    double needed;
    if (!learner_count_bytes(learner, images > 0 && images < batch ? images : (int)batch, &needed, error))
        return false;
    if (has_patience(learner->settings)) /* the best weights, and a checkpoint's copy of them */
        each_parameter (p, &learner->network)
            needed += 2.0 * (double)weights_count(&p->spec) * sizeof(float);
    plan->bytes = needed += plan->bytes; /* so far, what measuring takes */
    const double available = (double)machine_memory();
    return needed <= available || bad_input(error,
                                            "this network needs about %.1f GB of memory, and %.1f GB are "
                                            "available; reduce layers, batch or threads",
                                            needed / 1e9, available / 1e9);
}

bool config_digest_weights(const char *path, Digest *digest, Error *error) {
    size_t size;
    char *bytes = file_read(path, LARGEST_WEIGHTS_FILE, &size, error);
    if (!placed(bytes, error, "init_from needs a file such as RUN/weights.safetensors"))
        return false;
    *digest = digest_of(bytes, size);
    free(bytes);
    return true;
}

static Digest digest_of_settings(const json_t *settings) {
    char *text = settings_text(settings);
    const Digest digest = digest_of(text, strlen(text));
    free(text);
    return digest;
}

/* A NULL value stands for the default. */
static void add_setting(json_t *identity, const Rule *rule, const Setting *setting, json_t *value) {
    if (setting->role == ROLE_CONTENT || setting->role == ROLE_SPEED)
        return;
    json_auto_t *by_default = setting_default(setting);
    const bool is_default = !value || json_equal(value, by_default);
    if (!is_default || setting->role == ROLE_ALWAYS || released_names_default(rule, setting->name))
        json_object_set(identity, setting->name, is_default ? by_default : value);
    else
        json_object_del(identity, setting->name);
}

static void add_mends(json_t *identity, const Mends *mends) {
    for (int i = 0; i < mends->count; i++) {
        json_auto_t *key = json_sprintf("mended %s", mends->names[i]);
        json_object_set_new(identity, json_string_value(key), json_true());
    }
}

static bool identify(const Learner *learner, const Dataset *data, const Digest *start, Stratified stratified,
                     RunPlan *plan, Error *error) {
    json_auto_t *identity = json_pack("{si ss}", "arithmetic", ARITHMETIC_VERSION, "data", data->hash.hex);
    const Rule *rule = learner->rule;
    auto_free Setting *rows = config_rows(rule);
    for (const Setting *row = rows; row->name; row++)
        add_setting(identity, rule, row, json_object_get(learner->settings, row->name));
    const char *source = rule->essence ? rule->essence : rule->source;
    if (source)
        json_object_set_new(identity, "rule", json_string(digest_of(source, strlen(source)).hex));
    if (stratified.train || stratified.test)
        json_object_set_new(identity, "dealt", json_pack("[bb]", stratified.train, stratified.test));
    add_mends(identity, &learner->mends);
    add_mends(identity, &plan->mends);
    const char *path = setting_text(learner->settings, "init_from");
    Digest read;
    if (path[0] && !start && !config_digest_weights(path, &read, error))
        return false;
    if (path[0])
        json_object_set_new(identity, "init_from", json_string(start ? start->hex : read.hex));
    plan->id = digest_of_settings(identity);

    json_auto_t *as_released = json_copy(identity);
    released_identity(learner, as_released);
    plan->released_id = digest_of_settings(as_released);

    json_auto_t *ineffective = config_ineffective(learner->settings, plan);
    for (const Setting *row = rows; row->name; row++)
        if (json_object_get(ineffective, row->name))
            add_setting(identity, rule, row, NULL);
    plan->effect = digest_of_settings(identity);
    return true;
}

static bool check_outputs(const Learner *learner, const Dataset *data, Error *error) {
    const json_t *settings = learner->settings;
    const Architecture *architecture = &learner->network.architecture;
    const int outputs = architecture->shapes[architecture->layers].channels;
    Tasks tasks;
    if (!tasks_parse(settings, &tasks, error) || !tasks_check(&tasks, settings, data, error))
        return false;
    const int needed = tasks.count ? tasks.outputs : data->classes;
    return !learner->classifies || outputs >= needed ||
           bad_input(error, "layers ends in fc%d, but the labels of %s go up to %d; end it in fc%d", outputs,
                     setting_text(settings, "data"), needed - 1, needed);
}

static RunPlan outline(Learner *learner, Shape image) {
    const Architecture *architecture = &learner->network.architecture;
    RunPlan plan = {
        .parameters = learner->network.trained_numbers,
        .layers = architecture->layers,
        .image = image,
        .classifies = learner->classifies,
        .reads_out = learner->rule->readout != NULL,
        .generates = learner->rule->generate || !setting_is(learner->settings, "generate", "auto"),
        .reconstructs = setting_is(learner->settings, "reconstruct", "settle") ? 2 : learner->reconstructs};
    for (int i = 0; i < learner->network.parameter_count; i++) {
        const WeightsSpec *spec = &learner->network.parameters[i].spec;
        plan.has_kernels |= spec->kind != WEIGHTS_DENSE && spec->kind != WEIGHTS_CHANNELS;
    }
    return plan;
}

static bool fit(const json_t *settings, const Dataset *data, const Digest *start, Learner *learner,
                RunPlan *plan, Error *error) {
    Architecture *architecture = &learner->network.architecture;
    const Rule *rule = rule_find(settings, error);
    if (!rule || !learner_plan(learner, rule, settings, error) || !learner_fit(learner, data->shape, error))
        return false;
    *plan = outline(learner, data->shape);
    if (!labels_plan(learner, data, plan, error) || !check_outputs(learner, data, error))
        return false;
    if (plan->parameters > MOST_PARAMETERS)
        return bad_input(error, "layers has %lld parameters on these images, and the limit is %lld",
                         plan->parameters, MOST_PARAMETERS);
    Stratified stratified;
    if (!subsets_plan(learner, data, plan, &stratified, error) ||
        !measuring_plan(learner, data, plan, error) || !stopping_plan(settings, plan, error))
        return false;
    const double epochs = (double)setting_integer(settings, "epochs");
    if (epochs > 0 && setting_text(settings, "tasks")[0] && !setting_is(settings, "schedule", "constant"))
        mends_note(&plan->mends, "a schedule for each task");
    if (learner->network.wiring.v_carries_errors && setting_has_word(settings, "probes", "angle"))
        mends_note(&plan->mends, "angle with backward weights");
    const double passes = epochs * learner->passes * plan->train_images +
                          (epochs + 3) * ((double)plan->validation_images + plan->test_images);
    for (int l = 1; l < architecture->layers; l++)
        plan->operations += passes * architecture->links[l].multiply_adds;
    return identify(learner, data, start, stratified, plan, error);
}

bool plan_has_id(const RunPlan *plan, const char *id) {
    return strcmp(id, plan->id.hex) == 0 || strcmp(id, plan->released_id.hex) == 0;
}

bool config_fit(const json_t *settings, const Dataset *data, Learner *learner, RunPlan *plan, Error *error) {
    return fit(settings, data, NULL, learner, plan, error) && check_memory(learner, plan, error);
}

bool config_plan(const json_t *settings, const Dataset *data, RunPlan *plan, Error *error) {
    Learner learner = {0};
    const bool planned = config_fit(settings, data, &learner, plan, error);
    learner_destroy(&learner);
    return planned;
}

bool config_plan_from(const json_t *settings, const Dataset *data, const Digest *start, RunPlan *plan,
                      Error *error) {
    Learner learner = {0};
    const bool planned = fit(settings, data, start, &learner, plan, error);
    learner_destroy(&learner);
    return planned;
}
