/* run.json. */
#include "run/state.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *const outcome_names[] = {"running", "done", "diverged", "collapsed", NULL};

static double milliseconds_kept(double seconds) {
    return (double)(long long)(seconds * 1000) / 1000;
}

bool json_write(const json_t *value, const char *path, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    json_dumpf(value, file.stream, JSON_INDENT(1) | JSON_SORT_KEYS | JSON_REAL_PRECISION(15));
    fputc('\n', file.stream);
    return atomic_commit(&file, error);
}

json_t *json_read(const char *path, Error *error) {
    size_t size;
    char *text = file_read(path, 1 << 26, &size, error);
    if (!text)
        return NULL;
    json_error_t problem;
    json_t *value = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    free(text);
    if (!value)
        bad_input(error, "%s: line %d is damaged: %s", path, problem.line, problem.text);
    return value;
}

/* The accuracy of always answering the commonest label. */
static double chance(const Subset *test) {
    int largest = 0, most = 0;
    for (int i = 0; i < test->count; i++)
        largest = test->labels[i] > largest ? test->labels[i] : largest;
    int *counts = allocate(largest + 1, sizeof(int));
    for (int i = 0; i < test->count; i++)
        most += ++counts[test->labels[i]] > most;
    free(counts);
    return test->count ? 100.0 * most / test->count : 0;
}

bool record_write(const Run *run, Error *error) {
    const BackendFacts *facts = backend_facts(run_backend(run));
    const RunPlan *plan = &run->plan;
    char date[32];
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    /* clang-format off */
    json_auto_t *record = json_pack("{si ss si ss si si ss sf sf sI ss s{si si si} ss ss ss ss si sO}",
        "format", RUN_FORMAT,
        "id", plan->id.hex,
        "arithmetic", ARITHMETIC_VERSION,
        "outcome", outcome_names[run->outcome],
        "epochs_done", run->epochs_done,
        "metric_rows", run->metrics.count,
        "date", date,
        "seconds", milliseconds_kept(run->seconds),
        "train_seconds", milliseconds_kept(run->train_seconds),
        "parameters", (json_int_t)plan->parameters,
        "data_hash", run->data->hash.hex,
        "images", "train", plan->train_images, "validation", plan->validation_images, "test", plan->test_images,
        "version", DBPC_VERSION,
        "revision", DBPC_REVISION,
        "kernels", run->kernels,
        "blas", facts->blas,
        "threads", facts->threads,
        "settings", run->settings);
    /* clang-format on */
    const Shape shape = run->data->shape;
    json_object_set_new(record, "device", json_string(facts->device));
    json_object_set_new(record, "shape", json_pack("[iii]", shape.channels, shape.height, shape.width));
    if (run->data->class_names)
        json_object_set(record, "class_names", run->data->class_names);
    json_object_set_new(record, "chance", json_real(chance(&run->subsets[SPLIT_TEST])));
    if (run->batch_metrics.count > 0)
        json_object_set_new(record, "batch_rows", json_integer(run->batch_metrics.count));
    if (run->epochs_done > 0 || run->outcome != OUTCOME_RUNNING)
        folder_sync(run->folder.text); /* after a power cut, the record must not claim files that were lost */
    return json_write(record, run_file(run, "run.json").text, error);
}

Outcome record_outcome(const json_t *record) {
    Outcome outcome = 0;
    while (outcome_names[outcome] && !setting_is(record, "outcome", outcome_names[outcome]))
        outcome++;
    return outcome;
}

static bool check_record(json_t *record, Error *error) {
    int format, epochs_done;
    const char *id, *outcome;
    json_error_t problem;
    if (json_unpack_ex(record, &problem, 0, "{si}", "format", &format) == 0 && format != RUN_FORMAT)
        return bad_input(error, "it has format %d, and this version of dbpc reads format %d", format,
                         RUN_FORMAT);
    if (json_unpack_ex(record, &problem, 0, "{si ss ss si s{}}", "format", &format, "id", &id, "outcome",
                       &outcome, "epochs_done", &epochs_done, "settings") != 0)
        return bad_input(error, "it is not a run's record: %s", problem.text);
    return outcome_names[record_outcome(record)] || bad_input(error, "'%.40s' is not an outcome", outcome);
}

json_t *run_read_record(const char *folder, Error *error) {
    const Path path = path_join(folder, "run.json");
    json_auto_t *record = json_read(path.text, error);
    if (!record)
        return NULL;
    if (check_record(record, error))
        return json_incref(record);
    error_place(error, "%s", path.text);
    return NULL;
}

json_t *run_stored_settings(const char *folder, const json_t *overrides, const json_t *places, Error *error) {
    json_auto_t *record = run_read_record(folder, error);
    if (!record)
        return NULL;
    const Path weights = path_join(folder, "weights.safetensors");
    if (!path_exists(weights.text)) {
        bad_input(error, "%s has no weights.safetensors; its run is %s", folder,
                  setting_text(record, "outcome"));
        return NULL;
    }
    json_t *given = json_object_get(record, "settings");
    json_object_set_new(given, "init_from", json_string_nocheck(weights.text));
    const Path rule = path_join(folder, "rule.lua"); /* the user's own file may have changed since */
    if (path_exists(rule.text))
        json_object_set_new(given, "rule", json_string_nocheck(rule.text));
    if (json_object_get(overrides, "data")) {
        for (const Setting *setting = data_settings; setting->name; setting++)
            json_object_del(given, setting->name);
        config_drop(given, OF_THE_SPLIT);
    }
    return config_for_measuring(given, overrides, places, error);
}
