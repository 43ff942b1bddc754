/* Tasks in sequence: "0-4 5-9" trains on the first five classes, and then on the others. */
#pragma once

#include "base/settings.h"
#include "data/core/images.h"

enum { MOST_TASKS = 100, MOST_TASK_CLASSES = 1000 };

typedef struct {
    int count;   /* 0 if the run has no tasks */
    int outputs; /* that they need */
    struct {
        short task; /* from 1; 0 for a class in none */
        short output;
    } classes[MOST_TASK_CLASSES];
} Tasks;

bool tasks_parse(const json_t *settings, Tasks *tasks, Error *error);

/* Refuses tasks that do not fit the data's classes, or the run's epochs. */
bool tasks_check(const Tasks *tasks, const json_t *settings, const Dataset *data, Error *error);

/* Both count from 1. */
int tasks_in_epoch(const Tasks *tasks, const json_t *settings, int epoch);
