#include "run/metric_table.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const MetricKind *const metric_tables[] = {classification_metrics, generation_metrics, reconstruction_metrics,
                                           linear_probe_metrics,   probe_metrics,      NULL};

static bool is_named(const MetricKind *kind, const char *name, int *number) {
    const size_t stem = strcspn(kind->name, "#");
    *number = -1;
    if (!kind->name[stem])
        return strcmp(kind->name, name) == 0;
    if (strncmp(kind->name, name, stem) != 0 || !isdigit((unsigned char)name[stem]))
        return false;
    char *end;
    *number = (int)strtol(name + stem, &end, 10);
    return *end == '\0';
}

const MetricKind *metric_find(const char *name, int *number) {
    int unused;
    for (const MetricKind *const *table = metric_tables; *table; table++)
        for (const MetricKind *kind = *table; kind->name; kind++)
            if (is_named(kind, name, number ? number : &unused))
                return kind;
    return NULL;
}

typedef struct {
    char text[96];
} Numbered;

/* Puts the number, or N for an unknown one, in place of the #. */
static Numbered numbered(const char *pattern, int number) {
    Numbered result;
    const int stem = (int)strcspn(pattern, "#");
    if (!pattern[stem])
        snprintf(result.text, sizeof result.text, "%s", pattern);
    else if (number < 0)
        snprintf(result.text, sizeof result.text, "%.*sN%s", stem, pattern, pattern + stem + 1);
    else
        snprintf(result.text, sizeof result.text, "%.*s%d%s", stem, pattern, number, pattern + stem + 1);
    return result;
}

static bool is_in(const MetricKind *table, const MetricKind *kind) {
    while (table->name && table != kind)
        table++;
    return table == kind;
}

bool metric_is_skipped(const MetricKind *kind, const json_t *settings, Split split) {
    if (split == SPLIT_TEST && setting_has_word(settings, "skip", "test"))
        return true;
    return split != SPLIT_TRAIN && is_in(reconstruction_metrics, kind) &&
           setting_has_word(settings, "skip", "reconstructions");
}

/* A heading names its unit, unless the label already does or the unit is only known in part. */
static json_t *heading_of(const MetricKind *kind, const char *label, const char *unit,
                          const json_t *settings) {
    const bool shown = unit[0] && (settings || !kind->unit_from);
    return shown ? json_sprintf("%s (%s)", label, unit) : json_string(label);
}

json_t *metric_describe(const MetricKind *kind, int number, const json_t *settings) {
    static const char *const ends[] = {NULL, "high", "low"};
    const char *unit = kind->unit_from && settings ? kind->unit_from(settings) : kind->unit;
    const Numbered name = numbered(kind->name, number), label = numbered(kind->label, number);
    json_t *floors = json_array();
    for (size_t i = 0; i < COUNT_OF(kind->floors) && kind->floors[i]; i++)
        json_array_append_new(floors, json_string(kind->floors[i]));
    /* clang-format off */
    json_t *row = json_pack("{ss ss ss so ss* ss* ss ss so ss* ss* ss* ss* ss* ss* sb sb sb sb sb sb sb sb}",
        "name", name.text,
        "label", label.text,
        "unit", unit,
        "heading", heading_of(kind, label.text, unit, settings),
        "format", kind->format,
        "better", ends[kind->better],
        "help", kind->help,
        "when", kind->when,
        "floors", floors,
        "floor_of", kind->floor_of,
        "complement_of", kind->complement_of,
        "probe", kind->probe,
        "depends_on", kind->depends_on,
        "short", kind->short_label,
        "warning", kind->warning,
        "companion", kind->companion,
        "cost", kind->cost,
        "by_layer", kind->by_layer,
        "needs_labels", kind->needs_labels,
        "one_split", kind->one_split || kind->probe,
        "may_be_void", kind->may_be_void,
        "at_the_end", kind->at_the_end,
        "reconstruction", is_in(reconstruction_metrics, kind));
    /* clang-format on */
    if (kind->headline)
        json_object_set_new(row, "headline", json_integer(kind->headline));
    if (kind->guesses)
        json_object_set_new(row, "guesses", json_integer(kind->guesses));
    if (kind->low < kind->high)
        json_object_set_new(row, "low", json_real(kind->low));
    if (kind->low < kind->high && isfinite(kind->high))
        json_object_set_new(row, "high", json_real(kind->high));
    return row;
}

static bool applies(const MetricKind *kind, const MetricPlace *at) {
    if (kind->complement_of || kind->by_layer != (at->layer > 0))
        return false;
    if (kind->probe && !(at->split == SPLIT_TRAIN && setting_has_word(at->settings, "probes", kind->probe)))
        return false;
    return !kind->applies || kind->applies(at);
}

static void list_numbers(const MetricKind *kind, MetricPlace at, Metrics *metrics) {
    if (!applies(kind, &at))
        return;
    if (!kind->next_number) {
        metrics_add(metrics, 0, at.split, kind->name, at.layer, NAN);
        return;
    }
    for (int n = kind->next_number(at.settings, -1); n >= 0; n = kind->next_number(at.settings, n))
        metrics_add(metrics, 0, at.split, numbered(kind->name, n).text, at.layer, NAN);
}

void metrics_list(const MetricKind *table, const json_t *settings, const RunPlan *plan, Split split,
                  Metrics *metrics) {
    const int images[SPLIT_COUNT] = {plan->train_images, plan->validation_images, plan->test_images};
    for (int layer = 0; images[split] > 0 && layer <= plan->layers; layer++)
        for (const MetricKind *kind = table; kind->name; kind++)
            list_numbers(kind, (MetricPlace){settings, plan, split, layer}, metrics);
}

void metrics_expected(const json_t *settings, const RunPlan *plan, Metrics *metrics) {
    for (Split split = 0; split < SPLIT_COUNT; split++)
        for (const MetricKind *const *table = metric_tables; *table; table++)
            metrics_list(*table, settings, plan, split, metrics);
}

static int first_above_zero(const Metrics *metrics, const char *name) {
    for (int i = 0; i < metrics->count; i++)
        if (metrics->rows[i].value > 0 && strcmp(metrics->rows[i].name, name) == 0)
            return i;
    return -1;
}

void metrics_warn(const Metrics *metrics, int first_row) {
    for (int i = first_row; i < metrics->count; i++) {
        const Metric *row = &metrics->rows[i];
        const MetricKind *kind = row->value > 0 ? metric_find(row->name, NULL) : NULL;
        if (!kind || !kind->warning || first_above_zero(metrics, row->name) != i)
            continue;
        fprintf(stderr, "%s. See the metric %s", kind->warning, row->name);
        if (row->epoch > 0)
            fprintf(stderr, " from epoch %d on", row->epoch);
        fputs(".\n", stderr);
    }
}

static bool refuse_unknown(const char *name, Error *error) {
    Suggestion nearest = {.typed = name};
    for (const MetricKind *const *table = metric_tables; *table; table++)
        for (const MetricKind *kind = *table; kind->name; kind++)
            if (kind->better != BETTER_NEITHER)
                suggestion_consider(&nearest, kind->name);
    return bad_input(error, "there is no metric '%s'%s", name,
                     nearest.text[0] ? nearest.text : "; `dbpc metrics` lists them");
}

/* The wanted layer if it is measured on validation, or the highest that is for a `wanted` of 0; or else -1.
 */
static int layer_on_validation(const char *name, int wanted, const json_t *settings, const RunPlan *plan) {
    Metrics expected = {0};
    int layer = -1;
    metrics_expected(settings, plan, &expected);
    for (int i = 0; i < expected.count; i++) {
        const Metric *row = &expected.rows[i];
        if (row->split == SPLIT_VALIDATION && strcmp(row->name, name) == 0 &&
            (!wanted || row->layer == wanted))
            layer = row->layer;
    }
    metrics_free(&expected);
    return layer;
}

bool metric_goal(const char *spec, const json_t *settings, const RunPlan *plan, MetricGoal *goal,
                 Error *error) {
    const int length = (int)strcspn(spec, ":");
    char name[sizeof goal->name], *end = NULL;
    snprintf(name, sizeof name, "%.*s", length, spec);
    const long wanted = spec[length] ? strtol(spec + length + 1, &end, 10) : 0;
    if (end && (*end || wanted < 1 || wanted > plan->layers))
        return bad_input(error, "'%.40s' names no layer; this network has layers 1 to %d", spec,
                         plan->layers);
    const MetricKind *kind = metric_find(name, NULL);
    if (!kind)
        return refuse_unknown(name, error);
    if (kind->complement_of)
        return metric_goal(kind->complement_of, settings, plan, goal, error);
    if (kind->better == BETTER_NEITHER)
        return bad_input(error, "neither more nor less of '%s' is better", name);
    if (kind->at_the_end)
        return bad_input(error, "'%s' is measured only when the run ends", name);
    if (metric_is_skipped(kind, settings, SPLIT_VALIDATION))
        return bad_input(error, "the setting skip leaves out '%s'", name);
    *goal = (MetricGoal){.layer = layer_on_validation(name, (int)wanted, settings, plan),
                         .higher_is_better = kind->better == BETTER_HIGH};
    memcpy(goal->name, name, sizeof name);
    return goal->layer >= 0 ||
           bad_input(error, "this run does not measure '%.40s' on validation; it is measured %s", spec,
                     kind->when);
}
