/* dbpc metrics: the table of metrics, for a reader or for the manual. */
#include "cli/command.h"
#include "run/metric_table.h"

#include <stdio.h>

static const char *text_of(const json_t *row, const char *key) {
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

static const char *better_end(const MetricKind *kind) {
    static const char *const words[] = {"", "higher", "lower"};
    return words[kind->better];
}

static void print_plain(const MetricKind *kind, const json_t *row) {
    printf("%-22s %s%s", text_of(row, "name"), text_of(row, "heading"), kind->by_layer ? ", by layer" : "");
    if (kind->better != BETTER_NEITHER)
        printf("; %s is better", better_end(kind));
    printf("\n    ");
    print_wrapped(kind->help, 4);
    printf("    It is measured %s.\n", kind->when);
}

static void print_markdown(const MetricKind *kind, const json_t *row) {
    printf("| `%s%s` | %s | %s | %s | %s |\n", text_of(row, "name"), kind->by_layer ? ":LAYER" : "",
           kind->unit, better_end(kind), kind->help, kind->when);
}

static bool list_metrics(const Arguments *arguments, Error *error) {
    (void)error;
    const bool markdown = argument_option(arguments, "markdown") != NULL;
    if (markdown)
        puts("| Metric | Unit | Better | Meaning | Measured |\n|---|---|---|---|---|");
    for (const MetricKind *const *table = metric_tables; *table; table++)
        for (const MetricKind *kind = *table; kind->name; kind++) {
            json_auto_t *row = metric_describe(kind, -1, NULL);
            (markdown ? print_markdown : print_plain)(kind, row);
        }
    return true;
}

static const Option metrics_options[] = {{"markdown", NULL, "print a Markdown table"}, {0}};

const Command metrics_command = {.name = "metrics",
                                 .usage = "[--markdown]",
                                 .summary = "List the metrics and probes, with their units and meanings.",
                                 .options = metrics_options,
                                 .run = list_metrics};
