/* The process in which a study trains one run and measures its test-time conditions. Its arguments are
 * JSON from study/workers.lua: the job, and then each condition. */
#include "cli/command.h"
#include "cli/training.h"
#include "lua/stop.h"

#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool measure(const Training *training, const char *condition, const Dataset *data, Error *error) {
    json_auto_t *request = json_loads(condition, 0, NULL);
    json_t *overrides;
    const char *path;
    if (json_unpack(request, "{so ss}", "settings", &overrides, "path", &path) != 0)
        return bad_input(error, "the worker cannot read its test-time condition");
    json_object_set(overrides, "threads", json_object_get(training->settings, "threads"));
    json_auto_t *settings = run_stored_settings(training->folder, overrides, NULL, error);
    Run *run = settings ? run_open(settings, data, NULL, error) : NULL;
    const bool stored = run && run_store_condition(run, path, error);
    run_close(run);
    return stored;
}

static bool measure_conditions(const Training *training, Run *run, const Dataset *data, Error *error) {
    const Arguments *arguments = training->context;
    const int count = (int)json_array_size(arguments->words) - 1;
    if (run_outcome(run) == OUTCOME_DIVERGED) {
        fprintf(stderr, "%s  diverged\n", training->label);
        return true;
    }
    for (int i = 1; i <= count; i++) {
        if (stop_requested())
            return failure(error, "stopped between two test-time conditions");
        if (!measure(training, argument_word(arguments, i), data, error))
            return false;
        fprintf(stderr, "%s  measured condition %d/%d\n", training->label, i, count);
    }
    return true;
}

static bool work(const Arguments *arguments, Error *error) {
    Training training = {.last_epoch = INT_MAX, .finish = measure_conditions, .context = arguments};
    json_auto_t *job = json_loads(argument_word(arguments, 0), 0, NULL);
    json_t *given;
    int parent, alone;
    if (json_unpack(job, "{so ss ss ss s?i sb si}", "settings", &given, "folder", &training.folder, "label",
                    &training.label, "id", &training.id, "last_epoch", &training.last_epoch, "alone", &alone,
                    "parent", &parent) != 0)
        return bad_input(error, "only `dbpc run` starts a worker");
    /* A study that is killed outright must not leave its workers running. */
    prctl(PR_SET_NAME, "dbpc");
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        return failure(error, "the study has ended");
    json_auto_t *settings = config_resolve(given, NULL, error);
    training.settings = settings;
    training.alone = alone;
    return settings && training_run(&training, error);
}

const Command worker_command = {
    .name = "worker", .usage = "JOB [CONDITION ...]", .least_words = 1, .most_words = INT_MAX, .run = work};
