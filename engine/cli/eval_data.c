/* The images to evaluate, in the shape and with the labels that the network was trained on. */
#include "cli/eval.h"

#include "base/memory.h"
#include "base/spelling.h"
#include "run/class_names.h"
#include "run/own_data.h"

#include <math.h>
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
static bool match_classes(Dataset *data, const json_t *network_names, bool training_too) {
    Images *const parts[] = {&data->test, &data->train};
    auto_free int *labels = allocate(data->classes, sizeof *labels);
    for (int label = 0; label < data->classes; label++) {
        json_auto_t *number = json_sprintf("%d", label);
        labels[label] =
            index_of(network_names, data->class_names ? json_array_get(data->class_names, label) : number);
    }
    int unknown = -1;
    for (int part = 0; part <= training_too; part++)
        for (int i = 0; i < parts[part]->count; i++)
            unknown = labels[parts[part]->labels[i]] < 0 ? parts[part]->labels[i] : unknown;
    for (int part = 0; unknown < 0 && part <= training_too; part++)
        for (int i = 0; i < parts[part]->count; i++)
            parts[part]->labels[i] = labels[parts[part]->labels[i]];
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
    const bool known = dataset_is_known(setting_text(overrides, "data"));
    const unsigned traits = known ? READS_ANY_IMAGES : READS_ANY_IMAGES | READS_FILES;
    Error unused;
    json_auto_t *none = json_object();
    json_auto_t *defaults =
        settings_resolve((const Setting *const[]){data_settings, NULL}, none, NULL, &unused);
    json_t *inherited = json_object();
    for (const Setting *setting = data_settings; setting->name; setting++) {
        json_t *value = json_object_get(trained, setting->name);
        const bool chosen = !json_equal(value, json_object_get(defaults, setting->name));
        if ((setting->traits & traits) && chosen && !json_object_get(overrides, setting->name))
            json_object_set(inherited, setting->name, value);
    }
    return inherited;
}

/* New data need not have the run's label column, or any. */
static bool read_as_trained(json_t *settings, json_t *inherited, Shape shape, json_t *columns, Dataset *data,
                            Error *error) {
    json_object_update(settings, inherited);
    bool read = dataset_read_like(settings, &shape, columns, data, error);
    if (!read && json_object_del(inherited, "data_label") == 0) {
        json_object_set_new(settings, "data_label", json_string(""));
        read = dataset_read_like(settings, &shape, columns, data, &(Error){0});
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

static void forget_labels(Images *images) {
    free(images->labels);
    images->labels = allocate(images->count, sizeof(int));
}

static int largest_label(const Images *images) {
    int largest = 0;
    for (int i = 0; i < images->count; i++)
        largest = images->labels[i] > largest ? images->labels[i] : largest;
    return largest;
}

/* Gives the images the network's numbers for their classes, or zeros if they have none of those. Only a
 * linear probe reads the training images' labels. */
static void label_as_trained(Evaluation *evaluation, const json_t *record) {
    Dataset *data = &evaluation->data;
    json_t *names = json_object_get(record, "class_names");
    const bool probes = setting_integer(evaluation->settings, "linear_probe") > 0 && data->train.labels;
    evaluation->class_names = output_names(evaluation->settings, names);
    evaluation->labelled = data->test.labels && !data->unlabelled && match_classes(data, names, probes);
    data->unlabelled = false;
    if (!evaluation->labelled)
        forget_labels(&data->test);
    if (!evaluation->labelled || !probes)
        forget_labels(&data->train);
    /* A few new images need not have every class that the run had. */
    const int largest = (int)fmax(largest_label(&data->train), largest_label(&data->test));
    data->classes = (int)fmax(largest + 1, (double)json_array_size(names));
}

static bool use_other_data(Evaluation *evaluation, const json_t *record, json_t *inherited, Error *error) {
    Dataset *data = &evaluation->data;
    Shape shape;
    if (json_unpack((json_t *)record, "{s[iii]}", "shape", &shape.channels, &shape.height, &shape.width) !=
            0 ||
        shape.channels < 1 || shape.channels > 3 || shape.height < 1 || shape.height > LONGEST_SIDE ||
        shape.width < 1 || shape.width > LONGEST_SIDE)
        return bad_input(error, "run.json is damaged: it gives no valid shape for the images");
    json_t *columns = json_object_get(record, "column_names");
    if (!read_as_trained(evaluation->settings, inherited, shape, columns, data, error))
        return false;
    if (data->test.count == 0) {
        data->test = data->train;
        data->train = (Images){0};
    }
    label_as_trained(evaluation, record);
    return true;
}

static bool use_training_data(Evaluation *evaluation, const char *folder, const json_t *record,
                              Error *error) {
    if (!own_data_load(folder, evaluation->settings, &evaluation->data, error))
        return false;
    const json_t *names = json_object_get(record, "class_names");
    const bool same_images = setting_is(record, "data_hash", evaluation->data.hash.hex);
    if (!same_images && names && !json_equal(names, evaluation->data.class_names)) {
        label_as_trained(evaluation, record); /* a class has come or gone */
        return true;
    }
    evaluation->labelled = !evaluation->data.unlabelled;
    evaluation->class_names = output_names(evaluation->settings, evaluation->data.class_names);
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
    const bool other =
        named && !is_same_data(named, setting_text(trained, "data")) && !own_data_is_at(folder, named);
    if (!other)
        json_object_del(changes, "data");
    else /* these need the run's own training images */
        json_object_update_missing_new(changes,
                                       json_pack("{si si si}", "linear_probe", 0, "pca", 0, "recall", 0));
    if (!json_object_get(changes, "skip"))
        json_object_set_new(changes, "skip", json_string(""));
    json_auto_t *inherited = other ? inherited_settings(trained, overrides) : NULL;
    evaluation->settings = run_stored_settings(folder, changes, places, error);
    if (evaluation->settings && named && !other)
        json_object_set_new(evaluation->settings, "data", json_string_nocheck(named));
    if (!evaluation->settings || !(other ? use_other_data(evaluation, record, inherited, error)
                                         : use_training_data(evaluation, folder, record, error)))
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
