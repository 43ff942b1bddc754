/* One value of a run's metrics, as a script asks for it. */
#include "run/measure.h"

static bool is_expected(const Run *run, Split split, const char *name, int layer) {
    Metrics expected = {0};
    bool found = false;
    metrics_expected(run->settings, &run->plan, &expected);
    for (int i = 0; i < expected.count; i++) {
        const Metric *row = &expected.rows[i];
        found |= row->split == split && row->layer == layer && strcmp(row->name, name) == 0;
    }
    metrics_free(&expected);
    return found;
}

bool run_metric(Run *run, Split split, const char *name, int layer, double *value, Error *error) {
    if (setting_integer(run->settings, "epochs") == 0 && !run_epoch(run, NULL, NULL, error))
        return false;
    *value = metrics_last(&run->metrics, split, name, layer);
    if (!isnan(*value) || is_expected(run, split, name, layer))
        return true;
    const MetricKind *kind = metric_find(name, NULL);
    if (kind && metric_is_skipped(kind, run->settings, split))
        return bad_input(error, "the setting skip leaves out '%s' on the %s split", name, split_names[split]);
    char place[32] = "without a layer";
    if (layer)
        snprintf(place, sizeof place, "of layer %d", layer);
    return bad_input(error, "the run does not measure '%.40s' %s on the %s split", name, place,
                     split_names[split]);
}
