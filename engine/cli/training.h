/* Training in a locked folder, with progress, and with a checkpoint on a signal to stop. */
#pragma once

#include "lua/progress.h"
#include "run/run.h"

typedef struct Training Training;

struct Training {
    const json_t *settings; /* resolved */
    const char *folder, *label;
    int last_epoch;
    bool alone;     /* nothing else writes progress to the terminal */
    const char *id; /* for a study: the run that it planned. */
    bool waits;     /* for a folder in which another process is working */
    bool grows;     /* to as many threads as the study offers */
    bool *was_busy; /* or NULL: says that it failed for that reason alone */
    StudyPace pace;
    Observer observe;    /* or NULL; it gets `context` */
    Keeper keep;         /* or NULL, likewise */
    Judge judge;         /* for stop_on, with the same context */
    const char *shorter; /* or NULL: the folder of a run of fewer epochs to go on from */
    /* Called once the run has ended or reached `last_epoch`, while the folder is still locked. */
    bool (*finish)(const Training *training, Run *run, const Dataset *data, Error *error);
    const void *context;
};

bool training_run_on(const Training *training, const Dataset *data, Error *error);

/* The same, on the data that the settings name. */
bool training_run(const Training *training, Error *error);

/* For people: the validation and test rows of one epoch. */
void print_metrics(const Metrics *metrics, int epoch);
