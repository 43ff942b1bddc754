/* What a run stores. It is known before any training, so that a report can be checked first. */
#include "run/state.h"

#include "run/metric_table.h"

#include <string.h>
#include <unistd.h>

static bool always(const json_t *settings, const RunPlan *plan) {
    (void)settings, (void)plan;
    return true;
}

static bool has_rule_file(const json_t *settings, const RunPlan *plan) {
    (void)plan;
    return rule_find(settings, &(Error){0})->source != NULL;
}

static bool measures_batches(const json_t *settings, const RunPlan *plan) {
    (void)plan;
    return setting_integer(settings, "measure_every") > 0;
}

static bool shows_images(const json_t *settings, const RunPlan *plan) {
    return plan->test_images > 0 && (plan->reconstructs || changes_images(settings));
}

static bool recalls(const json_t *settings, const RunPlan *plan) {
    (void)plan;
    return setting_integer(settings, "recall") > 0;
}

static bool generates(const json_t *settings, const RunPlan *plan) {
    (void)settings;
    return plan->test_images > 0 && plan->generates;
}

static bool has_latent_layer(const json_t *settings, const RunPlan *plan) {
    (void)settings;
    return plan->test_images > 0 && !plan->classifies;
}

static bool classifies(const json_t *settings, const RunPlan *plan) {
    (void)settings;
    return plan->test_images > 0 && plan->classifies;
}

static bool rule_write(Run *run, const char *path, Error *error) {
    const char *source = run->learner.rule->source;
    return file_write(path, source, strlen(source), error);
}

static bool weights_file_write(Run *run, const char *path, Error *error) {
    return run_save_weights(run, path, error);
}

static bool batches_write(Run *run, const char *path, Error *error) {
    return metrics_write(&run->batch_metrics, "batch", path, error);
}

static bool epochs_write(Run *run, const char *path, Error *error) {
    return metrics_write(&run->metrics, "epoch", path, error);
}

/* In the order of writing. run.json comes last, so that it never claims what the other files lack. */
const RunFile run_files[] = {
    {RULE_FILE, "the rule's text, if it came from a file", AT_START, has_rule_file, rule_write},
    {CHECKPOINT_FILE, "all that an unfinished run needs to go on"},
    {CONTINUATION_FILE, "the last checkpoint of a finished run, from which more epochs go on"},
    {WEIGHTS_FILE, "the final weights", AFTER_TRAINING, always, weights_file_write},
    {"reconstructions.csv", "a few test images, and their reconstructions from each layer",
     AT_END | IN_CONDITION, shows_images, reconstructions_write},
    {"recall.csv", "the same for training images that are recalled from cues", AT_END | IN_CONDITION, recalls,
     recall_write},
    {"generated.csv", "images that the network generates", AT_END | IN_CONDITION, generates, generated_write},
    {"latent.csv", "the last layer's activity for test images", AT_END | IN_CONDITION, has_latent_layer,
     latent_write},
    {"confusion.csv", "the confusion matrix of the test images", AT_END | IN_CONDITION, classifies,
     confusion_write},
    {"filters.csv", "the first layer's weights, as images", AT_END, always, filters_write},
    {"batches.csv", "the metrics after every measure_every batches", AFTER_EPOCH, measures_batches,
     batches_write},
    {METRICS_FILE, "the metrics after each epoch", AFTER_EPOCH, always, epochs_write},
    {RECORD_FILE, "the settings, the outcome, and how the run was computed", AFTER_EPOCH, always,
     record_write},
    {0},
};

static bool is_due(const RunFile *file, unsigned moments, const json_t *settings, const RunPlan *plan) {
    return (file->moments & moments) && file->applies(settings, plan);
}

bool run_files_write(Run *run, unsigned moments, const char *prefix, Error *error) {
    for (const RunFile *file = run_files; file->name; file++) {
        Path path;
        if (snprintf(path.text, sizeof path.text, "%s%s", prefix, file->name) >= (int)sizeof path.text)
            return bad_input(error, "the path %.200s... is too long", prefix);
        if (is_due(file, moments, run->settings, &run->plan) && !file->write(run, path.text, error))
            return false;
    }
    return true;
}

bool run_files_add_missing(Run *run, unsigned moments, Error *error) {
    for (const RunFile *file = run_files; file->name; file++) {
        const Path path = run_file(run, file->name);
        if (is_due(file, moments, run->settings, &run->plan) && !path_exists(path.text) &&
            !file->write(run, path.text, error))
            return false;
    }
    return true;
}

void run_files_remove(const Run *run, unsigned moments) {
    for (const RunFile *file = run_files; file->name; file++)
        if (file->moments & moments)
            unlink(run_file(run, file->name).text);
}

json_t *config_products(const json_t *settings, const RunPlan *plan) {
    json_t *rows = json_array(), *files = json_array();
    Metrics metrics = {0};
    metrics_expected(settings, plan, &metrics);
    for (const Metric *row = metrics.rows; row < metrics.rows + metrics.count; row++)
        json_array_append_new(rows, json_pack("{ss ss si}", "split", split_names[row->split], "name",
                                              row->name, "layer", row->layer));
    metrics_free(&metrics);
    for (const RunFile *file = run_files; file->name; file++)
        if (is_due(file, AFTER_EPOCH | AT_END, settings, plan))
            json_array_append_new(files, json_stringn(file->name, strcspn(file->name, ".")));
    json_t *splits = json_array();
    if (plan->test_images > 0)
        json_array_append_new(splits, json_string(split_names[SPLIT_TEST]));
    if (plan->validation_images > 0)
        json_array_append_new(splits, json_string(split_names[SPLIT_VALIDATION]));
    return json_pack("{so so so}", "metrics", rows, "files", files, "splits", splits);
}
