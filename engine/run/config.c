#include "run/config.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/setting_lists.h"
#include "learn/optimizer.h"
#include "run/state.h"

#include <stdlib.h>
#include <string.h>

enum { RULE_TABLES = COUNT_OF(((Rule *)0)->settings), MOST_TABLES = 16 };
static const size_t LARGEST_WEIGHTS_FILE = (size_t)16 << 30;
static const long long MOST_PARAMETERS = 2000000000;

static const Setting training_settings[] = {
    {"rule", SETTING_TEXT, "dbpc", .help = "the learning rule"},
    {"epochs", SETTING_INTEGER, "10", "passes over the training images; 0 only measures", .high = 100000},
    {"batch", SETTING_INTEGER, "32", "images for each update; a short last batch is used", 1,
     .high = 1 << 20},
    {"seed", SETTING_INTEGER, "1", "decides the starting weights, the order and the augmentation",
     .high = 1e15},
    {"shuffle", SETTING_FLAG, "true", .help = "a new order in each epoch"},
    {"validation", SETTING_INTEGER, "0", "training images held out, the same ones for every seed",
     .high = 2e9},
    {"train_limit", SETTING_INTEGER, "0",
     "use at most N training images: the first, if they are a fair sample; 0 for all", .high = 2e9},
    {"test_limit", SETTING_INTEGER, "0", "likewise for the test images", .high = 2e9},
    {"translate", SETTING_REAL, "0", "augmentation: the largest shift, as a fraction of the side", .high = 1},
    {"rotate", SETTING_REAL, "0", "augmentation: the largest turn, in degrees", .high = 180},
    {"flip", SETTING_FLAG, "false", .help = "augmentation: mirror half of the images"},
    {"input_mean", SETTING_REAL, "0", "input = (pixel / 255 - input_mean) / input_std", -100, .high = 100},
    {"input_std", SETTING_REAL, "1", "see input_mean", 1e-6, .high = 1e6},
    {"readout", SETTING_CHOICE, "forward", "how an image is classified", .choices = "forward"},
    {"preview", SETTING_INTEGER, "1000", "images reconstructed after each epoch but the last; 0 for all",
     .high = 2e9},
    {"probes", SETTING_WORDS, "", "further measurements after each epoch", .choices = "dead cost"},
    {0},
};

static const Setting measuring_settings[] = {
    {"noise", SETTING_REAL, "0", "when measuring: the deviation of noise on intensities from 0 to 1",
     .high = 10},
    {"occlusion", SETTING_REAL, "0", "when measuring: a black square's side, as a fraction of the image's",
     .high = 1},
    {"missing", SETTING_REAL, "0", "when measuring: the share of pixels that are hidden at random", .high = 1,
     .role = ROLE_ADDITION},
    {"fill", SETTING_CHOICE, "zero",
     "what replaces hidden pixels: black, the mean training image, the known ones nearby, or inference",
     .choices = "zero mean neighbours settle", .role = ROLE_ADDITION},
    {"fill_layer", SETTING_INTEGER, "2", "filled or generated images settle until this layer gives them back",
     2, .high = MAX_LINKS + 1, .role = ROLE_ADDITION},
    {"reconstruct", SETTING_CHOICE, "feedback", "one pass down, or hold a layer and infer the image below it",
     .choices = "feedback settle", .role = ROLE_ADDITION},
    {"generate", SETTING_CHOICE, "auto",
     "an image from each label; auto is the rule's own way, if it has one", .choices = "auto feedback settle",
     .role = ROLE_ADDITION},
    {"settle_limit", SETTING_INTEGER, "2000", "the most iterations that an image may take to settle", 1,
     .high = 100000, .role = ROLE_ADDITION},
    {"settle_tolerance", SETTING_REAL, "1e-6",
     "a held layer's squared error that is low enough, as a share of its square", .high = 1,
     .role = ROLE_ADDITION},
    {"linear_probe", SETTING_INTEGER, "0",
     "at the end, fit a linear classifier to each layer on N training images", .high = 2e9,
     .role = ROLE_ADDITION},
    {0},
};

static const Setting protocol_settings[] = {
    {"patience", SETTING_INTEGER, "0",
     "stop after N epochs with no better result on validation, and keep the best weights; 0 never stops",
     .high = 100000, .role = ROLE_ADDITION},
    {"stop_on", SETTING_CHOICE, "accuracy", "that result; psnr is the last layer's",
     .choices = "accuracy loss psnr", .role = ROLE_ADDITION},
    {"measure_every", SETTING_INTEGER, "0", "also measure after every N batches, into batches.csv",
     .high = 1e9, .role = ROLE_ADDITION},
    {"per_class", SETTING_INTEGER, "0", "train on N images of each class, drawn by the seed; 0 for all",
     .high = 2e9, .role = ROLE_ADDITION},
    {"label_noise", SETTING_REAL, "0", "the chance that a training image gets another class's label",
     .high = 1, .role = ROLE_ADDITION},
    {"tasks", SETTING_TEXT, "", "groups of classes that are trained on in turn, such as \"0-4 5-9\"",
     .role = ROLE_ADDITION},
    {"task_epochs", SETTING_INTEGER, "0", "epochs in a task's turn, round and round; 0 gives each one turn",
     .high = 100000, .role = ROLE_ADDITION},
    {"task_outputs", SETTING_CHOICE, "separate", "shared: every task's n-th class uses the n-th output",
     .choices = "separate shared", .role = ROLE_ADDITION},
    {0},
};

const char *const test_time_keys[] = {
    "readout",      "iterations",       "test_iterations", "lr_y", "lambda_f",   "lambda_b",    "predictions",
    "noise",        "occlusion",        "missing",         "fill", "fill_layer", "reconstruct", "generate",
    "settle_limit", "settle_tolerance", "linear_probe",    NULL,
};

const Setting *const common_settings[] = {
    training_settings, measuring_settings, protocol_settings, data_settings,
    network_settings,  optimizer_settings, backend_settings,  NULL,
};

typedef struct {
    const Setting *list[MOST_TABLES];
} Tables;

static Tables tables_of(const Rule *rule) {
    Tables tables = {{0}};
    int count = 0;
    for (int i = 0; i < RULE_TABLES && rule->settings[i]; i++)
        tables.list[count++] = rule->settings[i];
    memcpy(tables.list + count, common_settings, sizeof common_settings);
    return tables;
}

bool config_rule_help(int index, RuleHelp *help) {
    for (int i = 0; i <= index; i++)
        if (!rules[i])
            return false;
    *help = (RuleHelp){rules[index]->name, rules[index]->summary, rules[index]->settings};
    return true;
}

static json_t *refuse_at(const json_t *places, const char *key, Error *error) {
    const char *place = json_string_value(json_object_get(places, key));
    if (place)
        error_place(error, "%s", place);
    return NULL;
}

/* A key that this rule lacks but another has is no misspelling, and gets a message of its own. */
static const char *foreign_key(const Rule *rule, const Tables *tables, const json_t *given, Error *error) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)given, key, value) {
        if (setting_find(tables->list, key))
            continue;
        for (const Rule *const *other = rules; *other; other++)
            if (setting_find((*other)->settings, key)) {
                bad_input(error, "rule %s has no setting '%s'; it belongs to %s", rule->name, key,
                          (*other)->name);
                return key;
            }
    }
    return NULL;
}

json_t *config_convert(const json_t *given, const json_t *places, Error *error) {
    const Rule *rule = rule_find(given, error);
    if (!rule)
        return refuse_at(places, "rule", error);
    const Tables tables = tables_of(rule);
    const char *culprit = foreign_key(rule, &tables, given, error);
    return culprit ? refuse_at(places, culprit, error) : settings_resolve(tables.list, given, places, error);
}

json_t *config_resolve(const json_t *given, const json_t *places, Error *error) {
    json_auto_t *settings = config_convert(given, places, error);
    if (!settings)
        return NULL;
    Tasks tasks;
    if (!tasks_parse(settings, &tasks, error))
        return refuse_at(places, "tasks", error);
    Learner learner = {0};
    const char *culprit = !learner_plan(&learner, rule_find(settings, error), settings, error)
                              ? "layers"
                              : settings_fit_lists(settings, learner.network.architecture.layers - 1,
                                                   setting_integer(settings, "epochs"), error);
    learner_destroy(&learner);
    return culprit ? refuse_at(places, culprit, error) : json_incref(settings);
}

json_t *config_for_measuring(const json_t *settings, const json_t *overrides, const json_t *places,
                             Error *error) {
    json_auto_t *given = json_copy((json_t *)settings);
    /* How it was computed belongs to the machine that trained it. */
    json_object_del(given, "threads");
    json_object_del(given, "kernels");
    json_object_del(given, "probes");
    json_object_set_new(given, "epochs", json_integer(0));
    if (overrides)
        json_object_update(given, (json_t *)overrides);
    return config_resolve(given, places, error);
}

int config_links(const char *layers, Error *error) {
    Architecture architecture = {0};
    const int links =
        architecture_read(&architecture, layers, ACTIVATION_RELU, error) ? architecture.layers - 1 : 0;
    architecture_free(&architecture);
    return links;
}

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
    if (!subsets_plan(settings, data, plan, &dealt, error) || !stopping_check(settings, plan, error) ||
        !inference_check(learner, error) || !linear_probe_check(learner, plan, error))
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
