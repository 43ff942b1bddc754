/* Files of metrics in a run's folder. One that is cut at the end of a line looks whole, so a record beside it
 * says how many rows it has. */
#include "run/state.h"

#include "base/machine.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* NAME.csv with another ending in place of "csv". */
static Path beside(const char *path, const char *ending) {
    Path other;
    snprintf(other.text, sizeof other.text, "%.*s%s", (int)(strlen(path) - strlen("csv")), path, ending);
    return other;
}

bool run_store_condition(Run *run, const char *path, Error *error) {
    const Path prefix = beside(path, "");
    if (!run_epoch(run, NULL, NULL, error))
        return false;
    /* A file without rows says that inference diverged. */
    const Metrics metrics = run->outcome == OUTCOME_DIVERGED ? (Metrics){0} : run->metrics;
    json_auto_t *record =
        json_pack("{si sb si so}", "format", RUN_FORMAT, "diverged", run->outcome == OUTCOME_DIVERGED,
                  "metric_rows", metrics.count, "settings", json_copy(run->settings));
    json_object_del(json_object_get(record, "settings"), "init_from"); /* the weights beside it */
    const bool written = (metrics.count == 0 || run_files_write(run, IN_CONDITION, prefix.text, error)) &&
                         json_write(record, beside(path, "json").text, error) &&
                         metrics_write(&metrics, "epoch", path, error);
    return written;
}

/* The first release counted no rows, but an epoch's last row follows from its few rules and layers. */
static bool ends_as_released(const Metrics *metrics, const json_t *record) {
    const json_t *settings = json_object_get(record, "settings");
    const char *rule, *layers;
    if (metrics->count == 0 ||
        json_unpack((json_t *)settings, "{ss ss}", "rule", &rule, "layers", &layers) != 0)
        return false;
    const Metric *last = &metrics->rows[metrics->count - 1];
    if (last->split != SPLIT_TEST)
        return false;
    if (strcmp(rule, "dbpc") != 0 && strcmp(rule, "bpc") != 0 && strcmp(rule, "fipc3") != 0 &&
        strcmp(rule, "generative") != 0)
        return strcmp(last->name, "accuracy") == 0;
    Shape shape = {0}; /* the earliest records have none */
    json_unpack((json_t *)record, "{s[iii]}", "shape", &shape.channels, &shape.height, &shape.width);
    bool has_ssim = ssim_fits(shape);
    for (const Metric *row = metrics->rows; row <= last; row++)
        has_ssim |= strcmp(row->name, "ssim") == 0;
    Error unused;
    return strcmp(last->name, has_ssim ? "ssim_released" : "correlation") == 0 &&
           last->layer == config_links(layers, &unused) + 1;
}

static bool is_whole(const Metrics *metrics, const char *name, const json_t *run, const json_t *condition) {
    const bool own = strcmp(name, "metrics.csv") == 0;
    if (strcmp(name, "batches.csv") == 0)
        return metrics->count >= json_integer_value(json_object_get(run, "batch_rows"));
    /* A kill can leave the file an epoch ahead of its record. */
    const json_t *rows = json_object_get(own ? run : condition, "metric_rows");
    if (rows)
        return metrics->count >= json_integer_value(rows);
    if (own ? record_outcome(run) == OUTCOME_DIVERGED : metrics->count == 0)
        return true;
    return ends_as_released(metrics, run) &&
           (!own || metrics->rows[metrics->count - 1].epoch >= setting_integer(run, "epochs_done"));
}

bool run_read_metrics(const char *path, Metrics *metrics, Error *error) {
    Path folder, name;
    snprintf(folder.text, sizeof folder.text, "%s", path);
    name = folder;
    /* Records come first, because they are written last. */
    json_auto_t *run = run_read_record(dirname(folder.text), error), *condition = NULL;
    const Path own_record = beside(path, "json");
    if (!run || (path_exists(own_record.text) && !(condition = json_read(own_record.text, error))))
        return false;
    size_t size;
    char *text = file_read(path, machine_memory(), &size, error);
    if (!text)
        return false;
    const bool whole =
        metrics_parse(metrics, text, error) && (is_whole(metrics, basename(name.text), run, condition) ||
                                                bad_input(error, "the metrics are cut short"));
    free(text);
    if (!whole) {
        error_place(error, "%s is damaged (remove %s to have it made again)", path,
                    strncmp(basename(name.text), "test-", 5) == 0 ? "it" : "its folder");
        metrics_free(metrics);
    }
    return whole;
}
