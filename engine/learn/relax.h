/* Representation learning: activities descend lambda_f/2 |e|^2 + lambda_b/2 |b|^2 (equations 3 to 6).
 * Standard predictive coding is the case of live predictions and lambda_b = 0. */
#pragma once

#include "learn/rule.h"

extern const Setting relax_settings[];

typedef struct Relaxation Relaxation;

/* A rule whose way down learns has the settings lambda_f and lambda_b; for the others they are 1 and 0. */
Relaxation *relax_create(Lane *lane, bool live);

/* Options, in a rule's `create`: lr_y follows the weights (stable_rates.h); some images have no label. */
void relax_stabilise(Relaxation *relaxation);
void relax_accept_unlabelled(Relaxation *relaxation);

/* What layer L is clamped to: the label, or its own prediction for an image that has none. */
Tensor *relax_target(const Relaxation *relaxation);

/* After forward(). Layer L is clamped to lane->label, or else moves too. `watcher` may be NULL. */
void relax_begin(Relaxation *relaxation, bool clamped, Watcher *watcher);

/* One iteration in its two halves, and all the iterations. */
void relax_move(Relaxation *relaxation);
void relax_predict(Relaxation *relaxation, bool weights_changed);
void relax(Relaxation *relaxation);
int relax_iterations(const Relaxation *relaxation);

/* Begins and iterates with no error at layer L, which is always its own prediction. */
void relax_free_phase(Relaxation *relaxation);

/* Points lane->y at the settled activities, which frozen predictions keep in two parts until then. */
void relax_show_activities(Relaxation *relaxation);

/* Begins, iterates, and shows the activities. */
void relax_settle(Relaxation *relaxation, bool clamped, Watcher *watcher);

/* Link l's gradients from the present errors (equations 7 and 8). */
void relax_classify(Relaxation *relaxation, int l, double gain);
void relax_reconstruct(Relaxation *relaxation, int l, double gain);

/* With frozen predictions and lambda_b = 0, layer l's error ends as gains[l] times backpropagation's. */
void relax_gains(int L, int iterations, const double *lr_y, const double *lambda_f, double *gains);
