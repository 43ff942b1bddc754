/* The images to evaluate, in the shape and with the labels that the network was trained on. */
#include "cli/eval.h"

#include "base/memory.h"
#include "data/limits.h"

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
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_equal(json_array_get(names, i), name))
            return (int)i;
    return -1;
}

/* A folder of only dogs has dog as class 0, whatever the network calls it. */
static bool match_classes(Dataset *data, const json_t *network_names) {
    const int count = (int)json_array_size(data->class_names);
    int *labels = allocate(count, sizeof *labels), matched = 0;
    while (matched < count &&
           (labels[matched] = index_of(network_names, json_array_get(data->class_names, matched))) >= 0)
        matched++;
    if (matched < count)
        fprintf(stderr, "The network has no class named '%s', so accuracy is not measured.\n",
                json_string_value(json_array_get(data->class_names, matched)));
    for (int i = 0; matched == count && i < data->test.count; i++)
        data->test.labels[i] = labels[data->test.labels[i]];
    free(labels);
    return matched == count;
}

static bool has_light_background(const Dataset *data) {
    double total = 0;
    for (int i = 0; i < data->test.count; i++)
        total += data->test.pixels[i * shape_size(data->shape)];
    return total > 170.0 * data->test.count;
}

static bool read_other_data(Evaluation *evaluation, const json_t *record, Error *error) {
    Dataset *data = &evaluation->data;
    Shape shape;
    if (json_unpack((json_t *)record, "{s[iii]}", "shape", &shape.channels, &shape.height, &shape.width) !=
            0 ||
        shape.channels < 1 || shape.channels > 3 || shape.height < 1 || shape.height > LONGEST_SIDE ||
        shape.width < 1 || shape.width > LONGEST_SIDE)
        return bad_input(error, "run.json is damaged: it gives no valid shape for the images");
    if (!dataset_read(evaluation->settings, &shape, data, error))
        return false;
    if (data->test.count == 0) {
        data->test = data->train;
        data->train = (Images){0};
    }
    evaluation->class_names = json_incref(json_object_get(record, "class_names"));
    evaluation->labelled =
        data->test.labels && (!data->class_names || match_classes(data, evaluation->class_names));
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

static bool use_other_data(Evaluation *evaluation, const json_t *trained, const json_t *record,
                           Error *error) {
    const bool read = read_other_data(evaluation, record, error);
    const bool trained_on_dark =
        dataset_is_known(setting_text(trained, "data")) && !setting_flag(trained, "data_invert");
    if (read && trained_on_dark && has_light_background(&evaluation->data))
        fputs(
            "These images have a light background, and the network learnt on a dark one; see data_invert.\n",
            stderr);
    return read;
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
    evaluation->settings = run_stored_settings(folder, changes, places, error);
    if (!evaluation->settings || !(other ? use_other_data(evaluation, trained, record, error)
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
