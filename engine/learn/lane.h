/* One thread's view of the network, and the words in which rules are written. */
#pragma once

#include "learn/learner.h"
#include "net/connection.h"

/* f(a) for some input a, and what is needed of f'(a). */
typedef struct {
    Activation activation;
    Tensor *value, *slope;
} Prediction;

enum { WORK_TENSORS = 5 };

struct Lane {
    Learner *learner;
    const json_t *settings;
    int L;
    Slice slice;

    Tensor *image, *label;
    Prediction p[LAYER_SLOTS]; /* of each layer, from below */
    Tensor *y[LAYER_SLOTS];    /* the activities: p's values at first, until a rule points elsewhere */
    Connection connections[LAYER_SLOTS];

    /* Temporaries in every layer's shape. work[i][l] shares its memory with work[i][any other layer]. */
    Tensor *work[WORK_TENSORS][LAYER_SLOTS];

    float *host;  /* room to read any layer of a slice */
    int *guesses; /* a class for each sample, or NO_GUESS if its outputs are not finite */
    double operations;

    /* A probe's hook, or NULL. Relaxing rules show it layer l's errors; `down` has two terms. */
    void (*watch)(Lane *lane, int iteration, int l, Term up, const Term *down);
    void *watcher;

    void *state; /* the rule's own; freed with the lane */
};

enum { NO_GUESS = -1 };

void lane_create(Lane *lane, Learner *learner);
void lane_destroy(Lane *lane);

/* A new tensor or prediction in layer l's shape. */
Tensor *lane_tensor(const Lane *lane, int l, bool reused);
Prediction lane_prediction(const Lane *lane, int l, Activation activation, bool reused);

/* Link l's weights in a slot, or NULL. */
Weights *slot_at(const Lane *lane, int l, Slot slot);

/* f for the prediction of layer l from above. */
Activation activation_down(const Lane *lane, int l);

/* A prediction of layer l from above, held in work[index] and work[index + 1]. */
Prediction work_prediction(const Lane *lane, int l, int index);

/* Multiplies by f'. */
Gate slope_of(const Prediction *prediction);
#define UNGATED ((Gate){0})

/* MIX(lane, out, gate, {2, a, b}, {1, c}) is out = (2 (a - b) + c) .* gate. */
#define MIX(lane, out, gate, ...) \
    tensor_mix(&(lane)->slice, out, gate, (Term[]){__VA_ARGS__}, sizeof((Term[]){__VA_ARGS__}) / sizeof(Term))

/* out = function(in, parameter) for each value of layer l, on the host: for the odd small tensor. */
void map_values(Lane *lane, int l, const Tensor *in, Tensor *out, float (*function)(float, float),
                float parameter);

/* Across link l: f(up(below) + bias), and f(down(above) + bias). */
void predict_up(Lane *lane, int l, Tensor *below, const Prediction *above);
void predict_down(Lane *lane, int l, Tensor *above, const Prediction *below);

/* Adds the gradient that lowers a prediction's squared error: -gain * error * input^T, and the bias's.
 * `error` is the target minus the prediction, times f'. */
void learn_up(Lane *lane, int l, Tensor *below, Tensor *error, float gain);
void learn_down(Lane *lane, int l, Tensor *above, Tensor *error, float gain);

/* One pass up from the image: fills p, points y at it, and guesses. */
void forward(Lane *lane);

/* Records each sample's largest output. */
void guess(Lane *lane, const Tensor *outputs);

/* After forward(): backpropagation's gradient for the output's loss. */
void backpropagate(Lane *lane);

/* The same from any error at layer L, which must be in work[0][L]. */
void backpropagate_from(Lane *lane);

/* Applies f(down(.)) from layer l until the image. Uses work[0] and work[1]. */
Tensor *descend(Lane *lane, int l, Tensor *activity);
