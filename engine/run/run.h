/* One network being trained or measured, and the folder that keeps it. docs/runs.md has the files. */
#pragma once

#include "base/safetensors.h"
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

/* Starts a run, or goes on with the one in `folder`; that one may have fewer epochs, but any other is
 * refused. With no folder nothing is stored. `settings` are resolved, and `data` is loaded and outlives the
 * run. The caller sees to it that no other process works in the folder. */
Run *run_open(const json_t *settings, const Dataset *data, const char *folder, Error *error);

/* The same, but a new run goes on from the one in `shorter`, which has fewer epochs and stays as it is. */
Run *run_open_after(const json_t *settings, const Dataset *data, const char *folder, const char *shorter,
                    Error *error);
void run_close(Run *run);

/* Trains to the end of the current epoch, measures and stores. Divergence is an outcome, not an error.
 * A stop by `progress`, which may be NULL, is an ERROR_FAILURE. */
bool run_epoch(Run *run, ProgressFunction progress, void *context, Error *error);

/* Once a run's history is long, storing it takes longer than an epoch, and run_epoch does so only now and
 * then. This brings the files up to date. */
bool run_store(Run *run, Error *error);

/* Called when an epoch has been measured and before it is stored, unless it diverged. Under early stopping it
 * is called once more, with the best weights. */
typedef bool (*Observer)(void *context, Run *run, Error *error);
void run_observe(Run *run, Observer observer, void *context);

/* Called with the observer's context before each checkpoint, so that what it has seen is never lost. */
typedef bool (*Keeper)(void *context, Error *error);
void run_keep_observations(Run *run, Keeper keeper);

/* For stop_on = "NAME@DIGEST": scores an epoch after the observer has seen it. Higher is better. */
typedef bool (*Judge)(void *context, Run *run, double *score, Error *error);
void run_judge(Run *run, Judge judge, void *context);

/* Changes a rate between epochs (lr_w, beta_c, lr_y, ...). Only for a run without a folder, whose settings
 * would no longer describe it. */
bool run_change(Run *run, const char *key, const json_t *value, Error *error);

Outcome run_outcome(const Run *run);
int run_epochs_done(const Run *run);
int run_weights_epoch(const Run *run); /* that the weights are from: an earlier one, after early stopping */
int run_diverged_in(
    const Run *run); /* the epoch, if early stopping then went back to the best weights; or 0 */
const Metrics *run_metrics(const Run *run);
const json_t *run_settings(const Run *run);
const RunPlan *run_plan(const Run *run);

/* Looking inside. None of these disturbs training. */

int run_layers(const Run *run);
Shape run_shape(const Run *run, int layer);
int run_images(const Run *run, Split split);
bool run_has_labels(const Run *run);

/* Where the data set has a split's image. Both count from 0. */
int run_image_index(const Run *run, Split split, int position);

/* The latest value, or NaN if there is none yet. A run of no epochs is measured first. Refuses a metric that
 * the run never has. */
bool run_metric(Run *run, Split split, const char *name, int layer, double *value, Error *error);

/* For the first `count` images. Either may be NULL. A guess is -1 where the output is not finite. */
void run_classes(Run *run, Split split, int count, int *labels, int *guesses);

typedef enum {
    VIEW_ACTIVITY,
    VIEW_FROM_BELOW,     /* f(up(the layer below)) */
    VIEW_FROM_ABOVE,     /* f(down(the layer above)) */
    VIEW_RECONSTRUCTION, /* intensities from 0 to 1, in the image's shape; of layer 1, what the network saw */
} View;

typedef struct {
    Split split;
    int count;
    bool labelled; /* after the inference of a training step, in place of the readout */
    View view;
    int layer;            /* 1 to L */
    const int *positions; /* in the split, or NULL for its first images */
    bool cued;            /* training images are changed as in measuring too */
} Inspection;

/* `out` is [count, channels, height, width]. Validation and test images are changed as in measuring. */
bool run_inspect(Run *run, const Inspection *inspection, float *out, Error *error);

/* VIEW_RECONSTRUCTION, from 0 to 255. */
bool run_reconstruct(Run *run, const Inspection *inspection, uint8_t *pixels, Error *error);

/* If the plan `generates`: an image from each of the first labels, to be freed. */
uint8_t *run_generate(Run *run, int labels);

void run_export_weights(const Run *run, ArrayFile *file);
bool run_save_weights(const Run *run, const char *path, Error *error);

/* Stored runs. */

/* A folder's run.json. An unknown format or a damaged file is bad input. */
json_t *run_read_record(const char *folder, Error *error);

/* A run's metrics.csv or batches.csv, or a test-time condition's file. One that is not whole is bad input. */
bool run_read_metrics(const char *path, Metrics *metrics, Error *error);

/* The resolved settings with which run_open, without a folder, measures the weights stored in `folder`: its
 * own, with `overrides` on top (readout, iterations, noise, occlusion, data, ...). */
json_t *run_stored_settings(const char *folder, const json_t *overrides, const json_t *places, Error *error);

/* Measures such a run on the test split. `path` is NAME.csv, which is written last; beside it go NAME.json,
 * NAME.confusion.csv and the pictures. */
bool run_store_condition(Run *run, const char *path, Error *error);
