#include "lua/progress.h"

#include "base/clock.h"
#include "lua/stop.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const double TERMINAL_SECONDS = 0.25, LOG_SECONDS = 30;

typedef struct {
    char text[96];
} Pace;

static Pace pace_of(const Progress *progress) {
    const long left = isfinite(progress->seconds_left) ? lround(progress->seconds_left) : 0;
    Pace pace;
    snprintf(pace.text, sizeof pace.text, "%.0f images/s, %ld:%02ld:%02ld left", progress->images_per_second,
             left / 3600, left / 60 % 60, left % 60);
    return pace;
}

ProgressDisplay progress_display(const char *label, bool alone) {
    return (ProgressDisplay){
        .label = label, .in_place = alone && isatty(STDERR_FILENO), .shown_at = clock_seconds()};
}

static bool show_batch(void *context, const Progress *progress) {
    ProgressDisplay *display = context;
    display->latest = *progress;
    if (clock_seconds() - display->shown_at >= (display->in_place ? TERMINAL_SECONDS : LOG_SECONDS)) {
        display->shown_at = clock_seconds();
        display->line_open = display->in_place;
        /* No label on a changing line: one that wraps cannot be redrawn. */
        fprintf(stderr, "%s  epoch %d/%d  %.1f%% done  %s%s", display->in_place ? "\r" : display->label,
                progress->epoch, progress->epochs, 100 * progress->fraction, pace_of(progress).text,
                display->in_place ? "\033[K" : "\n");
    }
    return !stop_requested();
}

bool progress_epoch(ProgressDisplay *display, Run *run, Error *error) {
    const bool ok = run_epoch(run, show_batch, display, error);
    if (display->line_open)
        fputs("\r\033[K", stderr);
    display->line_open = false;
    display->shown_at = clock_seconds();
    if (!ok || run_outcome(run) == OUTCOME_DIVERGED)
        return ok;
    /* While settings are being chosen, the test score stays out of sight. */
    const Metrics *metrics = run_metrics(run);
    const Split split =
        isnan(metrics_last(metrics, SPLIT_VALIDATION, "accuracy", 0)) ? SPLIT_TEST : SPLIT_VALIDATION;
    const double accuracy = metrics_last(metrics, split, "accuracy", 0);
    char score[64] = "";
    if (!isnan(accuracy))
        snprintf(score, sizeof score, "%s accuracy %.2f%%  ", split_names[split], accuracy);
    fprintf(stderr, "%s  epoch %d/%d  %s%s\n", display->label, run_epochs_done(run), display->latest.epochs,
            score, pace_of(&display->latest).text);
    return true;
}
