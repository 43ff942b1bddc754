/* What a rule's `plan` can ask for. */
#pragma once

#include "learn/learner.h"

/* The way down learns too, with w itself or with a second matrix, and reconstructs. */
void plan_feedback(Learner *learner, bool untied);

/* Gives DBPC's meaning to those of `beta_c` and `beta_r` that the rule has. */
void plan_factors(Learner *learner);

/* The same, and to `feedback`. */
void plan_as_dbpc(Learner *learner);

#define TRANSPORT_NAMES "transpose learned copied random"
#define TRANSPORT_HELP                                                                                     \
    "The weights that carry errors down. A `random` matrix stays fixed. A `learned` one gets the forward " \
    "matrix's gradient. A `copied` one also starts as the forward matrix."

/* Reads `feedback` as one of those. */
void plan_transport(Learner *learner);

/* Each refuses other networks, naming the layer. */
bool plan_needs_dense_links(const Learner *learner, const char *who, Error *error);
bool plan_needs_linear_links(const Learner *learner, Error *error);
