/* dbpc bench: whole training runs, side by side with the PyTorch peer. */
#include "backend/peak.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cli/command.h"
#include "lua/embedded.h"
#include "run/run.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 3, TEST_SHARE = 6 /* MNIST has a test image for every six training ones */ };

typedef struct {
    const char *network, *predictions, *layers;
    int iterations, epochs, images;
} Case;

#define FCN "fc1000 fc400 fc100 fc10"
#define CNN "conv16 conv32 conv32 conv48 conv48 fc10"
#define DEEP "conv16 conv32 conv32 conv48 conv48 conv64 conv64 conv96 conv96 fc10"

/* The first is a real run. The others are cut short, and so spend a larger share on the last epoch's metrics.
 */
static const Case cases[] = {
    {"fcn", "frozen", FCN, 20, 3, 60000}, {"cnn", "frozen", CNN, 5, 1, 2880},
    {"deep", "frozen", DEEP, 25, 1, 768}, {"fcn", "live", FCN, 5, 1, 9600},
    {"cnn", "live", CNN, 5, 1, 768},
};

static json_t *settings_of(const Case *c, const Arguments *arguments, Error *error) {
    const bool live = strcmp(c->predictions, "live") == 0;
    json_auto_t *given = json_pack(
        "{ss ss si sf sf si si si si sf si sf sf}", "layers", c->layers, "predictions", c->predictions,
        "iterations", c->iterations, "lr_y", live ? 0.1 : 0.6, "lambda_b", live ? 0.1 : 0.0, "epochs",
        c->epochs, "batch", 32, "train_limit", c->images, "test_limit", c->images / TEST_SHARE, "translate",
        0.1, "rotate", 10, "input_mean", 0.1307, "input_std", 0.3081);
    json_object_update(given, arguments->settings);
    return config_resolve(given, arguments->places, error);
}

typedef struct {
    double rate;       /* training images a second, with augmentation and every metric */
    double operations; /* multiply-adds of direct products, a second */
} Timing;

static bool time_run(const json_t *settings, const Dataset *data, Timing *timing, Error *error) {
    RunPlan plan;
    json_auto_t *cost = json_string("cost"), *probed = json_copy((json_t *)settings);
    json_object_set(probed, "probes", cost);
    Run *run = config_plan(probed, data, &plan, error) ? run_open(probed, data, NULL, error) : NULL;
    const double began = clock_seconds();
    bool timed = run != NULL;
    while (timed && run_outcome(run) == OUTCOME_RUNNING)
        timed = run_epoch(run, NULL, NULL, error);
    if (timed && run_outcome(run) == OUTCOME_DIVERGED)
        timed = failure(error, "a run diverged, so its time means nothing");
    if (timed)
        *timing = (Timing){(double)run_epochs_done(run) * plan.train_images / (clock_seconds() - began),
                           metrics_last(run_metrics(run), SPLIT_TRAIN, "operations", 0) /
                               metrics_last(run_metrics(run), SPLIT_TRAIN, "seconds", 0)};
    run_close(run);
    return timed;
}

static char *peer_script(void) {
    const EmbeddedFile *file = embedded_files;
    while (strcmp(file->name, "tests/peer/torch_step.py") != 0)
        file++;
    return strndup(file->bytes, file->size);
}

/* Images a second, or NaN if that Python cannot run it. */
static double time_peer(const char *python, const Case *c, int threads) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NAN;
    char count[16], answer[64] = "", *script = peer_script();
    snprintf(count, sizeof count, "%d", threads);
    const char *words[] = {python,      "-c",  script,      c->network, c->predictions,
                           "--threads", count, "--seconds", "3",        NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status = 1;
    const bool started = posix_spawnp(&child, python, &actions, NULL, (char *const *)words, environ) == 0;
    close(ends[1]);
    const bool answered = started && read(ends[0], answer, sizeof answer - 1) > 0;
    if (started)
        waitpid(child, &status, 0);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    free(script);
    return answered && status == 0 ? strtod(answer, NULL) : NAN;
}

static double median(const double values[ROUNDS]) {
    return fmax(fmin(values[0], values[1]), fmin(fmax(values[0], values[1]), values[2]));
}

/* The two sides take turns, so that a busy moment slows both. Forgets a Python that fails. */
static bool report_case(const Case *c, const json_t *settings, const Dataset *data, const Peak *peak,
                        const char **python, Error *error) {
    double rates[ROUNDS], operations[ROUNDS], peer[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        Timing timing;
        if (!time_run(settings, data, &timing, error))
            return false;
        rates[round] = timing.rate;
        operations[round] = timing.operations;
        peer[round] = *python ? time_peer(*python, c, peak->threads) : NAN;
        ratios[round] = rates[round] / peer[round];
        if (isnan(peer[round]))
            *python = NULL;
    }
    printf("%-5s %-7s %10.0f %8.0f%%", c->network, c->predictions, median(rates),
           100 * median(operations) / peak->multiply_adds);
    if (*python)
        printf(" %10.0f %7.2f", median(peer), median(ratios));
    putchar('\n');
    fflush(stdout);
    return true;
}

static bool bench(const Arguments *arguments, Error *error) {
    const char *asked = argument_option(arguments, "python"), *python = asked ? asked : "python3";
    json_auto_t *first = settings_of(cases, arguments, error);
    Peak peak;
    Dataset data;
    if (!first || !peak_measure(first, &peak, error) || !dataset_load(first, &data, error))
        return false;
    /* Otherwise the peer spends much of its time giving memory back to the system. */
    setenv("MALLOC_MMAP_THRESHOLD_", "2000000000", 1);
    setenv("MALLOC_TRIM_THRESHOLD_", "4000000000", 1);
    printf("%s kernels, %d threads, peak %.0f GFLOP/s.\n\n", peak.kernels, peak.threads,
           2e-9 * peak.multiply_adds);
    printf("%-13s %10s %9s %10s %7s\n", "network", "images/s", "of peak", "PyTorch", "ratio");
    bool ok = true;
    for (const Case *c = cases; ok && c < cases + COUNT_OF(cases); c++) {
        json_auto_t *settings = settings_of(c, arguments, error);
        ok = settings && report_case(c, settings, &data, &peak, &python, error);
    }
    dataset_free(&data);
    if (ok)
        printf("\nMedians of %d runs. The share of peak counts the arithmetic of direct products, so "
               "Winograd can pass 100%%.\n%s",
               ROUNDS, python ? "" : "The peer did not run: name a Python that has PyTorch with --python.\n");
    return ok;
}

static const Option options[] = {{"python", "PROGRAM", "a Python with PyTorch; python3 by default"}, {0}};

const Command bench_command = {.name = "bench",
                               .usage = "[key=value ...] [--python PROGRAM]",
                               .summary = "Time training on MNIST, beside PyTorch if it is present.",
                               .options = options,
                               .takes_settings = true,
                               .run = bench};
