#include "run/config.h"

#include "base/memory.h"
#include "learn/optimizer.h"
#include "run/state.h"

#include <stdlib.h>
#include <string.h>

enum { RULE_TABLES = COUNT_OF(((Rule *)0)->settings), MOST_TABLES = 16 };
static const size_t LARGEST_WEIGHTS_FILE = (size_t)16 << 30;
static const long long MOST_PARAMETERS = 2000000000;

static const Setting run_settings[] = {
    {"rule", SETTING_TEXT, "dbpc", .help = "the learning rule"},
    {"epochs", SETTING_INTEGER, "10", "passes over the training images; 0 only measures", .high = 100000},
    {"batch", SETTING_INTEGER, "32", "images for each update; a short last batch is used", 1,
     .high = 1 << 20},
    {"seed", SETTING_INTEGER, "1", "decides the starting weights, the order and the augmentation",
     .high = 1e15},
    {"shuffle", SETTING_FLAG, "true", .help = "a new order in each epoch"},
    {"validation", SETTING_INTEGER, "0", "training images held out, the same ones for every seed",
     .high = 2e9},
    {"train_limit", SETTING_INTEGER, "0", "use at most the first N training images; 0 for all", .high = 2e9},
    {"test_limit", SETTING_INTEGER, "0", "use at most the first N test images; 0 for all", .high = 2e9},
    {"translate", SETTING_REAL, "0", "augmentation: the largest shift, as a fraction of the side", .high = 1},
    {"rotate", SETTING_REAL, "0", "augmentation: the largest turn, in degrees", .high = 180},
    {"flip", SETTING_FLAG, "false", .help = "augmentation: mirror half of the images"},
    {"input_mean", SETTING_REAL, "0", "input = (pixel / 255 - input_mean) / input_std", -100, .high = 100},
    {"input_std", SETTING_REAL, "1", "see input_mean", 1e-6, .high = 1e6},
    {"readout", SETTING_CHOICE, "forward", "how an image is classified", .choices = "forward"},
    {"noise", SETTING_REAL, "0", "when measuring: the deviation of noise on intensities from 0 to 1",
     .high = 10},
    {"occlusion", SETTING_REAL, "0", "when measuring: a black square's side, as a fraction of the image's",
     .high = 1},
    {"preview", SETTING_INTEGER, "1000", "images reconstructed after each epoch but the last; 0 for all",
     .high = 2e9},
    {"probes", SETTING_WORDS, "", "further measurements after each epoch", .choices = "dead cost"},
    {0},
};

const Setting *const common_settings[] = {
    run_settings, data_settings, network_settings, optimizer_settings, backend_settings, NULL,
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

static const Rule *find_rule(const json_t *settings, Error *error) {
    char names[512] = "";
    for (int i = 0, length = 0; rules[i]; i++)
        length += snprintf(names + length, sizeof names - length, i ? " %s" : "%s", rules[i]->name);
    const json_t *given = json_object_get(settings, "rule");
    if (!given)
        return rules[0];
    json_auto_t *name = setting_convert(&(Setting){"rule", SETTING_CHOICE, .choices = names}, given, error);
    return name ? rules[setting_choice(settings, "rule", names)] : NULL;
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

static const char *list_of_wrong_length(const json_t *settings, int links, Error *error) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)settings, key, value) {
        if (json_is_array(value) && json_array_size(value) != (size_t)links) {
            bad_input(error,
                      "%s has %zu values, but layers has %d weight matrices; give one value, or one for each",
                      key, json_array_size(value), links);
            return key;
        }
    }
    return NULL;
}

json_t *config_resolve(const json_t *given, const json_t *places, Error *error) {
    const Rule *rule = find_rule(given, error);
    if (!rule)
        return refuse_at(places, "rule", error);
    const Tables tables = tables_of(rule);
    const char *culprit = foreign_key(rule, &tables, given, error);
    if (culprit)
        return refuse_at(places, culprit, error);
    json_auto_t *settings = settings_resolve(tables.list, given, places, error);
    if (!settings)
        return NULL;
    Learner learner = {0};
    if (!learner_plan(&learner, rule, settings, error))
        return refuse_at(places, "layers", error);
    culprit = list_of_wrong_length(settings, learner.network.architecture.layers - 1, error);
    return culprit ? refuse_at(places, culprit, error) : json_incref(settings);
}

static int limited(int count, long long limit) {
    return limit > 0 && limit < count ? (int)limit : count;
}

static bool count_images(const json_t *settings, const Dataset *data, RunPlan *plan, Error *error) {
    const long long held_out = setting_integer(settings, "validation");
    const bool trains = setting_integer(settings, "epochs") > 0;
    if (held_out > 0 && held_out > data->train.count - trains)
        return bad_input(error,
                         "validation = %lld leaves nothing to train on: the data has %d training images",
                         held_out, data->train.count);
    plan->validation_images = (int)held_out;
    plan->train_images = limited(data->train.count - (int)held_out, setting_integer(settings, "train_limit"));
    plan->test_images = limited(data->test.count, setting_integer(settings, "test_limit"));
    return plan->train_images > 0 || !trains || bad_input(error, "the data has no training images");
}

static bool check_size(const Learner *learner, const RunPlan *plan, Error *error) {
    if (plan->parameters > MOST_PARAMETERS)
        return bad_input(error, "layers has %lld parameters on these images, and the limit is %lld",
                         plan->parameters, MOST_PARAMETERS);
    const double needed =
        learner_bytes(learner, limited(plan->train_images + 1, setting_integer(learner->settings, "batch")));
    const double available = (double)memory_available();
    return needed <= available || bad_input(error,
                                            "this network needs about %.1f GB of memory, and %.1f GB are "
                                            "available; reduce layers, batch or threads",
                                            needed / 1e9, available / 1e9);
}

static bool at_default(const Setting *setting, const json_t *value) {
    Error unused;
    json_auto_t *text = json_string(setting->standard), *standard = setting_convert(setting, text, &unused);
    return json_equal(value, standard);
}

static bool identify(const Learner *learner, const Dataset *data, Digest *id, Error *error) {
    json_auto_t *identity = json_pack("{si ss}", "arithmetic", ARITHMETIC_VERSION, "data", data->hash.hex);
    const Tables tables = tables_of(learner->rule);
    for (const Setting *const *table = tables.list; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++) {
            json_t *value = json_object_get(learner->settings, setting->name);
            if (setting->role == ROLE_RESULT ||
                (setting->role == ROLE_ADDITION && !at_default(setting, value)))
                json_object_set(identity, setting->name, value);
        }
    const char *start = setting_text(learner->settings, "init_from");
    if (start[0]) {
        size_t size;
        char *bytes = file_read(start, LARGEST_WEIGHTS_FILE, &size, error);
        if (!bytes)
            return false;
        json_object_set_new(identity, "init_from", json_string(digest_of(bytes, size).hex));
        free(bytes);
    }
    char *text = settings_text(identity);
    *id = digest_of(text, strlen(text));
    free(text);
    return true;
}

bool config_fit(const json_t *settings, const Dataset *data, Learner *learner, RunPlan *plan, Error *error) {
    Architecture *architecture = &learner->network.architecture;
    const Rule *rule = find_rule(settings, error);
    if (!rule || !learner_plan(learner, rule, settings, error) ||
        !layers_fit(architecture, data->shape, error))
        return false;
    const int outputs = architecture->shapes[architecture->layers].channels;
    if (learner->classifies && outputs < data->classes)
        return bad_input(error, "layers ends in fc%d, but the labels of %s go up to %d; end it in fc%d",
                         outputs, setting_text(settings, "data"), data->classes - 1, data->classes);
    *plan = (RunPlan){.parameters = network_list(&learner->network), .layers = architecture->layers};
    if (!count_images(settings, data, plan, error))
        return false;
    const double epochs = (double)setting_integer(settings, "epochs");
    const double passes = epochs * learner->passes * plan->train_images +
                          (epochs + 3) * ((double)plan->validation_images + plan->test_images);
    for (int l = 1; l < architecture->layers; l++)
        plan->operations += passes * link_operations(&architecture->links[l]);
    return check_size(learner, plan, error) && identify(learner, data, &plan->id, error);
}

bool config_plan(const json_t *settings, const Dataset *data, RunPlan *plan, Error *error) {
    Learner learner = {0};
    return config_fit(settings, data, &learner, plan, error);
}
