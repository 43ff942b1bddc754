/* The images to evaluate, in the shape and with the labels that the network was trained on. */
#include "cli/eval.h"

#include "base/memory.h"
#include "run/class_names.h"
#include "run/other_data.h"
#include "run/own_data.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
    evaluation->labelled = data->test.labels && !data->unlabelled;
    const char *unknown = evaluation->labelled ? match_classes(data, names, probes) : NULL;
    if (unknown) {
        fprintf(stderr, "The network has no class named '%s', so accuracy is not measured.\n", unknown);
        evaluation->labelled = false;
    }
    data->unlabelled = false;
    if (!evaluation->labelled)
        forget_labels(&data->test);
    if (!evaluation->labelled || !probes)
        forget_labels(&data->train);
    /* A few new images need not have every class that the run had. */
    const int largest = (int)fmax(largest_label(&data->train), largest_label(&data->test));
    data->classes = (int)fmax(largest + 1, (double)json_array_size(names));
}

static bool use_other_data(Evaluation *evaluation, const json_t *record, const json_t *overrides,
                           Error *error) {
    Dataset *data = &evaluation->data;
    Shape shape;
    if (json_unpack((json_t *)record, "{s[iii]}", "shape", &shape.channels, &shape.height, &shape.width) !=
            0 ||
        shape.channels < 1 || shape.channels > 3 || shape.height < 1 || shape.height > LONGEST_SIDE ||
        shape.width < 1 || shape.width > LONGEST_SIDE)
        return bad_input(error, "run.json is damaged: it gives no valid shape for the images");
    if (!other_data_read(record, overrides, evaluation->settings, &shape, data, error))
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
    if (has_other_classes(record, &evaluation->data)) {
        label_as_trained(evaluation, record);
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
    if (!record)
        return false;
    json_auto_t *changes = json_copy((json_t *)overrides);
    const bool other = names_other_data(folder, overrides);
    json_t *named = json_object_get(overrides, "data");
    if (!other) /* its split must stay, or training images would be counted as tests */
        json_object_del(changes, "data");
    else /* these need the run's own training images */
        json_object_update_missing_new(changes,
                                       json_pack("{si si si}", "linear_probe", 0, "pca", 0, "recall", 0));
    json_object_update_missing_new(changes, json_pack("{ss}", "skip", ""));
    evaluation->settings = run_stored_settings(folder, changes, places, error);
    if (evaluation->settings && json_is_string(named) && !other)
        json_object_set(evaluation->settings, "data", named);
    if (!evaluation->settings || !(other ? use_other_data(evaluation, record, overrides, error)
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
