/* dbpc eval: stored weights on other data, or on a user's own images. It changes nothing in the run. */
#include "cli/eval.h"

#include "base/files.h"
#include "base/memory.h"
#include "cli/command.h"
#include "data/augment.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *out; /* or NULL */
    int layer;       /* or 0 */
} Request;

/* What the metrics reveal of the rule. */
typedef struct {
    bool classifies;
    int lowest, highest; /* the layers that it reconstructs from, or 0 */
} Abilities;

static Abilities abilities_of(const Metrics *metrics) {
    Abilities abilities = {.classifies = !isnan(metrics_last(metrics, SPLIT_TEST, "accuracy", 0))};
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++)
        if (strcmp(row->name, "psnr") == 0) {
            abilities.lowest = abilities.lowest ? abilities.lowest : row->layer;
            abilities.highest = row->layer;
        }
    return abilities;
}

static void drop_accuracy(Metrics *metrics) {
    int kept = 0;
    for (int i = 0; i < metrics->count; i++)
        if (strcmp(metrics->rows[i].name, "accuracy") != 0)
            metrics->rows[kept++] = metrics->rows[i];
    metrics->count = kept;
}

static void print_metrics(const Metrics *metrics, int count, const Evaluation *evaluation) {
    if (metrics->count > 0)
        printf("%-11s %-20s %5s %10s\n", "split", "metric", "layer", "value");
    for (const Metric *row = metrics->rows; row < metrics->rows + metrics->count; row++)
        printf("%-11s %-20s %5.0d %10.*f\n", split_names[row->split], row->name, row->layer,
               fabs(row->value) < 1 ? 4 : 2, row->value);
    printf("%d %s of %s\n", count,
           evaluation->data.train.count ? "test images"
           : count > 1                  ? "images"
                                        : "image",
           setting_text(evaluation->settings, "data"));
}

/* With the draws that run_measure used, so that the classes and pictures agree with the metrics. */
static void corrupt_images(Evaluation *evaluation, int count) {
    const json_t *settings = evaluation->settings;
    const Corruption how = {setting_real(settings, "noise"), setting_real(settings, "occlusion")};
    for (int i = 0; i < count; i++) {
        Random random = random_stream(setting_integer(settings, "seed"), RANDOM_CORRUPT, SPLIT_TEST, i);
        uint8_t *image = evaluation->data.test.pixels + i * shape_size(evaluation->data.shape);
        corrupt_image(&how, &random, evaluation->data.shape, image, image);
    }
}

static bool classify(const Evaluation *evaluation, Run *run, int count, const char *out, Error *error) {
    const bool listed = !evaluation->labelled || evaluation->data.test.paths;
    if (!listed && !out)
        return true;
    int *classes = allocate(count, sizeof *classes);
    bool done = run_apply(run, evaluation->data.test.pixels, count, classes, 0, NULL, error);
    if (done && listed)
        evaluation_print_classes(evaluation, classes, count);
    if (done && out)
        done = evaluation_write_classes(evaluation, classes, count, path_join(out, "predictions.csv").text,
                                        error);
    free(classes);
    return done;
}

static bool reconstruct(const Evaluation *evaluation, Run *run, int count, Abilities can, Request request,
                        Error *error) {
    if (request.layer) {
        char name[32];
        snprintf(name, sizeof name, "layer%d", request.layer);
        if (!evaluation_write_pictures(evaluation, run, count, request.layer,
                                       path_join(request.out, name).text, error))
            return false;
        can.lowest = can.highest = request.layer;
    }
    return !can.lowest || evaluation_write_sheet(evaluation, run, count, can.lowest, can.highest,
                                                 path_join(request.out, "reconstructions.png").text, error);
}

static bool report(Evaluation *evaluation, Run *run, int count, Metrics *metrics, Request request,
                   Error *error) {
    run_measure(run, SPLIT_VALIDATION, metrics);
    const int before = metrics->count;
    run_measure(run, SPLIT_TEST, metrics);
    if (metrics->count == before)
        return failure(error, "the network's output is not finite on these images");
    const Abilities can = abilities_of(metrics);
    if (!evaluation->labelled)
        drop_accuracy(metrics);
    corrupt_images(evaluation, count);
    if (request.out &&
        !(folder_create(request.out, error) && reconstruct(evaluation, run, count, can, request, error) &&
          metrics_write(metrics, path_join(request.out, "metrics.csv").text, error)))
        return false;
    if (can.classifies && !classify(evaluation, run, count, request.out, error))
        return false;
    print_metrics(metrics, count, evaluation);
    return true;
}

static bool evaluate(Evaluation *evaluation, Request request, Error *error) {
    RunPlan plan;
    if (!config_plan(evaluation->settings, &evaluation->data, &plan, error)) {
        error_place(error, "on %s", setting_text(evaluation->settings, "data"));
        return false;
    }
    Run *run = run_open(evaluation->settings, &evaluation->data, NULL, error);
    Metrics metrics = {0};
    const bool done = run && report(evaluation, run, plan.test_images, &metrics, request, error);
    metrics_free(&metrics);
    run_close(run);
    return done;
}

static bool parse_request(const Arguments *arguments, Request *request, Error *error) {
    static const Setting layer_option = {"--layer", SETTING_INTEGER, .low = 2, .high = 1000};
    *request = (Request){.out = argument_option(arguments, "out")};
    if (request->out && path_exists(path_join(request->out, "run.json").text))
        return bad_input(error, "%s holds a run, whose metrics.csv must stay; give --out another folder",
                         request->out);
    if (!argument_option(arguments, "layer"))
        return true;
    json_auto_t *layer = setting_convert(&layer_option, json_object_get(arguments->options, "layer"), error);
    request->layer = (int)json_integer_value(layer);
    return layer && (request->out || bad_input(error, "say where the reconstructions go: --out FOLDER"));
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
    {"out", "FOLDER", "write metrics.csv, predictions.csv and reconstructions.png there"},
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
