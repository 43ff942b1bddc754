/* dbpc train, and the worker process through which a study trains and measures. */
#include "cli/command.h"
#include "lua/lock.h"
#include "lua/progress.h"
#include "lua/stop.h"

#include <math.h>

typedef struct {
    const json_t *settings;
    const char *folder, *label;
    int last_epoch;
    bool for_study, alone;
} Training;

static void print_results(const Run *run) {
    const Metrics *metrics = run_metrics(run);
    printf("%-11s %-20s %5s %10s\n", "split", "metric", "layer", "value");
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++)
        if (row->epoch == run_epochs_done(run) && row->split != SPLIT_TRAIN)
            printf("%-11s %-20s %5.0d %10.*f\n", split_names[row->split], row->name, row->layer,
                   fabs(row->value) < 1 ? 4 : 2, row->value);
    printf("%s after epoch %d\n", outcome_names[run_outcome(run)], run_epochs_done(run));
}

static bool train_epochs(const Training *training, Run *run, Error *error) {
    ProgressDisplay display = progress_display(training->label, training->alone);
    while (run_outcome(run) == OUTCOME_RUNNING && run_epochs_done(run) < training->last_epoch)
        if (!progress_epoch(&display, run, error))
            return false;
    const bool diverged = run_outcome(run) == OUTCOME_DIVERGED;
    if (training->for_study) {
        if (diverged)
            fprintf(stderr, "%s  diverged\n", training->label);
        return true;
    }
    if (diverged)
        return failure(error, "the run diverged: a value stopped being finite; try a lower lr_w or lr_y");
    print_results(run);
    return true;
}

static bool train_on(const Training *training, const Dataset *data, Error *error) {
    RunPlan plan;
    FolderLock lock;
    /* Planning comes first, so that bad settings leave no folder behind. */
    if (!config_plan(training->settings, data, &plan, error) ||
        !lock_take(&lock, training->folder, training->for_study, error))
        return false;
    stop_listen(true);
    Run *run = run_open(training->settings, data, training->folder, error);
    const bool ok = run && train_epochs(training, run, error);
    if (run)
        run_close(run);
    lock_release(&lock);
    return ok;
}

static bool train(const Training *training, Error *error) {
    Dataset data;
    if (!dataset_load(training->settings, &data, error))
        return false;
    if (data.notice[0] && !training->for_study)
        fprintf(stderr, "%s\n", data.notice);
    const bool ok = train_on(training, &data, error);
    dataset_free(&data);
    return ok;
}

static bool train_from_arguments(const Arguments *arguments, Error *error) {
    json_auto_t *given = arguments_to_script(arguments, "config", "load", error);
    json_auto_t *settings = given ? config_resolve(given, NULL, error) : NULL;
    if (!settings)
        return false;
    const char *folder = argument_option(arguments, "out");
    if (!folder)
        return bad_input(error, "say where to keep the run: --out DIR");
    return train(&(Training){settings, folder, argument_word(arguments, 0), INT_MAX, .alone = true}, error);
}

static const Option train_options[] = {
    {"out", "DIR", "the run's folder; one that holds another run is refused"}, {0}};

const Command train_command = {.name = "train",
                               .usage = "CONFIG [key=value ...] --out DIR",
                               .summary = "Train one network. CONFIG is a preset's name or a Lua file.",
                               .options = train_options,
                               .least_words = 1,
                               .most_words = 1,
                               .takes_settings = true,
                               .run = train_from_arguments};
