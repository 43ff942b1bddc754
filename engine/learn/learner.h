/* A rule at work on a network. */
#pragma once

#include "base/mends.h"
#include "base/owner.h"
#include "net/network.h"

typedef struct Rule Rule;
typedef struct Lane Lane;
typedef struct Optimizer Optimizer;
typedef struct Rate Rate;
typedef struct Recording Recording;

/* Where training is. Epochs and batches count from 1. */
typedef struct {
    int epoch, batch;
    int epochs, batches;
    long long updates;
} Clock;

static inline double clock_batches_done(const Clock *clock) {
    return (double)(clock->epoch - 1) * clock->batches + clock->batch - 1;
}

/* From 0 at the first batch to just under 1 at the last. */
static inline double clock_progress(const Clock *clock) {
    return clock_batches_done(clock) / ((double)clock->epochs * clock->batches);
}

typedef struct {
    const Rule *rule;
    const json_t *settings;

    /* The plan. */
    Network network;
    Activation hidden, output;
    Activation image;      /* f of the prediction of layer 1 */
    bool classifies;       /* otherwise the last layer is a latent one */
    bool needs_labels;     /* its step cannot learn from an image that has none; known once fitted */
    bool fills;            /* its readout infers hidden pixels, and leaves the image in layer 1 */
    bool shows_activities; /* its `infer` leaves settled activities, and not just a forward pass */
    bool unbiased_down;    /* the way down has no biases, whatever `bias` says */
    int reconstructs;      /* from this layer up; 0 for not at all */
    bool updates_itself;   /* its step takes whole batches and calls the optimizer */
    bool skips_optimizer;  /* it even applies its gradients by itself, so a trial step shows none */
    bool whole_batches;    /* for that or another reason, a slice is a batch */
    bool own_forward;    /* its predictions are not the links' own, so only the rule can apply the weights */
    bool hides_gradient; /* a recorded rule's own forward pass lets no error reach some link */
    const char *factors[DIRECTIONS]; /* the settings that weigh each route's gradient, or NULL */
    double passes;                   /* through every link for a training image, roughly */
    Mends mends;

    Recording *recording; /* if the rule is replayed */

    Clock clock;
    Rate *rates;
    Optimizer *optimizer;
    Lane *lanes;
    Owner owner; /* of those three, and of the rule's state */
} Learner;

/* The steps, in order. Whichever was the last, and whatever its result, call learner_destroy. */

/* From {0} and resolved settings, which must outlive the learner. */
bool learner_plan(Learner *learner, const Rule *rule, const json_t *settings, Error *error);

/* Works out the shapes and lists the parameters. */
bool learner_fit(Learner *learner, Shape image, Error *error);

/* Optional: what learner_create would allocate. */
bool learner_count_bytes(Learner *learner, int batch, double *bytes, Error *error);

bool learner_create(Learner *learner, int batch, Error *error);
void learner_destroy(Learner *learner);

/* After the clock's epoch or a setting has changed. It cannot fail for an epoch of the fitted settings. */
bool learner_refresh(Learner *learner, Error *error);

/* The lane that works on `slice`. */
Lane *learner_lane(const Learner *learner, const Slice *slice);

/* The rule's step, on lane->image and lane->label. Dropout needs lane->pass.keys too. */
void learner_step(Lane *lane);

/* After every slice's step: the optimizer's update, unless the step has run it, and the rule's states. */
void learner_end_batch(Learner *learner, int samples);

/* Any step as in training, except that running statistics stay as they are. Its gradients are the caller's.
 */
void learner_trial(Lane *lane, void (*step)(Lane *));

/* The rule's own readout, or a forward pass. */
void learner_readout(Lane *lane);
