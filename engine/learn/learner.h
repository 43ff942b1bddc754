/* A rule at work on a network. */
#pragma once

#include "net/network.h"

typedef struct Rule Rule;
typedef struct Lane Lane;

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
    Activation image;    /* f of the prediction of layer 1 */
    bool classifies;     /* otherwise the last layer is a latent one */
    int reconstructs;    /* from this layer up; 0 for not at all */
    bool updates_itself; /* its step takes whole batches and calls the optimizer */
    double passes;       /* through every link for a training image, roughly */

    Clock clock;
    Lane *lanes;
} Learner;

/* Fills the plan from resolved settings, which must outlive the learner. Allocates nothing. */
bool learner_plan(Learner *learner, const Rule *rule, const json_t *settings, Error *error);

/* For a rule's plan: the way down learns too, with w itself or with a second matrix, and reconstructs. */
void learner_plan_feedback(Learner *learner, bool untied);

/* For a rule's plan: reads `feedback`, which says what carries errors down. A second matrix is drawn apart
 * and `learned` from w's gradient, or `copied` from w and learned, or stays `random`. */
#define TRANSPORT_NAMES "transpose learned copied random"
void learner_plan_transport(Learner *learner);

/* For a rule's plan: refuses convolutions. */
bool learner_needs_dense(const Learner *learner, const char *who, Error *error);

/* Roughly, once the architecture is fitted and the parameters are listed. */
double learner_bytes(const Learner *learner, int batch);

bool learner_create(Learner *learner, int batch, Error *error);
void learner_destroy(Learner *learner);

/* The lane that works on `slice`. */
Lane *learner_lane(const Learner *learner, const Slice *slice);

/* The rule's own readout, or a forward pass. */
void learner_readout(Lane *lane);
