/* What a run will store, so that a report can be checked before any training. */
#include "run/state.h"

#include "base/memory.h"

static void list_metrics(const json_t *settings, const RunPlan *plan, Metrics *metrics) {
    const bool trains = setting_integer(settings, "epochs") > 0;
    if (trains && plan->classifies) {
        metrics_add(metrics, 0, SPLIT_TRAIN, "accuracy", 0, 0);
        metrics_add(metrics, 0, SPLIT_TRAIN, "loss", 0, 0);
    }
    probe_list(settings, plan, metrics);
    if (trains && setting_integer(settings, "patience") > 0)
        metrics_add(metrics, 0, SPLIT_VALIDATION, "best_epoch", 0, 0);
    for (Split split = plan->validation_images ? SPLIT_VALIDATION : SPLIT_TEST; split <= SPLIT_TEST;
         split++) {
        measure_list(settings, plan, split, metrics);
        for (int l = 1; setting_integer(settings, "linear_probe") > 0 && l <= plan->layers; l++)
            metrics_add(metrics, 0, split, "linear_accuracy", l, 0);
    }
}

json_t *config_products(const json_t *settings, const RunPlan *plan) {
    json_t *rows = json_array(), *files = json_array();
    Metrics metrics = {0};
    list_metrics(settings, plan, &metrics);
    for (const Metric *row = metrics.rows; row < metrics.rows + metrics.count; row++)
        json_array_append_new(rows, json_pack("{ss ss si}", "split", split_names[row->split], "name",
                                              row->name, "layer", row->layer));
    metrics_free(&metrics);
    const struct {
        const char *name;
        bool made;
    } candidates[] = {
        {"batches", setting_integer(settings, "measure_every") > 0},
        {"confusion", plan->classifies},
        {"filters", true},
        {"generated", plan->generates},
        {"latent", !plan->classifies},
        {"reconstructions", plan->reconstructs || changes_images(settings)},
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i].made)
            json_array_append_new(files, json_string(candidates[i].name));
    return json_pack("{so so}", "metrics", rows, "files", files);
}
