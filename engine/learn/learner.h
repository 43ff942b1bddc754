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

/* Roughly, once the architecture is fitted and the parameters are listed. */
double learner_bytes(const Learner *learner, int batch);

bool learner_create(Learner *learner, int batch, Error *error);
void learner_destroy(Learner *learner);

/* The lane that works on `slice`. */
Lane *learner_lane(const Learner *learner, const Slice *slice);

/* The rule's own readout and reconstruction, or the usual ones. */
void learner_readout(Lane *lane);
Tensor *learner_reconstruct(Lane *lane, int l);
