/* What the files of this folder share about a run. */
#pragma once

#include "base/files.h"
#include "learn/rule.h"
#include "run/run.h"

enum { RUN_FORMAT = 1 };

/* Some of a data set's images, by index. */
typedef struct {
    const Images *images;
    int *indices;
    int count;
} Subset;

/* How far the current epoch has come. */
typedef struct {
    int batches_done;
    int correct;
    double seconds, operations;
} Tally;

typedef struct Scorer Scorer;

/* One lane's room for images on their way in and out. */
typedef struct {
    uint8_t *pixels; /* [sample, channel, y, x] */
    float *values;   /* the same, for each layer that reconstructs */
    int *labels;
    Scorer *scorer;
} Buffers;

struct Run {
    json_t *settings;
    const Dataset *data;
    RunPlan plan;
    Learner learner;
    int batch; /* no larger than the training set */
    Subset subsets[SPLIT_COUNT];
    int *order;   /* of the training subset in this epoch */
    int *guesses; /* for a batch */
    Buffers *buffers;

    Path folder; /* empty if nothing is stored */
    Outcome outcome;
    int epochs_done;
    Tally tally;
    double seconds, train_seconds;
    Metrics metrics;
};

/* config.c: the plan of the rule and the network, fitted to the data. */
bool config_fit(const json_t *settings, const Dataset *data, Learner *learner, RunPlan *plan, Error *error);

/* train.c */
const uint8_t *subset_pixels(const Run *run, const Subset *subset, int position);
int subset_label(const Subset *subset, int position);
void feed_images(const Run *run, Lane *lane); /* from the lane's pixels */

void feed_training(const Run *run, Lane *lane, const int *positions, bool augmented);
void train_shuffle(Run *run);
bool train_batch(Run *run); /* false if it diverged */

/* measure.c. Reconstructs the first `preview` images, or all for 0. Returns the outcome that it implies, and
 * adds no rows if that is divergence. */
Outcome measure(Run *run, Split split, long long preview, Metrics *metrics);
void corrupt_for_measuring(const Run *run, Split split, int position, uint8_t *out);
void feed_measured(const Run *run, Lane *lane, Split split);
void read_intensities(const Run *run, Lane *lane, const Tensor *image, float *values);

/* probes.c */
void probe(Run *run);

/* pictures.c */
bool pictures_write(Run *run, Error *error);

/* record.c and checkpoint.c */
bool record_write(const Run *run, Error *error);
Outcome record_outcome(const json_t *record);
/* Stores a run that is to go on. Whether it is or not, marks it as diverged if a weight is not finite. */
bool checkpoint_write(Run *run, Error *error);
bool checkpoint_read(Run *run, const char *path, Error *error);

static inline Path run_file(const Run *run, const char *name) {
    return path_join(run->folder.text, name);
}

static inline Backend *run_backend(const Run *run) {
    return run->learner.network.backend;
}

/* In slices as large as the tensors allow, for work that adds no gradient. */
static inline void for_images(const Run *run, int count, SliceFunction function, void *job) {
    backend_for_slices(run_backend(run), count, backend_facts(run_backend(run))->capacity, function, job);
}
