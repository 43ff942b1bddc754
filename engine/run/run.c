/* An epoch: training, measuring and storing. */
#include "run/state.h"

#include "base/clock.h"

#include <math.h>
#include <unistd.h>

static const double CHECKPOINT_SECONDS = 60;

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
        const double began = clock_seconds();
        if (!train_batch(run)) {
            run->outcome = OUTCOME_DIVERGED;
            break;
        }
        const double now = clock_seconds();
        run->tally.seconds += now - began;
        run->train_seconds += now - began;
        measure_between_batches(run);
        run->seconds += clock_seconds() - began;
        const Progress progress = progress_of(run);
        const bool stopping = report && !report(context, &progress);
        if (stopping || now - saved > CHECKPOINT_SECONDS) {
            if (!checkpoint_write(run, error))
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

static void conclude_epoch(Run *run) {
    const int epochs = run->learner.clock.epochs;
    run->epochs_done += epochs > 0;
    if (epochs > 0 && inference_explodes(run)) {
        run->outcome = OUTCOME_DIVERGED;
        return;
    }
    add_training_rows(run);
    const int first_measured = run->metrics.count;
    const bool patient = epochs > 0 && setting_integer(run->settings, "patience") > 0;
    bool last = run->epochs_done == epochs;
    Outcome outcome = measure_held_out(run, last && !patient ? 0 : setting_integer(run->settings, "preview"),
                                       &run->metrics);
    if (patient && outcome != OUTCOME_DIVERGED && (stopping_is_due(run) || last)) {
        last = true;
        run->metrics.count = first_measured;
        stopping_restore_best(run);
        outcome = measure_held_out(run, 0, &run->metrics);
    }
    if (last && outcome != OUTCOME_DIVERGED)
        linear_probe(run, SPLIT_VALIDATION, SPLIT_TEST, &run->metrics);
    if (last || outcome == OUTCOME_DIVERGED)
        run->outcome = outcome;
    run->earlier_batches += run->tally.batches_done;
    run->tally = (Tally){0};
}

/* run.json comes last, so that it never claims what the other files lack. */
static bool store(Run *run, Error *error) {
    const bool trained = run->outcome == OUTCOME_DONE || run->outcome == OUTCOME_COLLAPSED;
    const Path prefix = run_file(run, "");
    if (trained && !(run_save_weights(run, run_file(run, "weights.safetensors").text, error) &&
                     pictures_write(run, prefix.text, error) && confusion_write(run, prefix.text, error) &&
                     filters_write(run, prefix.text, error)))
        return false;
    if (setting_integer(run->settings, "measure_every") > 0 &&
        !metrics_write(&run->batch_metrics, "batch", run_file(run, "batches.csv").text, error))
        return false;
    if (!metrics_write(&run->metrics, "epoch", run_file(run, "metrics.csv").text, error) ||
        !record_write(run, error))
        return false;
    if (run->outcome != OUTCOME_RUNNING)
        unlink(run_file(run, "checkpoint.safetensors").text);
    return true;
}

bool run_epoch(Run *run, ProgressFunction progress, void *context, Error *error) {
    if (run->outcome != OUTCOME_RUNNING)
        return true;
    if (run->learner.clock.epochs > 0 && !train(run, progress, context, error))
        return false;
    const double began = clock_seconds();
    if (run->outcome == OUTCOME_RUNNING)
        conclude_epoch(run);
    if (run->observer && run->outcome != OUTCOME_DIVERGED &&
        !run->observer(run->observer_context, run, error))
        return false;
    run->seconds += clock_seconds() - began;
    return checkpoint_write(run, error) && (!run->folder.text[0] || store(run, error));
}

void run_observe(Run *run, Observer observer, void *context) {
    run->observer = observer;
    run->observer_context = context;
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

const Metrics *run_metrics(const Run *run) {
    return &run->metrics;
}

const json_t *run_settings(const Run *run) {
    return run->settings;
}

const RunPlan *run_plan(const Run *run) {
    return &run->plan;
}
