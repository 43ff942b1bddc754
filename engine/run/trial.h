/* Trial steps: a rule's gradient on one fixed batch of training images. They change no weight. */
#pragma once

#include "run/state.h"

/* One step, whose gradients are left for the caller to take. What it changes of the weights is undone.
 * `look`, unless NULL, sees each lane after the step. */
void trial_step(Run *run, void (*step)(Lane *), void (*look)(void *context, const Lane *lane), void *context);

/* Takes over `count` as the setting `iterations`. False if the rule refuses it. */
bool trial_set_iterations(Run *run, json_t *count);

typedef struct {
    float *values; /* NULL if the parameter does not learn along this route */
    size_t count;
} GradientPart;

/* By parameter, in the network's order, and by route. */
typedef struct {
    GradientPart (*parts)[DIRECTIONS];
    int parameters;
} Gradient;

enum { WHOLE_GRADIENT = 0 };

/* Keeps a fixed sample of at most `most` entries of each part, or WHOLE_GRADIENT. Of a rule that updates its
 * weights while it infers, this is the last gradient that it would have applied. */
Gradient trial_gradient(Run *run, void (*step)(Lane *), size_t most);
void gradient_free(Gradient *gradient);

/* Clears the gradients of a step that the caller took, and gives the squared length of those on the way up.
 */
double take_gradient_squares(Run *run);

/* The rule's setting `iterations` in this epoch, or 0 if it has none. */
int iterations_now(const Run *run);

/* The rule's own gradients after each of these counts of iterations. False, with none to free, if the rule
 * refuses a count. */
bool gradients_after(Run *run, const int *iterations, int count, size_t most, Gradient *gradients);

/* equilibrium.c: each adds its rows. */
void probe_equilibrium(Run *run);
void probe_stability(Run *run);

/* probes.c: a row of the training split, unless the value is not finite. */
void add_probed(Run *run, const char *name, int layer, double value);
