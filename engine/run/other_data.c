#include "run/other_data.h"

#include "base/memory.h"
#include "base/spelling.h"
#include "run/own_data.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_data(const char *one, const char *other) {
    struct stat first, second;
    if (dataset_is_known(one) || dataset_is_known(other))
        return strcmp(one, other) == 0;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool names_other_data(const char *folder, const json_t *overrides) {
    const char *named = json_string_value(json_object_get(overrides, "data"));
    json_auto_t *trained = named ? run_stored_settings(folder, NULL, NULL, &(Error){0}) : NULL;
    return trained && !is_same_data(named, setting_text(trained, "data")) && !own_data_is_at(folder, named);
}

/* The run's own ways of reading, where the user gives no other. A known set has one way to be stored. */
static json_t *inherited_settings(const json_t *trained, const json_t *overrides) {
    const bool known = dataset_is_known(setting_text(overrides, "data"));
    const unsigned traits = known ? READS_ANY_IMAGES : READS_ANY_IMAGES | READS_FILES;
    Error unused;
    json_auto_t *none = json_object();
    json_auto_t *defaults =
        settings_resolve((const Setting *const[]){data_settings, NULL}, none, NULL, &unused);
    json_t *inherited = json_object();
    for (const Setting *setting = data_settings; setting->name; setting++) {
        json_t *value = json_object_get(trained, setting->name);
        const bool chosen = value && !json_equal(value, json_object_get(defaults, setting->name));
        if ((setting->traits & traits) && chosen && !json_object_get(overrides, setting->name))
            json_object_set(inherited, setting->name, value);
    }
    return inherited;
}

/* New data need not have the run's label column, or any. */
bool other_data_read(const json_t *record, const json_t *overrides, json_t *settings, const Shape *wanted,
                     Dataset *data, Error *error) {
    json_t *columns = json_object_get(record, "column_names");
    json_auto_t *inherited = inherited_settings(json_object_get(record, "settings"), overrides);
    json_object_update(settings, inherited);
    bool read = dataset_read_like(settings, wanted, columns, data, error);
    if (!read && json_object_del(inherited, "data_label") == 0) {
        json_object_set_new(settings, "data_label", json_string(""));
        read = dataset_read_like(settings, wanted, columns, data, &(Error){0});
    }
    json_object_del(inherited, "data_size"); /* the notice speaks of scaling */
    const char *key;
    json_t *value;
    json_object_foreach(inherited, key, value) {
        auto_free char *text = json_dumps(value, JSON_ENCODE_ANY);
        fprintf(stderr, "The images are read with %s=%s, as the run's were.\n", key,
                json_is_string(value) ? json_string_value(value) : text);
    }
    return read;
}

static int index_of(const json_t *names, const json_t *name, bool any_case) {
    auto_free char *wanted = spelling_plain(json_string_value(name), any_case);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *known = json_string_value(json_array_get(names, i));
        auto_free char *plain = known ? spelling_plain(known, any_case) : NULL;
        if (plain && strcmp(plain, wanted) == 0)
            return (int)i;
    }
    return -1;
}

/* A folder of only dogs has dog as class 0, whatever the network calls it. Numbered classes keep their
 * numbers, unless the network knows them all as names. */
const char *match_classes(Dataset *data, const json_t *network_names, bool training_too) {
    Images *const parts[] = {&data->test, &data->train};
    auto_free int *labels = allocate(data->classes, sizeof *labels);
    for (int label = 0; label < data->classes; label++) {
        json_auto_t *number = json_sprintf("%d", label);
        labels[label] = index_of(
            network_names, data->class_names ? json_array_get(data->class_names, label) : number, false);
    }
    int unknown = -1;
    for (int part = 0; part <= training_too; part++)
        for (int i = 0; i < parts[part]->count; i++)
            unknown = labels[parts[part]->labels[i]] < 0 ? parts[part]->labels[i] : unknown;
    for (int part = 0; unknown < 0 && part <= training_too; part++)
        for (int i = 0; i < parts[part]->count; i++)
            parts[part]->labels[i] = labels[parts[part]->labels[i]];
    if (unknown >= 0 && network_names && !data->class_names)
        notice_add(data->notice,
                   "These labels are numbers, so they are taken as those that `dbpc data` gives "
                   "the run's classes.");
    return unknown < 0 ? NULL : json_string_value(json_array_get(data->class_names, unknown));
}

bool has_other_classes(const json_t *record, const Dataset *data) {
    const json_t *names = json_object_get(record, "class_names");
    return names && !own_data_has_hash(record, data) && !json_equal(names, data->class_names);
}

static bool shares_a_class(const json_t *network_names, const Dataset *data) {
    for (size_t i = 0; i < json_array_size(data->class_names); i++)
        if (index_of(network_names, json_array_get(data->class_names, i), true) >= 0)
            return true;
    return false;
}

/* One word in a column of numbers turns them all into names. */
static const char *word_among_numbers(const json_t *names) {
    const char *word = NULL;
    bool has_number = false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name[strspn(name, "0123456789")])
            word = name;
        else
            has_number = true;
    }
    return has_number ? word : NULL;
}

static bool number_as_trained(const json_t *record, bool other, Dataset *data, Error *error) {
    json_t *names = json_object_get(record, "class_names");
    if (data->unlabelled || !(other || has_other_classes(record, data)))
        return true;
    const char *label = json_string_value(json_object_get(json_object_get(record, "settings"), "data_label"));
    const bool numbered = !names && !(label && strcmp(label, "none") == 0);
    const char *stray = numbered ? word_among_numbers(data->class_names) : NULL;
    if (stray)
        return bad_input(error, "the network's classes are numbers, and it has no class named '%s'", stray);
    const char *unknown = match_classes(data, names, true);
    if (unknown && shares_a_class(names, data))
        return bad_input(error, "the network knows some classes of this data, but has no class named '%s'",
                         unknown);
    if (unknown)
        notice_add(data->notice, "The network knows none of these classes, so their labels are not its own.");
    if (unknown || !names)
        return true;
    json_decref(data->class_names);
    data->class_names = json_incref(names);
    data->classes = (int)fmax(data->classes, (double)json_array_size(names));
    return true;
}

/* Naming the run's own data again must keep its split, or training images would be counted as tests. */
static void keep_split(const json_t *trained, json_t *changes) {
    for (const Setting *setting = data_settings; setting->name; setting++)
        if (!json_object_get(changes, setting->name))
            json_object_set(changes, setting->name, json_object_get(trained, setting->name));
}

json_t *open_stored_data(const char *folder, const json_t *overrides, Dataset *data, Error *error) {
    const bool other = names_other_data(folder, overrides);
    json_auto_t *record = run_read_record(folder, error);
    json_auto_t *changes = json_copy((json_t *)overrides);
    if (!other && json_object_get(overrides, "data"))
        keep_split(json_object_get(record, "settings"), changes);
    json_auto_t *settings = record ? run_stored_settings(folder, changes, NULL, error) : NULL;
    if (!settings || !(other ? other_data_read(record, overrides, settings, NULL, data, error)
                             : own_data_load(folder, settings, data, error)))
        return NULL;
    if ((!other || dataset_complete(settings, data, error)) && number_as_trained(record, other, data, error))
        return json_incref(settings);
    dataset_free(data);
    return NULL;
}
