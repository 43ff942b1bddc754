/* Representation learning: activities descend lambda_f/2 |e|^2 + lambda_b/2 |b|^2 (equations 3 to 6).
 * Standard predictive coding is the case of live predictions and lambda_b = 0. */
#pragma once

#include "learn/lane.h"

extern const Setting relax_settings[];

typedef struct {
    Lane *lane;
    bool live;
    float lambda_f, lambda_b;
    int top; /* the highest layer that moves */
    int iteration;

    Prediction r[LAYER_SLOTS]; /* of each layer, from above */

    /* What moves: the activity if predictions are live, and its error if they are frozen. There y stays at
     * its start, because an error of 1e-6 would be lost in y - p. */
    Tensor *moving[LAYER_SLOTS];
    bool moved[LAYER_SLOTS];
    Tensor *velocity[LAYER_SLOTS];
} Relaxation;

/* `feedback` says whether r is ever needed. The result is to be freed, as lane->state is. */
Relaxation *relax_create(Lane *lane, bool live, float lambda_f, float lambda_b, bool feedback);

/* After forward(). Layer L is clamped to the label, or else moves too. */
void relax_begin(Relaxation *relaxation, bool clamped);

/* One iteration in its two halves, and all the iterations. */
void relax_move(Relaxation *relaxation);
void relax_predict(Relaxation *relaxation, bool weights_changed);
void relax(Relaxation *relaxation);

/* Points lane->y at the settled activities. */
void relax_finish(Relaxation *relaxation);

/* Link l's gradients from the present errors (equations 7 and 8). */
void relax_classify(Relaxation *relaxation, int l);
void relax_reconstruct(Relaxation *relaxation, int l, float gain);

/* With frozen predictions and lambda_b = 0, layer l's error ends as gains[l] times backpropagation's. */
void relax_gains(int L, int iterations, double rate, double *gains);
