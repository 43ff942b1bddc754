/* Each metric is described once, by a row of a table that stands beside the code that computes it. */
#pragma once

#include "backend/scores.h"
#include "run/config.h"
#include "run/metrics.h"

typedef enum { BETTER_NEITHER, BETTER_HIGH, BETTER_LOW } Better;

/* One value of a metric: where a run with these settings would measure it. */
typedef struct {
    const json_t *settings;
    const RunPlan *plan;
    Split split;
    int layer;  /* 0 for the whole network */
    int number; /* what stands for the # in its name */
} MetricPlace;

/* What measuring a split has gathered: see measure.h. */
typedef struct Readings Readings;

/* A table ends with {0}. */
typedef struct {
    const char *name, *label; /* a # in both stands for a number, as in accuracy_task2 */
    const char *unit;         /* values of different units are never compared */
    const char *format;       /* for printf; NULL if the size of the values should decide */
    Better better;
    double low, high; /* the least and the greatest possible value; equal if there are no such limits */
    const char *help, *when;

    const char *floors[3];     /* metrics that say what knowing nothing would score */
    const char *floor_of;      /* for such a metric: what is scored */
    const char *complement_of; /* a report works it out as 100 minus this one, and no run stores it */
    const char *probe;         /* the word of `probes` that asks for it */
    const char *depends_on;    /* a setting that decides which images it is of */
    const char *short_label;   /* of a floor, for a column or a legend */
    const char *warning;       /* what a report says of a run in which the metric is ever above 0 */
    int headline;              /* a report that names no metric shows the one with the lowest, from 1 */
    int guesses;               /* of an accuracy that allows more than one, and so is higher by chance */
    bool companion;            /* and a summary shows this one beside it */
    bool cost;                 /* it is spent, not achieved, so equal results may differ in it */
    bool by_layer, needs_labels;
    bool one_split;   /* its split goes without saying */
    bool at_the_end;  /* and not after each epoch */
    bool may_be_void; /* a run may lack a value, and has not diverged for that */

    const char *(*unit_from)(const json_t *settings);      /* if the settings decide the unit */
    int (*next_number)(const json_t *settings, int after); /* the numbers for #, rising after -1, then -1 */
    bool (*applies)(const MetricPlace *at);
    double (*value)(const Readings *readings, const MetricPlace *at); /* NULL if other code adds the rows */
} MetricKind;

#define PERCENT .low = 0, .high = 100
#define NOT_NEGATIVE .low = 0, .high = INFINITY

extern const MetricKind classification_metrics[], generation_metrics[], reconstruction_metrics[],
    linear_probe_metrics[], probe_metrics[];

/* All of those. Ends with NULL. */
extern const MetricKind *const metric_tables[];

/* NULL for a name that is not built in. `number`, unless NULL, gets what stands for #. */
const MetricKind *metric_find(const char *name, int *number);

/* The row as the harness and `dbpc metrics` read it. `number` is -1 and `settings` NULL where not known. */
json_t *metric_describe(const MetricKind *kind, int number, const json_t *settings);

/* Appends a row, with the value NaN, for each metric of `table` that applies to the split. */
void metrics_list(const MetricKind *table, const json_t *settings, const RunPlan *plan, Split split,
                  Metrics *metrics);

/* The same for all that a run will store. */
void metrics_expected(const json_t *settings, const RunPlan *plan, Metrics *metrics);

/* Whether the setting `skip` leaves the metric out on that split. */
bool metric_is_skipped(const MetricKind *kind, const json_t *settings, Split split);

/* Prints, on standard error, each warning whose first cause is among the rows from `first_row` on. */
void metrics_warn(const Metrics *metrics, int first_row);

typedef struct {
    char name[32];
    int layer;
    bool higher_is_better;
} MetricGoal;

/* For "loss" or "psnr:3". Without a layer it is the highest that has the metric. Refuses a metric that has no
 * better end, or that is not measured on validation after each epoch. */
bool metric_goal(const char *spec, const json_t *settings, const RunPlan *plan, MetricGoal *goal,
                 Error *error);
