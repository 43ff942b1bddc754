/* run.json. */
#include "run/state.h"

#include "base/machine.h"
#include "base/memory.h"
#include "base/setting_lists.h"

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
    char *text = file_read(path, machine_memory(), &size, error);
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

bool record_write(Run *run, const char *path, Error *error) {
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
    json_object_set_new(record, "core_seconds", json_real(milliseconds_kept(run->core_seconds)));
    json_object_set_new(record, "device", json_string(facts->device));
    json_object_set_new(record, "shape", json_pack("[iii]", shape.channels, shape.height, shape.width));
    if (run->data->class_names)
        json_object_set(record, "class_names", run->data->class_names);
    if (run->data->column_names)
        json_object_set(record, "column_names", run->data->column_names);
    json_object_set_new(record, "chance", json_real(chance(&run->subsets[SPLIT_TEST])));
    if (run->final_epoch)
        json_object_set_new(record, "final_epoch", json_integer(run->final_epoch));
    if (run->diverged_in)
        json_object_set_new(record, "diverged_in", json_integer(run->diverged_in));
    if (run->batch_metrics.count > 0)
        json_object_set_new(record, "batch_rows", json_integer(run->batch_metrics.count));
    if (run->epochs_done > 0 || run->outcome != OUTCOME_RUNNING)
        folder_sync(run->folder.text); /* after a power cut, the record must not claim files that were lost */
    return json_write(record, path, error);
}

Outcome record_outcome(const json_t *record) {
    Outcome outcome = 0;
    while (outcome_names[outcome] && !setting_is(record, "outcome", outcome_names[outcome]))
        outcome++;
    return outcome;
}

static bool same_setting(const Setting *row, const json_t *record, const json_t *settings, Error *error) {
    json_auto_t *by_default = setting_default(row);
    const json_t *stored = json_object_get(json_object_get(record, "settings"), row->name);
    const json_t *asked = json_object_get(settings, row->name);
    if (json_equal(stored ? stored : by_default, asked))
        return true;
    auto_free char *there = settings_text(stored ? stored : by_default), *here = settings_text(asked);
    return bad_input(error, "%s is %.500s there and %.500s here", row->name, there, here);
}

static bool same_rule_text(const Rule *rule, const char *folder, Error *error) {
    size_t size;
    const Path copy = path_join(folder, RULE_FILE);
    auto_free char *stored = rule->source ? file_read(copy.text, machine_memory(), &size, error) : NULL;
    return !stored || strcmp(stored, rule->source) == 0 ||
           bad_input(error, "the rule in %s has been edited since, and %s is what it was", rule->name,
                     copy.text);
}

bool record_explain_difference(const Run *run, const char *folder, const json_t *record, Error *error) {
    const Rule *rule = run->learner.rule;
    const char *hash = json_string_value(json_object_get(record, "data_hash"));
    const bool same_data = hash && strcmp(hash, run->data->hash.hex) == 0;
    auto_free Setting *rows = config_rows(rule);
    if (!rule->source && !same_setting(setting_find(common_settings, "rule"), record, run->settings, error))
        return false;
    for (const Setting *row = rows; row->name; row++) {
        const bool is_longer = strcmp(row->name, "epochs") == 0 && longer_is_asked(run, record);
        const bool is_of_data = setting_find((const Setting *[]){data_settings, NULL}, row->name);
        const bool may_differ =
            is_longer || row->role == ROLE_SPEED || (is_of_data ? same_data : row->names_path != NULL);
        if (!may_differ && !same_setting(row, record, run->settings, error))
            return false;
    }
    if (!same_data)
        return bad_input(error, "the images or labels of %s have changed",
                         setting_text(run->settings, "data"));
    /* A file may have moved or been edited to no effect, so files are blamed only when no setting differs. */
    if (!same_rule_text(rule, folder, error))
        return false;
    for (const Setting *row = rows; row->name; row++)
        if (row->names_path && !setting_find((const Setting *[]){data_settings, NULL}, row->name) &&
            !same_setting(row, record, run->settings, error))
            return false;
    const Mends *mends = run->plan.mends.count ? &run->plan.mends : &run->learner.mends;
    if (mends->count)
        return bad_input(error, "it may be from before the mend of \"%s\"", mends->names[0]);
    return bad_input(error, setting_text(run->settings, "init_from")[0]
                                ? "the weights in init_from have changed"
                                : "another version of dbpc computed it");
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
    const Path path = path_join(folder, RECORD_FILE);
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
    const Path weights = path_join(folder, WEIGHTS_FILE);
    if (!path_exists(weights.text)) {
        bad_input(error, "%s has no weights.safetensors; its run is %s", folder,
                  setting_text(record, "outcome"));
        return NULL;
    }
    json_t *given = json_object_get(record, "settings");
    const int final_epoch = (int)json_integer_value(json_object_get(record, "final_epoch"));
    if (final_epoch > 0) /* measuring takes a list's last entry, but the others say which arrays a rule has */
        settings_keep_epochs(given, settings_listed_epochs(given), final_epoch);
    json_object_set_new(given, "init_from", json_string_nocheck(weights.text));
    const Path rule = path_join(folder, RULE_FILE); /* the user's own file may have changed since */
    if (path_exists(rule.text))
        json_object_set_new(given, "rule", json_string_nocheck(rule.text));
    if (json_object_get(overrides, "data")) {
        for (const Setting *setting = data_settings; setting->name; setting++)
            json_object_del(given, setting->name);
        config_drop(given, OF_THE_SPLIT);
    }
    /* Kernel sets round differently, so one that the run asked for still holds, if this processor has it. */
    const char *kernels = json_string_value(json_object_get(given, "kernels"));
    json_auto_t *changes =
        kernels && backend_has_kernels(kernels) ? json_pack("{ss}", "kernels", kernels) : json_object();
    const char *device = json_string_value(json_object_get(overrides, "device"));
    if (device && strcmp(device, "cpu") != 0) /* so does its precision, on a GPU */
        json_object_set(changes, "precision", json_object_get(given, "precision"));
    if (overrides)
        json_object_update(changes, (json_t *)overrides);
    return config_for_measuring(given, changes, places, error);
}
