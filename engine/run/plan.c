/* Settings meet the data: a run's sizes, its checks and its identity. */
#include "run/state.h"

#include "base/machine.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static const size_t LARGEST_WEIGHTS_FILE = (size_t)16 << 30;
static const long long MOST_PARAMETERS = 2000000000;

static bool check_memory(Learner *learner, const RunPlan *plan, Error *error) {
    const long long batch = setting_integer(learner->settings, "batch");
    const int images = plan->train_images;
    double needed;
    if (!learner_count_bytes(learner, images > 0 && images < batch ? images : (int)batch, &needed, error))
        return false;
    const double available = (double)machine_memory();
    return needed <= available || bad_input(error,
                                            "this network needs about %.1f GB of memory, and %.1f GB are "
                                            "available; reduce layers, batch or threads",
                                            needed / 1e9, available / 1e9);
}

static json_t *default_of(const Setting *setting) {
    Error unused;
    json_auto_t *text = json_string(setting->standard);
    return setting_convert(setting, text, &unused);
}

/* Takes over `value`. */
static void add_to_identity(json_t *identity, const Setting *setting, json_t *value) {
    json_auto_t *standard = setting->role == ROLE_ADDITION ? default_of(setting) : NULL;
    if (setting->role == ROLE_RESULT || (standard && !json_equal(value, standard)))
        json_object_set(identity, setting->name, value);
    json_decref(value);
}

bool config_digest_weights(const char *path, Digest *digest, Error *error) {
    size_t size;
    char *bytes = file_read(path, LARGEST_WEIGHTS_FILE, &size, error);
    if (!bytes)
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

static bool identify(const Learner *learner, const Dataset *data, const Digest *start, Dealt dealt,
                     RunPlan *plan, Error *error) {
    json_auto_t *identity = json_pack("{si ss}", "arithmetic", ARITHMETIC_VERSION, "data", data->hash.hex);
    const Tables tables = tables_of(learner->rule);
    for (const Setting *const *table = tables.list; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++)
            add_to_identity(identity, setting,
                            json_incref(json_object_get(learner->settings, setting->name)));
    const char *source = learner->rule->source;
    if (source)
        json_object_set_new(identity, "rule", json_string(digest_of(source, strlen(source)).hex));
    if (dealt.train || dealt.test)
        json_object_set_new(identity, "dealt", json_pack("[bb]", dealt.train, dealt.test));
    const char *path = setting_text(learner->settings, "init_from");
    Digest read;
    if (path[0] && !start && !config_digest_weights(path, &read, error))
        return false;
    if (path[0])
        json_object_set_new(identity, "init_from", json_string(start ? start->hex : read.hex));
    plan->id = digest_of_settings(identity);

    json_auto_t *idle = config_idle(learner->settings, plan);
    for (void *entry = json_object_iter(idle); entry; entry = json_object_iter_next(idle, entry)) {
        const Setting *setting = setting_find(tables.list, json_object_iter_key(entry));
        json_object_del(identity, setting->name);
        add_to_identity(identity, setting, default_of(setting));
    }
    plan->effect = digest_of_settings(identity);
    return true;
}

static bool check_outputs(const Learner *learner, const Dataset *data, Error *error) {
    const json_t *settings = learner->settings;
    const Architecture *architecture = &learner->network.architecture;
    const int outputs = architecture->shapes[architecture->layers].channels;
    Tasks tasks;
    if (!tasks_parse(settings, &tasks, error) || !tasks_check(&tasks, settings, data->classes, error))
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
        const bool kernel = spec->kind != WEIGHTS_DENSE && spec->kind != WEIGHTS_CHANNELS;
        plan.has_kernels |= kernel;
        plan.has_3x3_kernels |= kernel && spec->kernel == 3;
    }
    return plan;
}

static bool fit(const json_t *settings, const Dataset *data, const Digest *start, Learner *learner,
                RunPlan *plan, Error *error) {
    Architecture *architecture = &learner->network.architecture;
    const Rule *rule = rule_find(settings, error);
    if (!rule || !learner_plan(learner, rule, settings, error) || !learner_fit(learner, data->shape, error) ||
        !check_outputs(learner, data, error))
        return false;
    *plan = outline(learner, data->shape);
    if (plan->parameters > MOST_PARAMETERS)
        return bad_input(error, "layers has %lld parameters on these images, and the limit is %lld",
                         plan->parameters, MOST_PARAMETERS);
    Dealt dealt;
    if (!subsets_plan(settings, data, plan, &dealt, error) || !measuring_plan(learner, data, plan, error) ||
        !stopping_check(settings, plan, error))
        return false;
    const double epochs = (double)setting_integer(settings, "epochs");
    const double passes = epochs * learner->passes * plan->train_images +
                          (epochs + 3) * ((double)plan->validation_images + plan->test_images);
    for (int l = 1; l < architecture->layers; l++)
        plan->operations += passes * architecture->links[l].multiply_adds;
    return identify(learner, data, start, dealt, plan, error);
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
