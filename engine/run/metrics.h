/* The rows of metrics.csv. */
#pragma once

#include "base/error.h"

typedef enum { SPLIT_TRAIN, SPLIT_VALIDATION, SPLIT_TEST, SPLIT_COUNT } Split;
extern const char *const split_names[SPLIT_COUNT];

typedef struct {
    int epoch;
    Split split;
    char name[32];
    int layer; /* from 1, as in the paper; 0 for a metric of the whole network */
    double value;
} Metric;

/* Start from {0}. */
typedef struct {
    Metric *rows;
    int count, capacity;
} Metrics;

void metrics_add(Metrics *metrics, int epoch, Split split, const char *name, int layer, double value);

/* The last such row's value, or NaN. */
double metrics_last(const Metrics *metrics, Split split, const char *name, int layer);

/* As CSV, to be freed; and back. */
char *metrics_text(const Metrics *metrics);
bool metrics_parse(Metrics *metrics, const char *text, Error *error);

/* `unit` heads the first column: "epoch" or "batch". */
bool metrics_write(const Metrics *metrics, const char *unit, const char *path, Error *error);
void metrics_free(Metrics *metrics);
