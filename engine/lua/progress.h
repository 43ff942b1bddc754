/* A run's progress on standard error: one changing line on a terminal, or a plain line now and then. */
#pragma once

#include "run/run.h"

typedef struct {
    const char *label;
    bool in_place, line_open;
    double shown_at;
    Progress latest;
} ProgressDisplay;

/* Runs that share the terminal are not `alone`, and print whole lines. */
ProgressDisplay progress_display(const char *label, bool alone);

/* run_epoch with progress shown, and then the epoch's accuracy. It ends early once stop_requested. */
bool progress_epoch(ProgressDisplay *display, Run *run, Error *error);
