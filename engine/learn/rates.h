/* Numeric settings as a step reads them: by link, for the present epoch. */
#pragma once

#include "learn/learner.h"

/* For the tables of the settings that are read in this way. */
#define BY_LINK .varies = VARIES_BY_LINK
#define BY_EPOCH .varies = VARIES_BY_EPOCH

/* rate[l] is link l's value, and that of the layer above it. *rate is the one furthest from zero, and rate[L]
 * is zero. The values follow the clock for as long as the learner lives. Not for use within a step. */
const double *rate_named(Learner *learner, const char *name);
const double *rate_constant(Learner *learner, double value);

/* For learner_refresh. */
void rates_refresh(const Learner *learner);
