/* A lane is one thread's view of the network: its tensors, for one slice of a batch at a time. */
#pragma once

#include "learn/learner.h"
#include "learn/rates.h"
#include "net/connection.h"

#include <string.h>

/* Arrays are by layer or by link, from 1. */
struct Lane {
    Learner *learner;
    int L;
    Slice slice;
    Pass pass;

    Tensor *image, *label; /* the label is zero for an image that has none */
    const Tensor *known;   /* 1 where a pixel of the image is known; NULL if all are */
    Prediction *p;         /* of each layer, from below */
    Tensor **y;            /* the activities: p's values at first, until a rule points elsewhere */
    int *guesses; /* NULL, or where each sample's class goes: NO_GUESS if its outputs are not finite */

    Connection **connections;
    Weights **down_biases;
    Tensor **relay; /* scratch, two deep, in which `backpropagate` and `descend` go down the layers */

    void *state; /* the rule's own */
};

enum { NO_GUESS = -1 };

void lane_create(Lane *lane, Learner *learner);

/* What follows is for a rule's `create`. All of it lives as long as the learner. */

void *lane_allocate(const Lane *lane, size_t count, size_t size);
#define LANE_KEEP(lane, Type, ...) \
    ((Type *)memcpy(lane_allocate(lane, 1, sizeof(Type)), &(Type){__VA_ARGS__}, sizeof(Type)))

/* In layer l's shape. */
Tensor *lane_tensor(const Lane *lane, int l);
Prediction lane_prediction(const Lane *lane, int l, Activation activation);

/* A tensor for each layer from `lowest` to `highest`, and NULL for the others. */
Tensor **lane_tensors(const Lane *lane, int lowest, int highest);

/* A tensor for every layer, of which only `depth` neighbours hold values at once, so that they stay in cache.
 */
Tensor **lane_scratch(const Lane *lane, int depth);

/* Predictions from above of the layers under L; as scratch, only one holds values at once. */
Prediction *lane_predictions_down(const Lane *lane, bool scratch);

/* Each link's first parameter of a sort, or NULL. */
Weights **lane_weights(const Lane *lane, const char *sort);

/* f of layer l, and of its prediction from above. */
Activation activation_at(const Learner *learner, int l);

static inline Shape shape_at(const Learner *learner, int l) {
    return learner->network.architecture.shapes[l];
}
