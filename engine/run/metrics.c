#include "run/metrics.h"

#include "base/csv.h"
#include "base/files.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const split_names[SPLIT_COUNT] = {"train", "validation", "test"};

void metrics_add(Metrics *metrics, int epoch, Split split, const char *name, int layer, double value) {
    if (metrics->count == metrics->capacity) {
        metrics->capacity = 2 * metrics->capacity + 64;
        metrics->rows = reallocate(metrics->rows, metrics->capacity, sizeof(Metric));
    }
    Metric *row = &metrics->rows[metrics->count++];
    *row = (Metric){epoch, split, .layer = layer, .value = value};
    snprintf(row->name, sizeof row->name, "%s", name);
}

double metrics_last(const Metrics *metrics, Split split, const char *name, int layer) {
    for (int i = metrics->count - 1; i >= 0; i--) {
        const Metric *row = &metrics->rows[i];
        if (row->split == split && row->layer == layer && strcmp(row->name, name) == 0)
            return row->value;
    }
    return NAN;
}

static void print_metrics(FILE *stream, const Metrics *metrics, const char *unit) {
    fprintf(stream, "%s,split,metric,layer,value\n", unit);
    for (const Metric *row = metrics->rows; row && row < metrics->rows + metrics->count; row++)
        /* A precision of 0 prints nothing for layer 0. */
        fprintf(stream, "%d,%s,%s,%.0d,%.7g\n", row->epoch, split_names[row->split], row->name, row->layer,
                row->value);
}

char *metrics_text(const Metrics *metrics) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    print_metrics(stream, metrics, "epoch");
    fclose(stream);
    return text;
}

bool metrics_write(const Metrics *metrics, const char *unit, const char *path, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    print_metrics(file.stream, metrics, unit);
    return atomic_commit(&file, error);
}

enum { COLUMNS = 5 };

typedef struct {
    Metrics *metrics;
    char cells[COLUMNS][32];
    int cell_count, line, bad_line;
} Reader;

static void take_cell(const char *text, size_t size, void *context) {
    Reader *reader = context;
    if (reader->cell_count < COLUMNS)
        snprintf(reader->cells[reader->cell_count], sizeof reader->cells[0], "%.*s", (int)size, text);
    reader->cell_count++;
}

static void take_row(char ending, void *context) {
    (void)ending;
    Reader *reader = context;
    Split split = 0;
    while (split < SPLIT_COUNT && strcmp(reader->cells[1], split_names[split]) != 0)
        split++;
    char *after_epoch, *after_layer, *after_value;
    const int epoch = (int)strtol(reader->cells[0], &after_epoch, 10);
    const int layer = (int)strtol(reader->cells[3], &after_layer, 10);
    const double value = strtod(reader->cells[4], &after_value);
    const bool header = ++reader->line == 1;
    const bool valid = reader->cell_count == COLUMNS &&
                       (header ? strcmp(reader->cells[1], "split") == 0
                               : split < SPLIT_COUNT && reader->cells[0][0] && reader->cells[4][0] &&
                                     !*after_epoch && !*after_layer && !*after_value);
    if (!valid && !reader->bad_line)
        reader->bad_line = reader->line;
    if (valid && !header)
        metrics_add(reader->metrics, epoch, split, reader->cells[2], layer, value);
    reader->cell_count = 0;
}

bool metrics_parse(Metrics *metrics, const char *text, Error *error) {
    const size_t size = strlen(text);
    if (size == 0 || text[size - 1] != '\n')
        return bad_input(error, "the metrics are cut short");
    Reader reader = {.metrics = metrics};
    csv_split_whole((CsvSplitter){',', take_cell, take_row, &reader}, text, size);
    return !reader.bad_line || bad_input(error, "line %d of the metrics is damaged", reader.bad_line);
}

void metrics_free(Metrics *metrics) {
    free(metrics->rows);
    *metrics = (Metrics){0};
}
