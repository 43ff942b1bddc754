/* What the files of this folder share about a run. */
#pragma once

#include "backend/images.h"
#include "base/files.h"
#include "learn/rule.h"
#include "learn/settle.h"
#include "run/products.h"
#include "run/run.h"
#include "run/tasks.h"

#include <math.h>

enum { RUN_FORMAT = 1, PROBED_IMAGES = 1000 };

/* Some of a data set's images. */
typedef struct {
    const Images *images;
    int count;
    int *indices;
    int *labels;    /* the outputs that stand for their classes, after any label noise */
    bool *labelled; /* whether training is shown each one's label; NULL if it is shown all */
    int *guesses;   /* from the latest measuring, while `guessed` */
    bool guessed;
    ImageSet image_set; /* `images`, for the back end */
} Subset;

/* How far the current epoch has come. */
typedef struct {
    int batches_done;
    int correct;
    double seconds, operations;
} Tally;

/* For early stopping: the epoch that did best on validation so far, or 0. */
typedef struct {
    int epoch;
    double score; /* higher is better */
    ArrayFile weights;
} Best;

/* When the run's files were last brought up to date. */
typedef struct {
    bool behind;
    double at, seconds; /* on the clock, and how long it took */
} Storing;

/* One lane's room for images on their way in and out. */
typedef struct {
    uint8_t *pixels, *known; /* [sample, channel, y, x]; `known` is 0 where a pixel is hidden */
    float *values;           /* the same */
    Pick *picks;
    Scorer *scorer;
    Score *scores;    /* [layer, sample] */
    float *layer;     /* any one layer */
    Settler *settler; /* if images settle */
    Settled *settled; /* [layer, sample]; layer 0 is for images from a label */
    Tensor *mask;     /* `known`, for a rule that reads it */
} Buffers;

struct Run {
    json_t *settings;
    const Dataset *data;
    RunPlan plan;
    Learner learner;
    int batch; /* no larger than the training set */
    Tasks tasks;
    Subset subsets[SPLIT_COUNT];
    ImageSet untrimmed;       /* the training images, for augmentation */
    int *order, epoch_images; /* the positions in the training subset that this epoch goes through */
    int *fixed_order;         /* of that subset, the same for every seed: probes look at its start */
    int *guesses;             /* for a batch */
    uint8_t *mean_image;      /* of the training subset, if it fills holes */
    Buffers *buffers;

    Path folder;       /* empty if nothing is stored */
    char kernels[128]; /* each set that has computed a part of the run, in order */
    Observer observer;
    Keeper keeper;
    void *observer_context;
    Judge judge;
    void *judge_context;
    Storing storing;

    Outcome outcome;
    int epochs_done;
    int final_epoch, diverged_in; /* 0 unless early stopping has gone back to the best weights */
    long long earlier_batches;    /* of those epochs */
    Tally tally;
    Best best;
    double seconds, train_seconds;
    double core_seconds; /* processor time of training */
    Metrics metrics, batch_metrics;
};

/* config.c: a rule's tables of settings, then the common ones, then NULL. */
typedef struct {
    const Setting *list[16];
} Tables;
Tables tables_of(const Rule *rule);

extern const Setting image_settings[], measuring_settings[];

/* ineffective.c: whether a need that speaks only of settings is met. */
bool config_meets(const json_t *settings, const char *needs);

/* longer.c */
bool config_can_be_longer(const json_t *settings, Error *error);
bool longer_is_asked(const Run *run, const json_t *record); /* than the stored run is */
bool longer_check(const Run *run, const char *folder, const json_t *record, Error *error);
Path longer_source(const char *folder);

/* released.c */
bool released_names_default(const Rule *rule, const char *name);
void released_identity(const Learner *learner, json_t *identity);

/* plan.c: the plan of the rule and the network, fitted to the data. */
bool plan_has_id(const RunPlan *plan, const char *id);
bool config_fit(const json_t *settings, const Dataset *data, Learner *learner, RunPlan *plan, Error *error);

/* subsets.c */
typedef struct {
    bool train, test;
} Stratified; /* whether a limit cannot keep the first images, and so takes a share of each class */
bool subsets_plan(const Learner *learner, const Dataset *data, RunPlan *plan, Stratified *stratified,
                  Error *error);
bool test_limit_lacks_a_digit(const json_t *settings); /* if it took the first images */
bool subsets_create(Run *run, Error *error);
void subsets_destroy(Run *run);
/* All positions, starting with a fair sample of `wanted`; to be freed. NULL if the first ones are such. */
int *subset_fair_order(const Run *run, const Subset *subset, int wanted);
uint8_t *subset_mean(const Run *run, const Subset *subset,
                     int label); /* of all for -1; to be freed; NULL if there are none */

/* labels.c */
bool labels_plan(const Learner *learner, const Dataset *data, RunPlan *plan, Error *error);
void labels_give(Run *run, Split split);

/* feed.c. `positions` are those of the whole job, and NULL stands for 0, 1, 2, ... */
bool feed_check(const json_t *settings, Shape image, Error *error);
void feed_share_images(Run *run);
Pick *pick_images(const Run *run, const Slice *slice, Split split, const int *positions);
void feed_training(const Run *run, Lane *lane, const int *positions, bool augmented);
void feed_measured(const Run *run, Lane *lane, Split split, const int *positions);
/* With the noise and the holes of measuring, which feed_measured spares the training images. */
void feed_cues(const Run *run, Lane *lane, Split split, const int *positions);
/* For a rule that draws noise outside training. SPLIT_COUNT stands for images of no split. */
void feed_noise_keys(const Run *run, Lane *lane, Split split, const int *positions);
void feed_labels(const Run *run, Lane *lane, Split split, const int *positions);
void corrupt_for_measuring(const Run *run, Split split, int position, uint8_t *pixels, uint8_t *known);
void fill_holes(const Run *run, uint8_t *pixels, const uint8_t *known);
#define HALF_NAMES "none lower upper left right"
bool hides_pixels(const json_t *settings);
bool changes_images(const json_t *settings); /* by noise too */
void read_intensities(const Run *run, Lane *lane, const Tensor *image, float *values);

/* train.c */
void train_begin_epoch(Run *run);
int train_images_used(const Run *run, int images); /* in an epoch that has this many */
int train_batches(const Run *run);                 /* of this epoch */
bool train_batch(Run *run);                        /* false if it diverged */

/* measure.c. Reconstructs `preview` images, or all for 0. Returns the outcome that it implies, and
 * adds no rows if that is divergence. */
Outcome measure(Run *run, Split split, long long preview, Metrics *metrics);
/* Validation and then test. Returns what the last of them implies, unless either diverges. */
Outcome measure_held_out(Run *run, long long preview, Metrics *metrics);
/* Takes out of the plan what the settings skip, and refuses what cannot be measured. */
bool measuring_plan(const Learner *learner, const Dataset *data, RunPlan *plan, Error *error);
/* What is too costly for every epoch: recall, PCA and the linear probes. */
void measure_at_the_end(Run *run, Metrics *metrics);
double measure_training_loss(Run *run);

/* inference.c */
bool settles_images(const json_t *settings);
bool rule_fills(const json_t *settings); /* its readout gives the image back from a changed one */
bool inference_check(const Learner *learner, Error *error);
void infer_holes(const Run *run, Lane *lane);
const Tensor *infer_from_layer(const Run *run, Lane *lane, int l); /* after the readout */
Settled *settled_at(const Run *run, const Lane *lane, int l);

/* An image from each activity of layer L, or from each label if `codes` is NULL; to be freed. */
uint8_t *generate_images(const Run *run, const float *codes, int count, Settled *settled);

/* In slices as large as the tensors allow, for work that adds no gradient. */
void for_images(const Run *run, int count, SliceFunction function, void *job);

/* explosion.c */
bool inference_explodes(Run *run);

/* linear_probe.c */
bool linear_probe_check(const Learner *learner, const RunPlan *plan, Error *error);

/* probes.c */
void probe(Run *run);
bool probes_check(const Learner *learner, Error *error);

/* stopping.c */
bool has_patience(const json_t *settings);
bool stopping_plan(const json_t *settings, RunPlan *plan, Error *error);
bool stopping_can_judge(const Run *run, Error *error);
bool stopping_note_epoch(Run *run, Error *error); /* the one that has just been measured */
bool stopping_is_due(const Run *run);
bool stopping_restore_best(Run *run, Error *error); /* with that epoch's settings */

/* pictures.c: writers for the table in products.c. */
bool reconstructions_write(Run *run, const char *path, Error *error);
bool recall_write(Run *run, const char *path, Error *error);
bool generated_write(Run *run, const char *path, Error *error);
bool latent_write(Run *run, const char *path, Error *error);
bool confusion_write(Run *run, const char *path, Error *error);
bool filters_write(Run *run, const char *path, Error *error);

/* record.c */
bool record_write(Run *run, const char *path, Error *error);
Outcome record_outcome(const json_t *record);
/* Is false, and says how the run stored in `folder` differs from this one. */
bool record_explain_difference(const Run *run, const char *folder, const json_t *record, Error *error);
bool json_write(const json_t *value, const char *path, Error *error);
json_t *json_read(const char *path, Error *error);

/* checkpoint.c */
bool weights_have_exploded(const Run *run);
bool checkpoint_write(const Run *run, Error *error);
/* The one that may stay, as the continuation. It has no times, so that equal runs have equal files. */
bool checkpoint_write_last(const Run *run, Error *error);
void checkpoint_retire(const Run *run); /* once the run has ended */
/* It must be of this run, or of the one that `record` describes. */
bool checkpoint_read(Run *run, const char *path, const json_t *record, Error *error);

static inline Path run_file(const Run *run, const char *name) {
    return path_join(run->folder.text, name);
}

static inline Backend *run_backend(const Run *run) {
    return run->learner.network.backend;
}

static inline uint8_t intensity_to_pixel(float intensity) {
    return (uint8_t)lrintf(255 * fminf(fmaxf(intensity, 0), 1));
}

static inline int position_at(const int *positions, int n) {
    return positions ? positions[n] : n;
}

static inline const uint8_t *subset_pixels(const Run *run, const Subset *subset, int position) {
    return subset->images->pixels + subset->indices[position] * shape_size(run->data->shape);
}

/* As the data has it. */
static inline int subset_class(const Subset *subset, int position) {
    return subset->images->labels[subset->indices[position]];
}

static inline float *host_of(const Run *run, const Lane *lane) {
    return run->buffers[lane->slice.lane].layer;
}

/* The outputs that stand for classes. */
static inline int label_count(const Run *run) {
    return run->tasks.count ? run->tasks.outputs : run->data->classes;
}
