/* The images to evaluate, in the shape and with the labels that the network was trained on. */
#include "cli/eval.h"

#include "base/memory.h"
#include "base/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_data(const char *one, const char *other) {
    struct stat first, second;
    if (dataset_is_known(one) || dataset_is_known(other))
        return strcmp(one, other) == 0;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool has_hash(const json_t *record, const Dataset *data) {
    const char *hash = json_string_value(json_object_get(record, "data_hash"));
    return hash && strcmp(hash, data->hash.hex) == 0;
}

static int index_of(const json_t *names, const json_t *name) {
    auto_free char *wanted = spelling_plain(json_string_value(name), false);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *known = json_string_value(json_array_get(names, i));
        auto_free char *plain = known ? spelling_plain(known, false) : NULL;
        if (plain && strcmp(plain, wanted) == 0)
            return (int)i;
    }
    return -1;
}

/* A folder of only dogs has dog as class 0, whatever the network calls it. Numbered classes keep their
 * numbers, unless the network knows them all as names. */
static bool match_classes(Dataset *data, const json_t *network_names) {
    int *labels = allocate(data->classes, sizeof *labels),
        *counts = images_by_class(&data->test, data->classes);
    int unknown = -1;
    for (int label = 0; label < data->classes; label++) {
        json_auto_t *number = json_sprintf("%d", label);
        labels[label] =
            index_of(network_names, data->class_names ? json_array_get(data->class_names, label) : number);
        unknown = counts[label] && labels[label] < 0 ? label : unknown;
    }
    for (int i = 0; unknown < 0 && i < data->test.count; i++)
        data->test.labels[i] = labels[data->test.labels[i]];
    free(labels);
    free(counts);
    if (unknown >= 0 && network_names && !data->class_names)
        fputs("These labels are numbers, so they are taken as those that `dbpc data` gives the run's "
              "classes.\n",
              stderr);
    if (unknown < 0 || !data->class_names)
        return true;
    fprintf(stderr, "The network has no class named '%s', so accuracy is not measured.\n",
            json_string_value(json_array_get(data->class_names, unknown)));
    return false;
}

/* The run's own ways of reading, where the user gives no other. A known set has one way to be stored. */
static json_t *inherited_settings(const json_t *trained, const json_t *overrides) {
    static const char *const keys[] = {"data_invert", "data_transpose", "data_background", "data_size",
                                       "data_range",  "data_layout",    "data_label"};
    const size_t count = dataset_is_known(setting_text(overrides, "data")) ? 2 : COUNT_OF(keys);
    Error unused;
    json_auto_t *none = json_object();
    json_auto_t *standard =
        settings_resolve((const Setting *const[]){data_settings, NULL}, none, NULL, &unused);
    json_t *inherited = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *value = json_object_get(trained, keys[i]);
        if (!json_object_get(overrides, keys[i]) && !json_equal(value, json_object_get(standard, keys[i])))
            json_object_set(inherited, keys[i], value);
    }
    return inherited;
}

/* New data need not have the run's label column, or any. */
static bool read_as_trained(json_t *settings, json_t *inherited, Shape shape, Dataset *data, Error *error) {
    json_object_update(settings, inherited);
    bool read = dataset_read(settings, &shape, data, error);
    if (!read && json_object_del(inherited, "data_label") == 0) {
        json_object_set_new(settings, "data_label", json_string(""));
        read = dataset_read(settings, &shape, data, &(Error){0});
    }
    json_object_del(inherited, "data_size"); /* the notice speaks of scaling */
    const char *key;
    json_t *value;
    json_object_foreach(inherited, key, value) {
        fprintf(stderr, "The images are read with %s=%s, as the run's were.\n", key,
                json_is_string(value) ? json_string_value(value) : "true");
    }
    return read;
}

static bool use_other_data(Evaluation *evaluation, const json_t *record, json_t *inherited, Error *error) {
    Dataset *data = &evaluation->data;
    Shape shape;
    if (json_unpack((json_t *)record, "{s[iii]}", "shape", &shape.channels, &shape.height, &shape.width) !=
            0 ||
        shape.channels < 1 || shape.channels > 3 || shape.height < 1 || shape.height > LONGEST_SIDE ||
        shape.width < 1 || shape.width > LONGEST_SIDE)
        return bad_input(error, "run.json is damaged: it gives no valid shape for the images");
    if (!read_as_trained(evaluation->settings, inherited, shape, data, error))
        return false;
    if (data->test.count == 0) {
        data->test = data->train;
        data->train = (Images){0};
    }
    evaluation->class_names = json_incref(json_object_get(record, "class_names"));
    evaluation->labelled = data->test.labels && match_classes(data, evaluation->class_names);
    if (!evaluation->labelled) {
        free(data->test.labels);
        data->test.labels = allocate(data->test.count, sizeof(int));
    }
    data->classes = 1;
    for (int i = 0; i < data->test.count; i++)
        if (data->test.labels[i] >= data->classes)
            data->classes = data->test.labels[i] + 1;
    return true;
}

static bool use_training_data(Evaluation *evaluation, const json_t *record, Error *error) {
    if (!dataset_load(evaluation->settings, &evaluation->data, error))
        return false;
    if (!has_hash(record, &evaluation->data))
        fputs("The images, or their split, are not those that the run had.\n", stderr);
    evaluation->labelled = true;
    evaluation->class_names = json_incref(evaluation->data.class_names);
    return true;
}

bool evaluation_prepare(const char *folder, const json_t *overrides, const json_t *places,
                        Evaluation *evaluation, Error *error) {
    *evaluation = (Evaluation){0};
    json_auto_t *record = run_read_record(folder, error);
    json_auto_t *trained = record ? run_stored_settings(folder, NULL, NULL, error) : NULL;
    if (!trained)
        return false;
    /* Naming the training data again must keep its split, or training images would be counted as tests. */
    json_auto_t *changes = json_copy((json_t *)overrides);
    const char *named = json_string_value(json_object_get(overrides, "data"));
    const bool other = named && !is_same_data(named, setting_text(trained, "data"));
    if (!other)
        json_object_del(changes, "data");
    else if (!json_object_get(changes, "linear_probe")) /* it is fitted to the run's own training images */
        json_object_set_new(changes, "linear_probe", json_integer(0));
    if (!json_object_get(changes, "skip"))
        json_object_set_new(changes, "skip", json_string(""));
    json_auto_t *inherited = other ? inherited_settings(trained, overrides) : NULL;
    evaluation->settings = run_stored_settings(folder, changes, places, error);
    if (!evaluation->settings || !(other ? use_other_data(evaluation, record, inherited, error)
                                         : use_training_data(evaluation, record, error)))
        return false;
    if (evaluation->data.notice[0])
        fprintf(stderr, "%s\n", evaluation->data.notice);
    return true;
}

void evaluation_free(Evaluation *evaluation) {
    dataset_free(&evaluation->data);
    json_decref(evaluation->settings);
    json_decref(evaluation->class_names);
}
