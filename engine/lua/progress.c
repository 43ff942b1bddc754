#include "lua/progress.h"

#include "base/clock.h"
#include "lua/offer.h"
#include "lua/stop.h"
#include "run/metric_table.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const double TERMINAL_SECONDS = 0.25, LOG_SECONDS = 30;
/* With less than this left, opening the run again would cost more than the threads save. */
static const double SECONDS_WORTH_A_PAUSE = 1;

typedef struct {
    char text[96];
} Words;

static Words time_of(double seconds) {
    const long whole = isfinite(seconds) ? lround(seconds) : 0;
    Words time;
    snprintf(time.text, sizeof time.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    return time;
}

static Words pace_of(const ProgressDisplay *display) {
    const Progress *run = &display->latest;
    const StudyPace *study = &display->study;
    Words pace;
    const int length = snprintf(pace.text, sizeof pace.text, "%.0f images/s, %.16s left",
                                run->images_per_second, time_of(run->seconds_left).text);
    const double own = fmax(0, study->until - run->fraction) * display->run_seconds;
    const double others = study->other_seconds + study->other_work * display->run_seconds;
    if (others > 0 && length < (int)sizeof pace.text)
        snprintf(pace.text + length, sizeof pace.text - length, ", %.16s in all",
                 time_of(fmax(own, (own + others) / study->jobs)).text);
    return pace;
}

ProgressDisplay progress_display(const char *label, bool alone) {
    return (ProgressDisplay){
        .label = label, .in_place = alone && isatty(STDERR_FILENO), .shown_at = clock_seconds()};
}

static bool show_batch(void *context, const Progress *progress) {
    ProgressDisplay *display = context;
    display->latest = *progress;
    if (progress->fraction < 1)
        display->run_seconds = progress->seconds_left / (1 - progress->fraction);
    if (clock_seconds() - display->shown_at >= (display->in_place ? TERMINAL_SECONDS : LOG_SECONDS)) {
        display->shown_at = clock_seconds();
        display->line_open = display->in_place;
        /* No label on a changing line: one that wraps cannot be redrawn. */
        fprintf(stderr, "%s  epoch %d/%d  %.1f%% done  %s%s", display->in_place ? "\r" : display->label,
                progress->epoch, progress->epochs, 100 * progress->fraction, pace_of(display).text,
                display->in_place ? "\033[K" : "\n");
    }
    const bool may_grow = display->threads > 0 && offered_threads() > display->threads;
    display->paused = may_grow && display->run_seconds * (display->study.until - progress->fraction) >
                                      SECONDS_WORTH_A_PAUSE;
    return !display->paused && !stop_requested();
}

bool progress_epoch(ProgressDisplay *display, Run *run, Error *error) {
    const int rows_before = run_metrics(run)->count;
    const bool ok = run_epoch(run, show_batch, display, error);
    if (display->line_open)
        fputs("\r\033[K", stderr);
    display->line_open = false;
    display->shown_at = clock_seconds();
    if (!ok || run_outcome(run) == OUTCOME_DIVERGED)
        return ok;
    if (run_diverged_in(run))
        fprintf(stderr, "%s  diverged in epoch %d, and ends with its best weights\n", display->label,
                run_diverged_in(run));
    /* While settings are being chosen, the test score stays out of sight. */
    const Metrics *metrics = run_metrics(run);
    const RunPlan *plan = run_plan(run);
    const Split split = plan->validation_images > 0 ? SPLIT_VALIDATION : SPLIT_TEST;
    const double accuracy = plan->classifies ? metrics_last(metrics, split, "accuracy", 0) : NAN;
    char score[96] = "";
    const bool went_back = run_weights_epoch(run) != run_epochs_done(run);
    if (!isnan(accuracy))
        snprintf(score, sizeof score, "%s%s accuracy %.2f%%  ", went_back ? "stops; best " : "",
                 split_names[split], accuracy);
    fprintf(stderr, "%s  epoch %d/%d  %s%s\n", display->label, run_epochs_done(run), display->latest.epochs,
            score, pace_of(display).text);
    if (run_outcome(run) == OUTCOME_RUNNING) /* the final figures come with their own warnings */
        metrics_warn(metrics, rows_before);
    return true;
}
