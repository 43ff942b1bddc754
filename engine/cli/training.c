#include "cli/training.h"

#include "lua/lock.h"
#include "lua/offer.h"
#include "lua/stop.h"
#include "run/metric_table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool train_epochs(const Training *training, Run *run, ProgressDisplay *display, Error *error) {
    json_auto_t *record = run_read_record(training->folder, error);
    if (!record)
        return false;
    /* A kill can leave the checkpoint ahead of the record, and only a further epoch stores both. */
    bool stored = setting_integer(record, "epochs_done") >= training->last_epoch;
    run_observe(run, training->observe, (void *)training->context);
    run_keep_observations(run, training->keep);
    run_judge(run, training->judge, (void *)training->context);
    while (run_outcome(run) == OUTCOME_RUNNING && !stored) {
        if (!progress_epoch(display, run, error))
            return false;
        stored = run_epochs_done(run) >= training->last_epoch;
    }
    return run_store(run, error);
}

/* No thread count changes a result, so a run that pauses is opened again with the threads on offer. */
static bool train_and_finish(const Training *training, const Dataset *data, Error *error) {
    ProgressDisplay display = progress_display(training->label, training->alone);
    display.study = training->pace;
    display.threads = training->grows ? (int)setting_integer(training->settings, "threads") : 0;
    Run *run = run_open_after(training->settings, data, training->folder, training->shorter, error);
    const bool ok =
        run && train_epochs(training, run, &display, error) && training->finish(training, run, data, error);
    run_close(run);
    if (ok || !display.paused || stop_requested())
        return ok;
    const int threads = offered_threads();
    fprintf(stderr, "%s  goes on with %d threads\n", training->label, threads);
    json_auto_t *settings = json_deep_copy(training->settings);
    json_object_set_new(settings, "threads", json_integer(threads));
    Training wider = *training;
    wider.settings = settings;
    *error = (Error){0};
    return train_and_finish(&wider, data, error);
}

bool training_run_on(const Training *training, const Dataset *data, Error *error) {
    /* Planning comes first, so that bad settings leave no folder behind. */
    RunPlan plan;
    if (!config_plan(training->settings, data, &plan, error))
        return false;
    if (training->id && strcmp(training->id, plan.id.hex) != 0 &&
        strcmp(training->id, plan.released_id.hex) != 0)
        return failure(error, "the data or the starting weights changed while the study was running");
    FolderLock lock;
    stop_listen(true);
    if (!lock_take(&lock, training->folder, training->waits, error)) {
        if (training->was_busy)
            *training->was_busy = lock.was_busy;
        return false;
    }
    const bool ok = train_and_finish(training, data, error);
    lock_release(&lock);
    return ok;
}

bool training_run(const Training *training, Error *error) {
    Dataset data;
    if (!dataset_load(training->settings, &data, error))
        return false;
    if (data.notice[0] && !training->id)
        fprintf(stderr, "%s\n", data.notice);
    const bool ok = training_run_on(training, &data, error);
    dataset_free(&data);
    return ok;
}

/* Of the training split, only recall is. */
static bool is_a_result(const Metric *row) {
    const MetricKind *kind = metric_find(row->name, NULL);
    return row->split != SPLIT_TRAIN || (kind && kind->at_the_end);
}

void print_metrics(const Metrics *metrics, int epoch) {
    if (metrics->count > 0)
        printf("%-11s %-20s %5s %10s\n", "split", "metric", "layer", "value");
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++)
        if (row->epoch == epoch && is_a_result(row))
            printf("%-11s %-20s %5.0d %10.*f\n", split_names[row->split], row->name, row->layer,
                   fabs(row->value) < 1 ? 4 : 2, row->value);
    fflush(stdout);
    metrics_warn(metrics, 0);
}
