/* What a run will store, so that a report can be checked before any training. */
#include "run/state.h"

#include "base/memory.h"
#include "run/metric_table.h"

json_t *config_products(const json_t *settings, const RunPlan *plan) {
    json_t *rows = json_array(), *files = json_array();
    Metrics metrics = {0};
    metrics_expected(settings, plan, &metrics);
    for (const Metric *row = metrics.rows; row < metrics.rows + metrics.count; row++)
        json_array_append_new(rows, json_pack("{ss ss si}", "split", split_names[row->split], "name",
                                              row->name, "layer", row->layer));
    metrics_free(&metrics);
    const bool tested = plan->test_images > 0;
    const struct {
        const char *name;
        bool made;
    } candidates[] = {
        {"batches", setting_integer(settings, "measure_every") > 0},
        {"confusion", tested && plan->classifies},
        {"filters", true},
        {"generated", tested && plan->generates},
        {"latent", tested && !plan->classifies},
        {"reconstructions", tested && (plan->reconstructs || changes_images(settings))},
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i].made)
            json_array_append_new(files, json_string(candidates[i].name));
    return json_pack("{so so}", "metrics", rows, "files", files);
}
