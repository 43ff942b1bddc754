#include "run/metrics.h"

#include "base/files.h"
#include "base/memory.h"

#include <csv.h>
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

char *metrics_text(const Metrics *metrics) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs("epoch,split,metric,layer,value\n", stream);
    for (const Metric *row = metrics->rows; row && row < metrics->rows + metrics->count; row++)
        /* A precision of 0 prints nothing for layer 0. */
        fprintf(stream, "%d,%s,%s,%.0d,%.7g\n", row->epoch, split_names[row->split], row->name, row->layer,
                row->value);
    fclose(stream);
    return text;
}

bool metrics_write(const Metrics *metrics, const char *path, Error *error) {
    char *text = metrics_text(metrics);
    const bool written = file_write(path, text, strlen(text), error);
    free(text);
    return written;
}

enum { COLUMNS = 5 };

typedef struct {
    Metrics *metrics;
    char cells[COLUMNS][32];
    int cell_count, line, bad_line;
} Reader;

static void take_cell(void *text, size_t size, void *context) {
    Reader *reader = context;
    if (reader->cell_count < COLUMNS)
        snprintf(reader->cells[reader->cell_count], sizeof reader->cells[0], "%.*s", (int)size,
                 size ? (char *)text : "");
    reader->cell_count++;
}

static void take_row(int ending, void *context) {
    (void)ending;
    Reader *reader = context;
    Split split = 0;
    while (split < SPLIT_COUNT && strcmp(reader->cells[1], split_names[split]) != 0)
        split++;
    char *end;
    const double value = strtod(reader->cells[4], &end);
    const bool valid =
        reader->cell_count == COLUMNS && split < SPLIT_COUNT && end != reader->cells[4] && !*end;
    if (++reader->line > 1 && !valid && !reader->bad_line)
        reader->bad_line = reader->line;
    if (valid)
        metrics_add(reader->metrics, (int)strtol(reader->cells[0], NULL, 10), split, reader->cells[2],
                    (int)strtol(reader->cells[3], NULL, 10), value);
    reader->cell_count = 0;
}

bool metrics_parse(Metrics *metrics, const char *text, Error *error) {
    const size_t size = strlen(text);
    if (size == 0 || text[size - 1] != '\n')
        return bad_input(error, "the metrics are cut short");
    Reader reader = {.metrics = metrics};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_parse(&parser, text, size, take_cell, take_row, &reader);
    csv_free(&parser);
    return !reader.bad_line || bad_input(error, "line %d of the metrics is damaged", reader.bad_line);
}

void metrics_free(Metrics *metrics) {
    free(metrics->rows);
    *metrics = (Metrics){0};
}
