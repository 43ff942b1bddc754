/* An epoch: training, measuring and storing. */
#include "run/state.h"

#include "base/clock.h"

#include <unistd.h>

static const double CHECKPOINT_SECONDS = 60;

/* The rate comes from this epoch alone, and the time left also counts what earlier ones spent measuring. */
static Progress progress_of(const Run *run) {
    const Clock *clock = &run->learner.clock;
    const double in_epoch = (double)run->tally.batches_done / clock->batches;
    const double fraction = (run->epochs_done + in_epoch) / clock->epochs;
    return (Progress){run->epochs_done + 1, clock->epochs, fraction,
                      in_epoch * run->plan.train_images / run->tally.seconds,
                      run->seconds * (1 - fraction) / fraction};
}

static bool train(Run *run, ProgressFunction report, void *context, Error *error) {
    double saved = clock_seconds();
    train_shuffle(run);
    while (run->outcome == OUTCOME_RUNNING && run->tally.batches_done < run->learner.clock.batches) {
        const double began = clock_seconds();
        if (!train_batch(run)) {
            run->outcome = OUTCOME_DIVERGED;
            break;
        }
        const double now = clock_seconds();
        run->tally.seconds += now - began;
        run->train_seconds += now - began;
        run->seconds += now - began;
        const Progress progress = progress_of(run);
        const bool stopping = report && !report(context, &progress);
        if (stopping || now - saved > CHECKPOINT_SECONDS) {
            if (!checkpoint_write(run, error))
                return false;
            saved = now;
        }
        if (stopping)
            return failure(error, "stopped in epoch %d; repeat the command to go on", progress.epoch);
    }
    return true;
}

static void conclude_epoch(Run *run) {
    const int epochs = run->learner.clock.epochs;
    run->epochs_done += epochs > 0;
    const bool last = run->epochs_done == epochs;
    const long long preview = last ? 0 : setting_integer(run->settings, "preview");
    if (epochs > 0 && run->learner.classifies)
        metrics_add(&run->metrics, run->epochs_done, SPLIT_TRAIN, "accuracy", 0,
                    100.0 * run->tally.correct / run->plan.train_images);
    probe(run);
    const Outcome on_validation = measure(run, SPLIT_VALIDATION, preview, &run->metrics);
    const Outcome on_test = measure(run, SPLIT_TEST, preview, &run->metrics);
    if (on_validation == OUTCOME_DIVERGED || on_test == OUTCOME_DIVERGED)
        run->outcome = OUTCOME_DIVERGED;
    else if (last)
        run->outcome = on_test;
    run->tally = (Tally){0};
}

/* run.json comes last, so that it never claims what the other files lack. */
static bool store(Run *run, Error *error) {
    const bool trained = run->outcome == OUTCOME_DONE || run->outcome == OUTCOME_COLLAPSED;
    if (trained && !(run_save_weights(run, run_file(run, "weights.safetensors").text, error) &&
                     pictures_write(run, error)))
        return false;
    if (!metrics_write(&run->metrics, run_file(run, "metrics.csv").text, error) || !record_write(run, error))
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
    run->seconds += clock_seconds() - began;
    return checkpoint_write(run, error) && (!run->folder.text[0] || store(run, error));
}

bool run_change(Run *run, const char *key, const json_t *value, Error *error) {
    static const Setting changeable = {
        "the setting to change", SETTING_CHOICE,
        .choices = "lr_w lr_y beta_c beta_r weight_decay l2 iterations translate rotate noise occlusion"};
    if (run->folder.text[0])
        return bad_input(error, "a stored run keeps its settings; %.100s cannot change", key);
    json_auto_t *name = json_string_nocheck(key), *allowed = setting_convert(&changeable, name, error);
    json_auto_t *changed = json_copy(run->settings);
    json_object_set(changed, key, (json_t *)value);
    json_auto_t *resolved = allowed ? config_resolve(changed, NULL, error) : NULL;
    return resolved && json_object_update(run->settings, resolved) == 0;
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
