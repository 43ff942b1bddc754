/* One network being trained or measured, and the folder that keeps it. docs/runs.md has the files. */
#pragma once

#include "run/config.h"
#include "run/metrics.h"

typedef enum { OUTCOME_RUNNING, OUTCOME_DONE, OUTCOME_DIVERGED, OUTCOME_COLLAPSED } Outcome;
extern const char *const outcome_names[];

typedef struct {
    int epoch, epochs; /* the one in progress, from 1 */
    double fraction;   /* of the whole run */
    double images_per_second, seconds_left;
} Progress;

/* Called after each batch. Returning false stops the run at a checkpoint. */
typedef bool (*ProgressFunction)(void *context, const Progress *progress);

typedef struct Run Run;

/* Starts a run, or goes on with the one in `folder`; one that holds another run is refused. With no folder
 * nothing is stored. `settings` are resolved, and `data` is loaded and outlives the run. The caller sees to
 * it that no other process works in the folder. */
Run *run_open(const json_t *settings, const Dataset *data, const char *folder, Error *error);
void run_close(Run *run);

/* Trains to the end of the current epoch, measures and stores. Divergence is an outcome, not an error.
 * A stop by `progress`, which may be NULL, is an ERROR_FAILURE. */
bool run_epoch(Run *run, ProgressFunction progress, void *context, Error *error);

Outcome run_outcome(const Run *run);
int run_epochs_done(const Run *run);
const Metrics *run_metrics(const Run *run);

/* Changes a rate between epochs (lr_w, beta_c, lr_y, ...). Only for a run without a folder, whose settings
 * would no longer describe it. */
bool run_change(Run *run, const char *key, const json_t *value, Error *error);

/* Measures the current weights on every image of the validation or test split, and appends the rows. */
void run_measure(Run *run, Split split, Metrics *metrics);

/* Classifies `count` images of the data's shape, and reconstructs each from `layer` (2 to L) unless
 * `reconstructions` is NULL. Both are [count, channels, height, width]. */
bool run_apply(Run *run, const uint8_t *images, int count, int *classes, int layer, uint8_t *reconstructions,
               Error *error);

bool run_save_weights(const Run *run, const char *path, Error *error);

/* A folder's run.json. An unknown format or a damaged file is bad input. */
json_t *run_read_record(const char *folder, Error *error);

/* The resolved settings with which run_open, without a folder, measures the weights stored in `folder`: its
 * own, with `overrides` on top (readout, iterations, noise, occlusion, data, ...). */
json_t *run_stored_settings(const char *folder, const json_t *overrides, const json_t *places, Error *error);
