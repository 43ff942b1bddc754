/* An epoch: training, measuring and storing. */
#include "run/state.h"

#include "base/clock.h"

#include <math.h>

static const double CHECKPOINT_SECONDS = 60;

/* Storing rewrites the whole history. After each epoch, that would take time quadratic in the epochs. So
 * beyond this many rows, a run trains that many times as long as it last took to store, before it stores
 * again. */
enum { LONG_HISTORY = 2000, WORK_FOR_EACH_STORING = 20 };

static bool write_files(Run *run, unsigned moments, Error *error) {
    return !run->folder.text[0] || run_files_write(run, moments, run_file(run, "").text, error);
}

bool run_store(Run *run, Error *error) {
    if (!run->folder.text[0] || !run->storing.behind)
        return true;
    const double began = clock_seconds();
    const bool ended = run->outcome != OUTCOME_RUNNING, trained = ended && run->outcome != OUTCOME_DIVERGED;
    if (!ended && !checkpoint_write(run, error))
        return false;
    if (!write_files(run, trained ? AT_END | AFTER_EPOCH : AFTER_EPOCH, error))
        return false;
    if (ended)
        checkpoint_retire(run);
    if (run->outcome == OUTCOME_DIVERGED)
        run_files_remove(run, AFTER_TRAINING);
    run->storing = (Storing){false, clock_seconds(), clock_seconds() - began};
    return true;
}

static bool storing_is_due(const Run *run) {
    return run->outcome != OUTCOME_RUNNING || run->metrics.count + run->batch_metrics.count < LONG_HISTORY ||
           clock_seconds() - run->storing.at > WORK_FOR_EACH_STORING * run->storing.seconds;
}

static bool save_within_epoch(Run *run, Error *error) {
    if (weights_have_exploded(run))
        run->outcome = OUTCOME_DIVERGED;
    if (run->outcome != OUTCOME_RUNNING)
        return true;
    return run->storing.behind ? run_store(run, error) : checkpoint_write(run, error);
}

/* The rate comes from this epoch alone, and the time left also counts what earlier ones spent measuring. */
static Progress progress_of(const Run *run) {
    const Clock *clock = &run->learner.clock;
    const double in_epoch = (double)run->tally.batches_done / train_batches(run);
    const double fraction = (run->epochs_done + in_epoch) / clock->epochs;
    return (Progress){run->epochs_done + 1, clock->epochs, fraction,
                      in_epoch * run->epoch_images / run->tally.seconds,
                      run->seconds * (1 - fraction) / fraction};
}

static void measure_between_batches(Run *run) {
    const long long every = setting_integer(run->settings, "measure_every");
    const long long batches = run->earlier_batches + run->tally.batches_done;
    if (every == 0 || batches % every != 0)
        return;
    Metrics *metrics = &run->batch_metrics;
    const int first = metrics->count;
    if (measure_held_out(run, setting_integer(run->settings, "preview"), metrics) == OUTCOME_DIVERGED)
        run->outcome = OUTCOME_DIVERGED;
    for (int i = first; i < metrics->count; i++)
        metrics->rows[i].epoch = (int)batches;
}

static bool train(Run *run, ProgressFunction report, void *context, Error *error) {
    double saved = clock_seconds();
    run->learner.clock.epoch = run->epochs_done + 1;
    run->learner.clock.batch = run->tally.batches_done; /* trial steps read it, should no batch be left */
    if (!learner_refresh(&run->learner, error))
        return false;
    train_begin_epoch(run);
    while (run->outcome == OUTCOME_RUNNING && run->tally.batches_done < train_batches(run)) {
        const double began = clock_seconds(), used = clock_processor_seconds();
        if (!train_batch(run)) {
            run->outcome = OUTCOME_DIVERGED;
            break;
        }
        const double now = clock_seconds();
        run->tally.seconds += now - began;
        run->train_seconds += now - began;
        run->core_seconds += clock_processor_seconds() - used;
        measure_between_batches(run);
        run->seconds += clock_seconds() - began;
        const Progress progress = progress_of(run);
        const bool stopping = report && !report(context, &progress);
        if (stopping || now - saved > CHECKPOINT_SECONDS) {
            if (!save_within_epoch(run, error))
                return false;
            saved = now;
        }
        if (stopping && run->outcome == OUTCOME_RUNNING)
            return failure(error, "stopped in epoch %d; repeat the command to go on", progress.epoch);
    }
    return true;
}

static void add_training_rows(Run *run) {
    if (run->learner.clock.epochs > 0 && run->plan.classifies) {
        metrics_add(&run->metrics, run->epochs_done, SPLIT_TRAIN, "accuracy", 0,
                    100.0 * run->tally.correct / run->epoch_images);
        const double loss = measure_training_loss(run);
        if (isfinite(loss))
            metrics_add(&run->metrics, run->epochs_done, SPLIT_TRAIN, "loss", 0, loss);
    }
    probe(run);
}

static bool observe(Run *run, Error *error) {
    return !run->observer || run->outcome == OUTCOME_DIVERGED ||
           run->observer(run->observer_context, run, error);
}

/* Counts the epoch whose batches are done. Returns whether it left the network sound. */
static bool close_epoch(Run *run) {
    const bool trains = run->learner.clock.epochs > 0;
    run->epochs_done += trains;
    if (weights_have_exploded(run) || (trains && inference_explodes(run)))
        run->outcome = OUTCOME_DIVERGED;
    else
        add_training_rows(run);
    run->earlier_batches += run->tally.batches_done;
    run->tally = (Tally){0};
    return run->outcome == OUTCOME_RUNNING;
}

static bool measure_on_the_way(Run *run, Error *error) {
    if (measure_held_out(run, setting_integer(run->settings, "preview"), &run->metrics) == OUTCOME_DIVERGED)
        run->outcome = OUTCOME_DIVERGED;
    return observe(run, error);
}

/* The rows are filed under the epoch that the weights are from. */
static bool measure_final_weights(Run *run, Error *error) {
    if (!write_files(run, AFTER_TRAINING, error))
        return false;
    const int epochs_done = run->epochs_done;
    run->epochs_done = run_weights_epoch(run);
    run->outcome = measure_held_out(run, 0, &run->metrics);
    if (run->outcome != OUTCOME_DIVERGED)
        measure_at_the_end(run, &run->metrics);
    run->epochs_done = epochs_done;
    return observe(run, error);
}

/* Whatever fails after this, no training is lost. run.json keeps the times, which that checkpoint lacks. */
static bool save_last_epoch(Run *run, Error *error) {
    return run->learner.clock.epochs == 0 ||
           (checkpoint_write_last(run, error) && write_files(run, AFTER_EPOCH, error));
}

static bool conclude_epoch(Run *run, Error *error) {
    const bool last = run->epochs_done + 1 >= run->learner.clock.epochs;
    const bool patient = has_patience(run->settings);
    if (last && !save_last_epoch(run, error))
        return false;
    Run unmeasured = *run;
    if (!close_epoch(run))
        return true;
    if (last && !patient)
        return measure_final_weights(run, error);
    if (!measure_on_the_way(run, error))
        return false;
    if (!patient || run->outcome == OUTCOME_DIVERGED)
        return true;
    if (!stopping_note_epoch(run, error))
        return false;
    if (!last && !stopping_is_due(run))
        return true;
    unmeasured.metrics.rows = run->metrics.rows; /* they may have moved as they grew */
    return (last || checkpoint_write_last(&unmeasured, error)) && stopping_restore_best(run, error) &&
           measure_final_weights(run, error);
}

bool run_epoch(Run *run, ProgressFunction progress, void *context, Error *error) {
    if (run->outcome != OUTCOME_RUNNING)
        return true;
    if (!stopping_can_judge(run, error) ||
        (run->learner.clock.epochs > 0 && !train(run, progress, context, error)))
        return false;
    const double began = clock_seconds();
    if (run->outcome == OUTCOME_RUNNING && !conclude_epoch(run, error))
        return false;
    const bool falls_back = run->outcome == OUTCOME_DIVERGED && run->best.epoch > 0 && !run->final_epoch;
    if (falls_back && !(stopping_restore_best(run, error) && measure_final_weights(run, error)))
        return false;
    run->seconds += clock_seconds() - began;
    run->storing.behind = true;
    return !storing_is_due(run) || run_store(run, error);
}

void run_observe(Run *run, Observer observer, void *context) {
    run->observer = observer;
    run->observer_context = context;
}

void run_keep_observations(Run *run, Keeper keeper) {
    run->keeper = keeper;
}

void run_judge(Run *run, Judge judge, void *context) {
    run->judge = judge;
    run->judge_context = context;
}

static bool check_changeable(const Run *run, const char *key, Error *error) {
    auto_free Setting *rows = config_rows(run->learner.rule);
    json_auto_t *names = json_string(""), *typed = json_string_nocheck(key);
    for (const Setting *row = rows; row->name; row++)
        if (row->traits & BETWEEN_EPOCHS) {
            json_auto_t *before = names;
            names = json_sprintf("%s %s", json_string_value(before), row->name);
        }
    const Setting changeable = {"the setting to change", SETTING_CHOICE,
                                .choices = json_string_value(names) + 1};
    json_auto_t *allowed = setting_convert(&changeable, typed, error);
    return allowed != NULL;
}

bool run_change(Run *run, const char *key, const json_t *value, Error *error) {
    if (run->folder.text[0])
        return bad_input(error, "a stored run keeps its settings; %.100s cannot change", key);
    if (!check_changeable(run, key, error))
        return false;
    json_auto_t *changed = json_copy(run->settings);
    json_object_set(changed, key, (json_t *)value);
    json_auto_t *resolved = config_resolve(changed, NULL, error);
    for (Split split = 0; split < SPLIT_COUNT; split++)
        run->subsets[split].guessed = false;
    if (!resolved)
        return false;
    json_object_update(run->settings, resolved);
    return learner_refresh(&run->learner, error);
}

Outcome run_outcome(const Run *run) {
    return run->outcome;
}

int run_epochs_done(const Run *run) {
    return run->epochs_done;
}

int run_weights_epoch(const Run *run) {
    return run->final_epoch ? run->final_epoch : run->epochs_done;
}

int run_diverged_in(const Run *run) {
    return run->diverged_in;
}

const Metrics *run_metrics(const Run *run) {
    return &run->metrics;
}

const json_t *run_settings(const Run *run) {
    return run->settings;
}

const RunPlan *run_plan(const Run *run) {
    return &run->plan;
}
