#include "run/config.h"

#include "base/memory.h"
#include "base/setting_lists.h"
#include "learn/optimizer.h"
#include "run/state.h"

#include <string.h>

enum { RULE_TABLES = COUNT_OF(((Rule *)0)->settings) };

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
    {"reconstruct_limit", SETTING_INTEGER, "0",
     "reconstruct at most N images of a split, after the last epoch too; 0 for all", .high = 2e9,
     .role = ROLE_ADDITION},
    {"skip", SETTING_WORDS, "", "what is not measured: the test split, or the scores of reconstructions",
     .choices = "test reconstructions", .role = ROLE_ADDITION},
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
    "readout",
    "iterations",
    "test_iterations",
    "lr_y",
    "lambda_f",
    "lambda_b",
    "predictions",
    "noise",
    "occlusion",
    "missing",
    "fill",
    "fill_layer",
    "reconstruct",
    "generate",
    "settle_limit",
    "settle_tolerance",
    "linear_probe",
    "reconstruct_limit",
    NULL,
};

const Setting *const common_settings[] = {
    training_settings, measuring_settings, protocol_settings, data_settings,
    network_settings,  optimizer_settings, backend_settings,  NULL,
};

Tables tables_of(const Rule *rule) {
    Tables tables = {{0}};
    int count = 0;
    for (int i = 0; i < RULE_TABLES && rule->settings[i]; i++)
        tables.list[count++] = rule->settings[i];
    memcpy(tables.list + count, common_settings, sizeof common_settings);
    return tables;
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
    json_object_del(given, "device");
    json_object_del(given, "precision");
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
