/* dbpc bench: training runs, side by side with the peers in PyTorch and JAX. */
#include "backend/peak.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cli/bench_cases.h"
#include "cli/command.h"
#include "run/run.h"

#include <fcntl.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ROUNDS = 9, MOST_WORDS = 32, GPU_GROWTH = 16 };
typedef enum { OURS, SHARE_OF_PEAK, TORCH, JAX, RATIO, COLUMNS } Column;

static const char PEER_FOLDER[] = "tests/peer";

/* A GPU would end these runs in a moment. */
static void lengthen(json_t *settings) {
    for (const char *const *key = (const char *[]){"train_limit", "test_limit", NULL}; *key; key++)
        if (json_object_get(settings, *key))
            json_object_set_new(settings, *key,
                                json_integer(GPU_GROWTH * strtol(setting_text(settings, *key), NULL, 10)));
    json_object_set_new(settings, "epochs", json_integer(3));
}

static json_t *settings_of(const Case *c, const Arguments *arguments, Error *error) {
    json_auto_t *own = json_object(), *words = json_pack("[s*]", c->preset), *nothing = json_object();
    char *text = strdup(c->settings), *rest = text;
    for (char *value; (value = strsep(&rest, ";"));) {
        const char *key = strsep(&value, "=");
        json_object_set_new(own, key, json_string(value));
    }
    free(text);
    if (json_object_get(arguments->settings, "device") && !setting_is(arguments->settings, "device", "cpu"))
        lengthen(own);
    json_object_update(own, arguments->settings);
    json_auto_t *given =
        c->preset ? arguments_to_script(&(Arguments){words, own, nothing, nothing}, "config", "load", error)
                  : json_incref(own);
    json_object_set_new(given, "probes", json_string("cost"));
    return given ? config_resolve(given, arguments->places, error) : NULL;
}

/* Training images a second, and the multiply-adds a second that direct products would need for that. */
static bool time_run(const Case *c, const json_t *settings, const Dataset *data, double *rate,
                     double *multiply_adds, Error *error) {
    Run *run = run_open(settings, data, NULL, error);
    const double began = clock_seconds();
    bool timed = run != NULL;
    while (timed && run_outcome(run) == OUTCOME_RUNNING)
        timed = run_epoch(run, NULL, NULL, error);
    if (timed && run_outcome(run) == OUTCOME_DIVERGED)
        timed = failure(error, "a run diverged, so its time means nothing");
    if (timed) {
        const double training = metrics_last(run_metrics(run), SPLIT_TRAIN, "seconds", 0);
        *rate = run_plan(run)->train_images /
                (c->whole_run ? (clock_seconds() - began) / run_epochs_done(run) : training);
        *multiply_adds = metrics_last(run_metrics(run), SPLIT_TRAIN, "operations", 0) / training;
    }
    run_close(run);
    return timed;
}

/* The number that a program prints, or NaN if it fails. */
static double answer_of(char *const *words) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NAN;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status = 1;
    char answer[64] = "";
    const bool started = posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0;
    close(ends[1]);
    const bool answered = started && read(ends[0], answer, sizeof answer - 1) > 0;
    if (started)
        waitpid(child, &status, 0);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    return answered && status == 0 ? strtod(answer, NULL) : NAN;
}

/* Every peer takes the same words after its own. */
static double time_peer(const char *python, const char *peer, const json_t *settings, Shape image,
                        int threads) {
    if (!peer)
        return NAN;
    char text[256], *rest = text, *words[MOST_WORDS] = {(char *)python, "-B"};
    snprintf(text, sizeof text,
             "%s/%s --shape %dx%dx%d --batch %lld --iterations %.0f --activation %s --threads %d --device %s "
             "--precision %s --seconds 2%s",
             PEER_FOLDER, peer, image.channels, image.height, image.width, setting_integer(settings, "batch"),
             json_number_value(json_object_get(settings, "iterations")), setting_text(settings, "activation"),
             threads, setting_text(settings, "device"), setting_text(settings, "precision"),
             setting_flag(settings, "bias") ? " --bias" : "");
    int count = 2;
    while (rest)
        words[count++] = strsep(&rest, " ");
    words[count] = (char *)setting_text(settings, "layers");
    return answer_of(words);
}

typedef struct {
    const Arguments *arguments;
    const char *python;
    int rounds;
    Peak peak;
    bool peer_failed;
} Bench;

/* The sides take turns, so that a busy moment slows them all. */
static bool report_case(Bench *bench, const Case *c, Error *error) {
    json_auto_t *settings = settings_of(c, bench->arguments, error);
    Dataset data;
    if (!settings || !dataset_load(settings, &data, error))
        return false;
    double figures[COLUMNS][MOST_ROUNDS];
    bool timed = true;
    for (int i = 0; i < bench->rounds && (timed = time_run(c, settings, &data, &figures[OURS][i],
                                                           &figures[SHARE_OF_PEAK][i], error));
         i++) {
        figures[SHARE_OF_PEAK][i] *= bench->peak.multiply_adds > 0 ? 100 / bench->peak.multiply_adds : NAN;
        figures[TORCH][i] = time_peer(bench->python, c->torch, settings, data.shape, bench->peak.threads);
        figures[JAX][i] = time_peer(bench->python, c->jax, settings, data.shape, bench->peak.threads);
        figures[RATIO][i] = figures[OURS][i] / fmax(figures[TORCH][i], figures[JAX][i]);
        bench->peer_failed |= (c->torch && isnan(figures[TORCH][i])) || (c->jax && isnan(figures[JAX][i]));
    }
    dataset_free(&data);
    if (!timed)
        return false;
    printf("%-14s", c->name);
    for (Column column = 0; column < COLUMNS; column++)
        if (isnan(gsl_stats_mean(figures[column], 1, bench->rounds)))
            printf(" %10s", "-");
        else
            printf(column == RATIO           ? " %10.2f"
                   : column == SHARE_OF_PEAK ? " %9.0f%%"
                                             : " %10.0f",
                   gsl_stats_median(figures[column], 1, bench->rounds));
    putchar('\n');
    fflush(stdout);
    return true;
}

static bool answers_to(const Case *c, const char *word) {
    return strcmp(word, c->name) == 0 || strcmp(word, "all") == 0;
}

static bool choose_cases(const Arguments *arguments, bool *chosen, Error *error) {
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        chosen[i] = cases[i].whole_run && !argument_word(arguments, 0);
    for (int w = 0; argument_word(arguments, w); w++) {
        bool known = false;
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            if (answers_to(&cases[i], argument_word(arguments, w)))
                known = chosen[i] = true;
        if (!known)
            return bad_input(error, "there is no case '%s'; docs/speed.md lists them",
                             argument_word(arguments, w));
    }
    return true;
}

static bool run_bench(const Arguments *arguments, Error *error) {
    const char *python = argument_option(arguments, "python"), *rounds = argument_option(arguments, "rounds");
    Bench bench = {arguments, python ? python : "python3", rounds ? rounds[0] - '0' : 3};
    if (bench.rounds < 1 || bench.rounds > MOST_ROUNDS || (rounds && rounds[1]))
        return bad_input(error, "--rounds takes a number from 1 to %d", MOST_ROUNDS);
    bool chosen[COUNT_OF(cases)];
    json_auto_t *first = choose_cases(arguments, chosen, error) ? settings_of(cases, arguments, error) : NULL;
    if (!first || !peak_measure(first, &bench.peak, error))
        return false;
    /* Otherwise a peer spends much of its time giving memory back to the system. */
    setenv("MALLOC_MMAP_THRESHOLD_", "2000000000", 1);
    setenv("MALLOC_TRIM_THRESHOLD_", "4000000000", 1);
    if (bench.peak.multiply_adds > 0)
        printf("%s kernels, %d threads, peak %.0f GFLOP/s", bench.peak.kernels, bench.peak.threads,
               2e-9 * bench.peak.multiply_adds);
    else
        printf("%s, %s", bench.peak.device, setting_text(first, "precision"));
    printf(".\n\n%-14s %10s %10s %10s %10s %10s\n", "case", "images/s", "of peak", "PyTorch", "JAX", "ratio");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (chosen[i] && !report_case(&bench, &cases[i], error))
            return false;
    printf("\nMedians of %d. The ratio is to the faster peer. The share of peak counts the arithmetic of "
           "direct products, so\nWinograd can pass 100%%.\n",
           bench.rounds);
    if (bench.peer_failed)
        printf("A peer did not run. They need %s in this folder, and a Python with torch, jax and optax: see "
               "--python.\n",
               PEER_FOLDER);
    return true;
}

static const Option options[] = {{"python", "PROGRAM", "a Python with PyTorch and JAX; python3 by default"},
                                 {"rounds", "N", "how often each side is timed; 3 by default"},
                                 {0}};

const Command bench_command = {.name = "bench",
                               .usage = "[CASE ...|all] [key=value ...]",
                               .summary =
                                   "Time training on MNIST, beside PyTorch and JAX if they are present.",
                               .options = options,
                               .most_words = COUNT_OF(cases),
                               .takes_settings = true,
                               .run = run_bench};
