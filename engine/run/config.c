#include "run/config.h"

#include "base/memory.h"
#include "base/setting_lists.h"
#include "learn/optimizer.h"
#include "run/state.h"

#include <string.h>

enum { RULE_TABLES = COUNT_OF(((Rule *)0)->settings) };

static bool names_rule_file(const char *value) {
    const char *ending = strrchr(value, '.');
    return ending && strcmp(ending, ".lua") == 0;
}

static const Setting training_settings[] = {
    {"rule", SETTING_TEXT, "dbpc",
     .help = "The learning rule: the name of a built-in one, or the path of a Lua file.",
     .names_path = names_rule_file,
     .value_labels =
         "alm=PC-ALM; backprop=Backprop; bpc=bPC; dbpc=DBPC; dfa=DFA; dtp=DTP; ep=EP; epc=ePC; fa=FA; ff=FF; "
         "fipc3=FIPC3; ipc=iPC; kp=KP; mcpc=MCPC; mupc=μPC; pc=PC; pc1=PC-1; pc2=PC-2; pcn=PCN"},
    {"epochs", SETTING_INTEGER, "10",
     "The number of passes over the training images. With 0, the run only measures its starting weights.",
     .high = 100000, .traits = SIZE_OF_RUN, .examples = "0; 1; 2; 3"},
    {"batch", SETTING_INTEGER, "32", "The number of images in a batch.", 1, .high = 1 << 20,
     .label = "Batch size", .examples = "5; 16"},
    {"drop_last", SETTING_FLAG, "false",
     "Leaves out each epoch's last batch if it is short. Measuring still uses every image.",
     .needs = "training"},
    {"seed", SETTING_INTEGER, "1",
     "Decides the starting weights, the order of the images and their augmentation.", .high = 1e15,
     .examples = "1; 2"},
    {"shuffle", SETTING_FLAG, "true", .help = "Puts the training images in a new order for each epoch.",
     .needs = "training"},
    {"patience", SETTING_INTEGER, "0",
     "Stops the run after this many epochs with no better result on validation, and keeps the best weights. "
     "With 0, it never stops early.",
     .high = 100000, .needs = "training", .examples = "0; 1"},
    {"stop_on", SETTING_TEXT, "accuracy",
     "The metric that `patience` watches, such as `loss` or `mse:2`. A name without a layer, such as `psnr`, "
     "means the last layer.",
     .examples = "accuracy; loss; psnr; mse:2", .needs = "training patience"},
    {"measure_every", SETTING_INTEGER, "0",
     "Also measures after every so many batches, into batches.csv. With 0, the run measures only after each "
     "epoch.",
     .high = 1e9, .needs = "training", .examples = "0; 2"},
    {0},
};

const Setting *const common_settings[] = {
    training_settings, image_settings,     measuring_settings, data_settings,
    network_settings,  optimizer_settings, backend_settings,   NULL,
};

const char *const common_setting_titles[] = {
    "Training",    "Choosing and changing images",
    "Measuring",   "Reading data",
    "The network", "The optimizer",
    "The machine", NULL,
};
_Static_assert(COUNT_OF(common_setting_titles) == COUNT_OF(common_settings), "each table needs a title");

Tables tables_of(const Rule *rule) {
    Tables tables = {{0}};
    int count = 0;
    for (int i = 0; i < RULE_TABLES && rule->settings[i]; i++)
        tables.list[count++] = rule->settings[i];
    memcpy(tables.list + count, common_settings, sizeof common_settings);
    return tables;
}

static void inherit(Setting *row, const Setting *from) {
    if (!from)
        return;
    row->traits |= from->traits;
    row->names_path = row->names_path ? row->names_path : from->names_path;
    row->spans_run = row->spans_run ? row->spans_run : from->spans_run;
    row->examples = row->examples ? row->examples : from->examples;
    row->value_labels = row->value_labels ? row->value_labels : from->value_labels;
    if (!row->label) {
        row->label = from->label;
        row->symbol = from->symbol;
        row->short_label = from->short_label;
    }
}

Setting config_row(const Rule *rule, const char *name) {
    const Setting *own = setting_find(tables_of(rule).list, name),
                  *common = setting_find(common_settings, name);
    if (!own)
        return (Setting){0};
    Setting row = *own;
    inherit(&row, common);
    inherit(&row, setting_find(rules[0]->settings, name));
    if (common && !row.needs)
        row.needs = common->needs;
    return row;
}

Setting *config_rows(const Rule *rule) {
    const Tables tables = tables_of(rule);
    Setting *rows = NULL;
    int count = 0;
    for (const Setting *const *table = tables.list; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++)
            if (setting_find(tables.list, setting->name) == setting) {
                rows = reallocate(rows, count + 2, sizeof *rows);
                rows[count++] = config_row(rule, setting->name);
                rows[count] = (Setting){0};
            }
    return rows;
}

void config_drop(json_t *settings, unsigned traits) {
    for (const Setting *const *table = common_settings; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++)
            if (setting->traits & traits)
                json_object_del(settings, setting->name);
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
                              : settings_fit_lists(tables_of(learner.rule).list, settings,
                                                   learner.network.architecture.layers - 1,
                                                   setting_integer(settings, "epochs"), error);
    learner_destroy(&learner);
    return culprit ? refuse_at(places, culprit, error) : json_incref(settings);
}

json_t *config_for_measuring(const json_t *settings, const json_t *overrides, const json_t *places,
                             Error *error) {
    json_auto_t *given = json_copy((json_t *)settings);
    config_drop(given, OF_MACHINE);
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
