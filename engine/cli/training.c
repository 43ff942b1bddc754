#include "cli/training.h"

#include "lua/lock.h"
#include "lua/stop.h"
#include "run/metric_table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool train_epochs(const Training *training, Run *run, Error *error) {
    json_auto_t *record = run_read_record(training->folder, error);
    if (!record)
        return false;
    /* A kill can leave the checkpoint ahead of the record, and only a further epoch stores both. */
    bool stored = setting_integer(record, "epochs_done") >= training->last_epoch;
    ProgressDisplay display = progress_display(training->label, training->alone);
    display.study = training->pace;
    run_observe(run, training->observe, (void *)training->context);
    run_keep_observations(run, training->keep);
    run_judge(run, training->judge, (void *)training->context);
    while (run_outcome(run) == OUTCOME_RUNNING && !stored) {
        if (!progress_epoch(&display, run, error))
            return false;
        stored = run_epochs_done(run) >= training->last_epoch;
    }
    return run_store(run, error);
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
    Run *run = run_open_after(training->settings, data, training->folder, training->shorter, error);
    const bool ok = run && train_epochs(training, run, error) && training->finish(training, run, data, error);
    if (run)
        run_close(run);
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
