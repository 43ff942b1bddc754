/* A few numbers about a run's first steps, which any change to its training moves, and rounding does not. */
#pragma once

#include "run/run.h"

/* A list of {"step", "array", "size", "along", "across", "rounding"}, in the order of the steps.
 *
 * Step 0 has the starting weights, and the "outputs" and "reconstructions" of a few test images. Steps 1 to
 * 3, one later step and the last have each array's change, and as NAME.m1 the optimizer's mean of its
 * gradients.
 *
 * "size" is the root mean square. "along" and "across" are sums over the square root of the count, with the
 * weights' signs and with random ones. "rounding" is the root mean square of what rounding might change. It
 * is measured by moving the weights a little in the random `direction` of that number, which triples the
 * work; with 0 it is only a lower bound. Divergence is an ERROR_FAILURE. */
json_t *first_steps(const json_t *settings, const Dataset *data, int direction, Error *error);
