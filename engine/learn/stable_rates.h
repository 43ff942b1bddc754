/* Inference with live predictions is stable only while lr_y is under about 2 / (1 + s^2), where s is a link's
 * largest singular value, and s grows in training. These rates follow the weights. They are ours. */
#pragma once

#include "learn/lane.h"

typedef struct StableRates StableRates;

/* For tied weights, whose way down is the adjoint of their way up. */
StableRates *stable_rates_create(Lane *lane);

/* lr_y by link, lowered wherever the present weights need it. It overwrites lane->relay. */
const double *stable_rates(StableRates *rates);
