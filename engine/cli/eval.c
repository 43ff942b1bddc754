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

static void drop_what_needs_labels(Metrics *metrics) {
    int kept = 0;
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++)
        if (!metric_find(row->name, NULL)->needs_labels)
            metrics->rows[kept++] = *row;
    metrics->count = kept;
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
    run_measure(run, SPLIT_VALIDATION, metrics);
    const int before = metrics->count, count = run_images(run, SPLIT_TEST);
    run_measure(run, SPLIT_TEST, metrics);
    if (metrics->count == before)
        return failure(error, "the network's output explodes on these images");
    if (!evaluation->labelled)
        drop_what_needs_labels(metrics);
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

static bool evaluate_from_arguments(const Arguments *arguments, Error *error) {
    json_auto_t *overrides = json_copy(arguments->settings);
    if (argument_word(arguments, 1) && json_object_get(overrides, "data"))
        return bad_input(error, "name the images once: as PATH, or as data=PATH");
    if (argument_word(arguments, 1))
        json_object_set(overrides, "data", json_array_get(arguments->words, 1));
    Request request;
    if (!parse_request(arguments, &request, error))
        return false;
    Evaluation evaluation;
    const bool done =
        evaluation_prepare(argument_word(arguments, 0), overrides, arguments->places, &evaluation, error) &&
        evaluate(&evaluation, request, error);
    evaluation_free(&evaluation);
    return done;
}

static const Option eval_options[] = {
    {"out", "FOLDER", "write metrics.csv, predictions.csv and pictures there"},
    {"layer", "N", "also write each image's reconstruction from layer N, as FOLDER/layerN/1.png, ..."},
    {0}};

const Command eval_command = {
    .name = "eval",
    .usage = "DIR [PATH] [key=value ...] [--out FOLDER] [--layer N]",
    .summary = "Measure, classify and reconstruct with a run's weights, on its own data or on PATH.",
    .options = eval_options,
    .least_words = 1,
    .most_words = 2,
    .takes_settings = true,
    .run = evaluate_from_arguments};
