/* From settings and the clock to each parameter's update. */
#pragma once

#include "learn/learner.h"

#define OPTIMIZER_NAMES "sgd adam adam_split adam_released"
#define OPTIMIZER_HELP                                                                                      \
    "`sgd` and `adam` act on the sum of a rule's gradients. `adam_split` keeps moments for each gradient. " \
    "`adam_released` is the form of that in the DBPC authors' code."

extern const Setting optimizer_settings[];

/* Says how many moments the weights need. */
void optimizer_plan(const json_t *settings, Wiring *wiring);

Optimizer *optimizer_create(Learner *learner);

/* The epochs that a schedule runs over. Unless it is set, that is the whole run. */
typedef struct {
    int first_epoch, epochs;
    int batches; /* in each */
} Span;
void optimizer_set_span(Learner *learner, Span span);

/* Applies the gradients summed over `samples` to every parameter. */
void optimizer_step(Learner *learner, int samples);

/* Until it is called again with NULL, optimizer_step calls `instead` and changes no weight. */
void optimizer_divert(Learner *learner, void (*instead)(void *context), void *context);

/* For a rule that treats some parameters in its own way: the update that step number clock.updates gives. */
Update optimizer_update(const Learner *learner, const Parameter *parameter, int samples);
