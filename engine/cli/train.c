/* dbpc train */
#include "cli/command.h"
#include "cli/training.h"

#include <limits.h>
#include <stdio.h>

static bool print_results(const Training *training, Run *run, const Dataset *data, Error *error) {
    (void)training, (void)data;
    if (run_outcome(run) == OUTCOME_DIVERGED)
        return failure(
            error, "the run diverged: its inference, weights or outputs exploded; try a lower lr_w or lr_y");
    print_metrics(run_metrics(run), run_weights_epoch(run));
    printf("%s after epoch %d", outcome_names[run_outcome(run)], run_epochs_done(run));
    if (run_weights_epoch(run) != run_epochs_done(run))
        printf(", with the weights of epoch %d", run_weights_epoch(run));
    putchar('\n');
    return true;
}

static bool train(const Arguments *arguments, Error *error) {
    json_auto_t *given = arguments_to_script(arguments, "config", "load", error);
    json_auto_t *settings = given ? config_resolve(given, NULL, error) : NULL;
    if (!settings)
        return false;
    const Training training = {.settings = settings,
                               .folder = argument_option(arguments, "out"),
                               .label = argument_word(arguments, 0),
                               .last_epoch = INT_MAX,
                               .alone = true,
                               .finish = print_results};
    return training.folder ? training_run(&training, error)
                           : bad_input(error, "say where to keep the run: --out DIR");
}

static const Option options[] = {
    {"out", "DIR", "the run's folder; repeat the command to resume, or raise epochs to go on"}, {0}};

const Command train_command = {.name = "train",
                               .usage = "CONFIG [key=value ...] --out DIR",
                               .summary = "Train one network. CONFIG is a preset's name or a Lua file.",
                               .options = options,
                               .least_words = 1,
                               .most_words = 1,
                               .takes_settings = true,
                               .run = train};
