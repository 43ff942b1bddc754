/* The process in which a study trains runs and measures their test-time conditions. Its standard input is a
 * socket to study/workers.lua, which sends each job as a line of JSON and gets a byte back: 0 when the
 * job is done, or 1 if another process had begun it. */
#include "cli/command.h"
#include "cli/training.h"
#include "lua/offer.h"
#include "lua/script.h"
#include "lua/stop.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    json_t *conditions;
    OwnMetrics *metrics;
    double score; /* of the latest epoch, where stop_on names one of them */
} Measuring;

static bool measure_own_metrics(void *context, Run *run, Error *error) {
    Measuring *measuring = context;
    return own_metrics_measure(measuring->metrics, run, NULL, &measuring->score, error);
}

static bool store_own_metrics(void *context, Error *error) {
    return own_metrics_store(((Measuring *)context)->metrics, error);
}

static bool judge_epoch(void *context, Run *run, double *score, Error *error) {
    (void)run, (void)error;
    *score = ((const Measuring *)context)->score;
    return true;
}

static bool measure(const Training *training, json_t *condition, const Dataset *data, Error *error) {
    const Measuring *measuring = training->context;
    json_t *overrides;
    const char *path, *id;
    if (json_unpack(condition, "{so ss ss}", "settings", &overrides, "path", &path, "id", &id) != 0)
        return bad_input(error, "the worker cannot read its test-time condition");
    json_object_set(overrides, "threads", json_object_get(training->settings, "threads"));
    json_object_set(overrides, "device", json_object_get(training->settings, "device"));
    json_auto_t *settings = run_stored_settings(training->folder, overrides, NULL, error);
    Run *run = settings ? run_open(settings, data, NULL, error) : NULL;
    double unused;
    const bool stored = run && own_metrics_measure(measuring->metrics, run, id, &unused, error) &&
                        run_store_condition(run, path, error);
    run_close(run);
    return stored;
}

static bool measure_conditions(const Training *training, Run *run, const Dataset *data, Error *error) {
    const Measuring *measuring = training->context;
    const size_t count = json_array_size(measuring->conditions);
    if (run_outcome(run) == OUTCOME_DIVERGED) {
        fprintf(stderr, "%s  diverged\n", training->label);
        return true;
    }
    /* A trial may have trained nothing, where the shorter run that it goes on from is past its rung. */
    if (run_outcome(run) == OUTCOME_RUNNING)
        return own_metrics_store(measuring->metrics, error);
    /* For a metric that the study gained after this run had ended. */
    double unused;
    if (!own_metrics_measure(measuring->metrics, run, NULL, &unused, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (stop_requested())
            return failure(error, "stopped between two test-time conditions");
        if (!measure(training, json_array_get(measuring->conditions, i), data, error))
            return false;
        fprintf(stderr, "%s  measured condition %zu/%zu\n", training->label, i + 1, count);
    }
    return true;
}

/* Reading the data would take most of a short run's time, so the last job's is kept. */
typedef struct {
    json_t *settings; /* those that it was loaded with; NULL while there is none */
    Dataset data;
} KeptData;

static void forget_data(KeptData *kept) {
    if (kept->settings)
        dataset_free(&kept->data);
    json_decref(kept->settings);
    kept->settings = NULL;
}

static bool load_data(KeptData *kept, json_t *settings, Error *error) {
    bool same = kept->settings != NULL;
    for (const Setting *key = data_settings; same && key->name; key++)
        same = json_equal(json_object_get(settings, key->name), json_object_get(kept->settings, key->name));
    if (same)
        return true;
    forget_data(kept);
    if (!dataset_load(settings, &kept->data, error))
        return false;
    kept->settings = json_incref(settings);
    return true;
}

static bool do_job(const char *line, KeptData *kept, bool *was_busy, Error *error) {
    json_auto_t *job = json_loads(line, 0, NULL);
    Measuring measuring = {.conditions = json_object_get(job, "conditions")};
    Training training = {.last_epoch = INT_MAX,
                         .waits = json_is_true(json_object_get(job, "waits")),
                         .grows = json_is_true(json_object_get(job, "grows")),
                         .was_busy = was_busy,
                         .observe = measure_own_metrics,
                         .keep = store_own_metrics,
                         .judge = judge_epoch,
                         .finish = measure_conditions,
                         .context = &measuring};
    StudyPace *pace = &training.pace;
    json_t *given;
    if (json_unpack(job, "{so ss ss ss s?i si s{sF sF sF}}", "settings", &given, "folder", &training.folder,
                    "label", &training.label, "id", &training.id, "last_epoch", &training.last_epoch, "jobs",
                    &pace->jobs, "pace", "until", &pace->until, "other_seconds", &pace->other_seconds,
                    "other_work", &pace->other_work) != 0)
        return bad_input(error, "only `dbpc run` starts a worker");
    training.shorter = json_string_value(json_object_get(job, "shorter"));
    json_auto_t *settings = config_resolve(given, NULL, error);
    training.settings = settings;
    training.alone = pace->jobs == 1;
    if (!settings || !load_data(kept, settings, error))
        return false;
    const json_t *request = json_object_get(job, "metrics");
    measuring.metrics = request ? own_metrics_open(request, error) : NULL;
    const bool done = (measuring.metrics || !request) && training_run_on(&training, &kept->data, error);
    own_metrics_close(measuring.metrics);
    return done;
}

static bool study_has_ended(void) {
    /* Another worker that is just starting may still hold a killed study's end of the socket. */
    struct ucred study;
    const bool is_orphan =
        getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &study, &(socklen_t){sizeof study}) == 0 &&
        study.pid != getppid();
    return is_orphan || poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLRDHUP}, 1, 0) > 0;
}

static bool work(const Arguments *arguments, Error *error) {
    (void)arguments;
    /* A study that is killed outright must not leave its workers running. */
    prctl(PR_SET_NAME, "dbpc");
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    offer_listen();
    KeptData kept = {0};
    char *line = NULL;
    size_t room = 0;
    bool ok = true;
    while (ok && !stop_requested() && getline(&line, &room, stdin) > 0 && !study_has_ended()) {
        bool was_busy = false;
        ok =
            (do_job(line, &kept, &was_busy, error) || was_busy) &&
            (write(STDIN_FILENO, &(char){was_busy ? 1 : 0}, 1) == 1 || failure(error, "the study has ended"));
    }
    free(line);
    forget_data(&kept);
    return ok &&
           (!stop_requested() || failure(error, "stopped between two runs; repeat the command to go on"));
}

const Command worker_command = {.name = "worker", .usage = "", .run = work};
