/* Early stopping: the run ends with the weights of the epoch that did best on validation. */
#include "run/state.h"

#include "run/metric_table.h"

#include <float.h>
#include <string.h>

bool has_patience(const json_t *settings) {
    return setting_integer(settings, "patience") > 0 && setting_integer(settings, "epochs") > 0;
}

/* A study writes its own metric as NAME@DIGEST, and lends a judge that scores it. */
static bool stops_on_own_metric(const json_t *settings) {
    return strchr(setting_text(settings, "stop_on"), '@');
}

bool stopping_plan(const json_t *settings, RunPlan *plan, Error *error) {
    if (!has_patience(settings))
        return true;
    if (plan->validation_images == 0)
        return bad_input(error, "patience needs images to judge by; hold some out with validation = N");
    if (setting_text(settings, "tasks")[0])
        return bad_input(error,
                         "patience cannot be combined with tasks: it would stop, or keep weights from, "
                         "before the last task has been learnt");
    mends_note(&plan->mends, "early stopping");
    MetricGoal goal;
    return stops_on_own_metric(settings) ||
           placed(metric_goal(setting_text(settings, "stop_on"), settings, plan, &goal, error), error,
                  "stop_on");
}

bool stopping_can_judge(const Run *run, Error *error) {
    return !has_patience(run->settings) || !stops_on_own_metric(run->settings) || run->judge ||
           bad_input(error, "stop_on names a study's own metric, so only that study can train this run");
}

static bool score_epoch(Run *run, double *score, Error *error) {
    if (stops_on_own_metric(run->settings))
        return run->judge(run->judge_context, run, score, error);
    MetricGoal goal;
    if (!metric_goal(setting_text(run->settings, "stop_on"), run->settings, &run->plan, &goal, error))
        return false;
    const double value = metrics_last(&run->metrics, SPLIT_VALIDATION, goal.name, goal.layer);
    *score = goal.higher_is_better ? value : -value;
    return true;
}

bool stopping_note_epoch(Run *run, Error *error) {
    double score;
    if (!score_epoch(run, &score, error))
        return false;
    score = fmin(fmax(score, -DBL_MAX), DBL_MAX); /* NaN becomes the worst, and JSON has no infinity */
    if (run->best.epoch == 0 || score > run->best.score) {
        array_file_free(&run->best.weights);
        run->best = (Best){run->epochs_done, score};
        run_export_weights(run, &run->best.weights);
    }
    return true;
}

bool stopping_is_due(const Run *run) {
    return run->epochs_done - run->best.epoch >= setting_integer(run->settings, "patience");
}

/* The final figures are the last rows. So the best epoch's training rows move to the end, and its others make
 * way for those that are measured in full. Rows of an epoch that diverged are dropped. */
static void make_way_for_final_rows(Run *run) {
    Metrics *metrics = &run->metrics, moved = {0};
    const Metric *end = metrics->rows + metrics->count;
    metrics->count = 0;
    for (const Metric *row = metrics->rows; row < end; row++)
        if (row->epoch != run->best.epoch && row->epoch <= run->epochs_done)
            metrics->rows[metrics->count++] = *row;
        else if (row->epoch == run->best.epoch && row->split == SPLIT_TRAIN)
            metrics_add(&moved, row->epoch, row->split, row->name, row->layer, row->value);
    for (int i = 0; i < moved.count; i++)
        metrics->rows[metrics->count++] = moved.rows[i];
    metrics_free(&moved);
}

bool stopping_restore_best(Run *run, Error *error) {
    if (run->outcome == OUTCOME_DIVERGED) {
        run->outcome = OUTCOME_RUNNING;
        run->diverged_in = run->learner.clock.epoch;
        run->epochs_done = run->diverged_in - 1;
    }
    make_way_for_final_rows(run);
    metrics_add(&run->metrics, run->best.epoch, SPLIT_VALIDATION, "best_epoch", 0, run->best.epoch);
    for (Split split = 0; split < SPLIT_COUNT; split++)
        run->subsets[split].guessed = false;
    run->final_epoch = run->learner.clock.epoch = run->best.epoch;
    return network_import(&run->learner.network, false, &run->best.weights, error) &&
           learner_refresh(&run->learner, error);
}
