/* dbpc run, report, regress and runs. The Lua library does the work. */
#include "cli/command.h"

static bool call(const Arguments *arguments, const char *module, const char *function, Error *error) {
    json_auto_t *answer = arguments_to_script(arguments, module, function, error);
    return answer != NULL;
}

static bool run_study(const Arguments *arguments, Error *error) {
    return call(arguments, "study.commands", "run", error);
}

static bool report_study(const Arguments *arguments, Error *error) {
    return call(arguments, "study.commands", "report", error);
}

static bool regress_study(const Arguments *arguments, Error *error) {
    return call(arguments, "study.regress", "command", error);
}

static bool browse_runs(const Arguments *arguments, Error *error) {
    return call(arguments, "study.runs.commands", "command", error);
}

static bool list_items(const Arguments *arguments, Error *error) {
    return call(arguments, "plots.reference", "command", error);
}

static const char RESULTS_HELP[] = "where runs and reports are kept (default: results)";
static const char JOBS_HELP[] =
    "train N runs at once (default: one for each core, as far as the memory allows)";
static const char ONLY_HELP[] = "only the arms whose names contain this; * is any text, | separates patterns";

static const Option run_options[] = {
    {"results", "DIR", RESULTS_HELP},
    {"jobs", "N", JOBS_HELP},
    {"only", "PATTERN", ONLY_HELP},
    {"shard", "I/N", "train the I-th of N parts, counted from 1"},
    {"dry-run", NULL, "list the runs, which of them are stored, and the time that the rest may take"},
    {"slurm", NULL, "submit a job array, and a job that reports after it"},
    {"sbatch", "OPTIONS", "further options for sbatch, such as '--time=2:00:00 --cpus-per-task=8'"},
    {"sbatch-report", "OPTIONS", "further options for the job that reports"},
    {"throttle", "N", "with --slurm: at most N tasks of the array run at once"},
    {"tasks", "N", "with --slurm: the array has at most N tasks (default: what the cluster allows)"},
    {0}};

static const Option report_options[] = {{"results", "DIR", RESULTS_HELP}, {0}};

static const Option regress_options[] = {
    {"results", "DIR", RESULTS_HELP},
    {"jobs", "N", JOBS_HELP},
    {"only", "PATTERN", ONLY_HELP},
    {"steps", NULL, "only each arm's first steps, which takes seconds"},
    {"update", NULL, "record the first steps and the bands, and write them beside the study"},
    {0}};

static const Option runs_options[] = {
    {"results", "DIR", RESULTS_HELP},
    {"only", "PATTERN",
     "list only the runs whose study or arm contains this; * is any text, | separates patterns"},
    {"out", "DIR", "for export: a new folder, which gets the study's files, its runs and its report"},
    {"weights", NULL, "for export: also copy weights and checkpoints"},
    {"delete", NULL, "for prune: delete the runs that no study uses, which it otherwise only lists"},
    {0}};

const Command run_command = {
    .name = "run",
    .usage = "STUDY.lua [key=value ...] [--results DIR] [--jobs N] [--shard I/N] [--dry-run]",
    .summary =
        "Train what a study lacks, then report. scale=quick (the default) or scale=full picks its scale.",
    .options = run_options,
    .least_words = 1,
    .most_words = 1,
    .takes_settings = true,
    .run = run_study};

const Command report_command = {.name = "report",
                                .usage = "STUDY.lua [key=value ...] [--results DIR]",
                                .summary = "Make a study's tables and figures from what is stored.",
                                .options = report_options,
                                .least_words = 1,
                                .most_words = 1,
                                .takes_settings = true,
                                .run = report_study};

static const Option items_options[] = {{"markdown", NULL, "print them as Markdown"},
                                       {"json", NULL, "print them as JSON, with example values"},
                                       {0}};

const Command items_command = {.name = "items",
                               .usage = "[KIND] [--markdown | --json]",
                               .summary = "List the tables and figures of a report, with their fields.",
                               .options = items_options,
                               .most_words = 1,
                               .run = list_items};

const Command regress_command = {.name = "regress",
                                 .usage = "STUDY.lua [key=value ...] [--results DIR] [--steps] [--update]",
                                 .summary =
                                     "Fail if the first steps of a study, or its results, have changed.",
                                 .options = regress_options,
                                 .least_words = 1,
                                 .most_words = 1,
                                 .takes_settings = true,
                                 .run = regress_study};

const Command runs_command = {
    .name = "runs",
    .usage = "[diff RUN RUN | export STUDY.lua --out DIR | prune [--delete]] [--results DIR]",
    .summary = "List the stored runs, compare two, copy out a study, or remove the runs that no study uses.",
    .options = runs_options,
    .most_words = 3,
    .takes_settings = true,
    .run = browse_runs};
