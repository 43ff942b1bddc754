/* dbpc eval: stored weights on other data, or on a user's own images. It changes nothing in the run. */
#include "cli/eval.h"

#include "base/files.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/own_output.h"
#include "cli/training.h"
#include "run/metric_table.h"

#include <string.h>

typedef struct {
    const char *out; /* or NULL */
    int layer;       /* or 0 */
} Request;

/* Without labels, those that need them mean nothing. */
static void keep_meaningful(const Evaluation *evaluation, const Metrics *measured, Metrics *kept) {
    for (const Metric *row = measured->rows; row < measured->rows + measured->count; row++)
        if (evaluation->labelled || !metric_find(row->name, NULL)->needs_labels)
            metrics_add(kept, row->epoch, row->split, row->name, row->layer, row->value);
}

static Path layer_folder(Request request) {
    char name[32];
    snprintf(name, sizeof name, "layer%d", request.layer);
    return path_join(request.out, name);
}

static bool write_pictures(Run *run, Request request, Error *error) {
    const RunPlan *plan = run_plan(run);
    const Path sheet = path_join(request.out, "reconstructions.png");
    if (plan->generates && plan->classifies &&
        !evaluation_write_generated(run, path_join(request.out, "generated.png").text, error))
        return false;
    if (!request.layer)
        return !plan->reconstructs ||
               evaluation_write_sheet(run, plan->reconstructs, plan->layers, sheet.text, error);
    return evaluation_write_pictures(run, request.layer, layer_folder(request).text, error) &&
           evaluation_write_sheet(run, request.layer, request.layer, sheet.text, error);
}

static bool report(const Evaluation *evaluation, Run *run, Metrics *metrics, Request request, Error *error) {
    const int count = run_images(run, SPLIT_TEST);
    if (!run_epoch(run, NULL, NULL, error))
        return false;
    if (run_outcome(run) == OUTCOME_DIVERGED)
        return failure(error, "the network's output explodes on these images");
    keep_meaningful(evaluation, run_metrics(run), metrics);
    /* The metrics come first, since they show whose folder it is. */
    if (request.out && !(folder_create(request.out, error) &&
                         metrics_write(metrics, "epoch", path_join(request.out, "metrics.csv").text, error) &&
                         write_pictures(run, request, error)))
        return false;
    const bool listed = !evaluation->labelled || evaluation->data.test.paths;
    const Path predictions = request.out ? path_join(request.out, "predictions.csv") : (Path){""};
    if (run_plan(run)->classifies &&
        !evaluation_show_classes(evaluation, run, listed, request.out ? predictions.text : NULL, error))
        return false;
    print_metrics(metrics, 0);
    const char *noun = evaluation->data.train.count ? "test images" : count > 1 ? "images" : "image";
    printf("%d %s of %s\n", count, noun, setting_text(evaluation->settings, "data"));
    return true;
}

static bool evaluate(const Evaluation *evaluation, Request request, Error *error) {
    RunPlan plan;
    if (!config_plan(evaluation->settings, &evaluation->data, &plan, error)) {
        error_place(error, "on %s", setting_text(evaluation->settings, "data"));
        return false;
    }
    Run *run = run_open(evaluation->settings, &evaluation->data, NULL, error);
    Metrics metrics = {0};
    const bool done = run && report(evaluation, run, &metrics, request, error);
    metrics_free(&metrics);
    run_close(run);
    return done;
}

/* Only an earlier evaluation's files are replaced. */
static bool check_folder(Request request, Error *error) {
    if (path_exists(path_join(request.out, "run.json").text))
        return bad_input(error, "%s holds a run, whose metrics.csv must stay; give --out another folder",
                         request.out);
    if (is_own_output(request.out, true) && !path_exists(path_join(request.out, "study.json").text))
        return true;
    const Path files[] = {path_join(request.out, "metrics.csv"), path_join(request.out, "predictions.csv"),
                          path_join(request.out, "reconstructions.png"),
                          path_join(request.out, "generated.png"), layer_folder(request)};
    for (size_t i = 0; i < COUNT_OF(files) - !request.layer; i++)
        if (path_exists(files[i].text))
            return bad_input(error, "%s is not from dbpc eval, and must stay; give --out another folder",
                             files[i].text);
    return true;
}

static bool parse_request(const Arguments *arguments, Request *request, Error *error) {
    static const Setting layer_option = {"--layer", SETTING_INTEGER, .low = 1, .high = 1000};
    *request = (Request){.out = argument_option(arguments, "out")};
    if (argument_option(arguments, "layer")) {
        json_auto_t *layer =
            setting_convert(&layer_option, json_object_get(arguments->options, "layer"), error);
        if (!layer)
            return false;
        request->layer = (int)json_integer_value(layer);
    }
    return request->out
               ? check_folder(*request, error)
               : !request->layer || bad_input(error, "say where the reconstructions go: --out FOLDER");
}

static bool names_a_study(const char *word) {
    const char *ending = strrchr(word, '.');
    return ending && strcmp(ending, ".lua") == 0 && !path_exists(path_join(word, "run.json").text);
}

/* {"folder": ...}. For a study, the keys that choose its runs leave `overrides`, and the arm's condition
 * joins. */
static json_t *find_run(const Arguments *arguments, json_t *overrides, Error *error) {
    static const char *const study_keys[] = {"scale", "seeds"}, *const study_options[] = {"arm", "seed",
                                                                                          "results"};
    const char *word = argument_word(arguments, 0);
    if (!names_a_study(word)) {
        for (size_t i = 0; i < COUNT_OF(study_options); i++)
            if (argument_option(arguments, study_options[i])) {
                bad_input(error, "--%s goes with a study's file, and %s is none", study_options[i], word);
                return NULL;
            }
        return json_pack("{so}", "folder", json_string_nocheck(word));
    }
    json_auto_t *words = json_pack("[o]", json_string_nocheck(word)), *chosen = json_object();
    for (size_t i = 0; i < COUNT_OF(study_keys); i++) {
        json_object_set(chosen, study_keys[i], json_object_get(overrides, study_keys[i]));
        json_object_del(overrides, study_keys[i]);
    }
    const Arguments request = {words, chosen, .options = arguments->options};
    json_t *found = arguments_to_script(&request, "study.commands", "run_of_arm", error);
    json_object_update_missing(overrides, json_object_get(found, "test"));
    return found;
}

static bool evaluate_from_arguments(const Arguments *arguments, Error *error) {
    json_auto_t *overrides = json_copy(arguments->settings);
    if (argument_word(arguments, 1) && json_object_get(overrides, "data"))
        return bad_input(error, "name the images once: as PATH, or as data=PATH");
    if (argument_word(arguments, 1))
        json_object_set(overrides, "data", json_array_get(arguments->words, 1));
    Request request;
    if (!parse_request(arguments, &request, error))
        return false;
    json_auto_t *found = find_run(arguments, overrides, error);
    if (!found)
        return false;
    Evaluation evaluation;
    const bool done =
        evaluation_prepare(setting_text(found, "folder"), overrides, arguments->places, &evaluation, error) &&
        evaluate(&evaluation, request, error);
    evaluation_free(&evaluation);
    return done;
}

static const Option eval_options[] = {
    {"out", "FOLDER", "write metrics.csv, predictions.csv and pictures there"},
    {"layer", "N", "also write each image's reconstruction from layer N, as FOLDER/layerN/1.png, ..."},
    {"arm", "NAME", "for a study: the arm, if it has several; * stands for any text"},
    {"seed", "N", "for a study: the arm's run with that seed (default: its first)"},
    {"results", "DIR", "for a study: where its runs are stored (default: results)"},
    {0}};

const Command eval_command = {
    .name = "eval",
    .usage = "DIR|STUDY.lua [PATH] [key=value ...] [--arm NAME] [--out FOLDER] [--layer N]",
    .summary = "Measure, classify and reconstruct with a run's weights, on its own data or on PATH.",
    .options = eval_options,
    .least_words = 1,
    .most_words = 2,
    .takes_settings = true,
    .run = evaluate_from_arguments};
