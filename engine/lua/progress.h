/* A run's progress on standard error: one changing line on a terminal, or a plain line now and then. */
#pragma once

#include "run/run.h"

/* What a study has left besides this run. All zero for a run on its own. */
typedef struct {
    int jobs;             /* runs at a time */
    double until;         /* the fraction of this run that the study wants */
    double other_seconds; /* of the other runs, as far as the study can tell */
    double other_work;    /* what it cannot tell yet, as a multiple of this whole run */
} StudyPace;

typedef struct {
    const char *label;
    bool in_place, line_open;
    double shown_at, run_seconds;
    Progress latest;
    StudyPace study;
    int threads; /* of a run that pauses when it is offered more, or else 0 */
    bool paused;
} ProgressDisplay;

/* Runs that share the terminal are not `alone`, and print whole lines. */
ProgressDisplay progress_display(const char *label, bool alone);

/* run_epoch with progress shown, and then the epoch's accuracy. It fails at a checkpoint once stop_requested,
 * or once it has paused. */
bool progress_epoch(ProgressDisplay *display, Run *run, Error *error);
