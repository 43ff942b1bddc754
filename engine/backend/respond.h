/* The activations' formulas, for whatever a Vector is. Whoever includes this has included scalars.h, or has
 * defined the same functions for true vectors. */
#pragma once

#include "backend/activations.h"

#define RESPONSE_CASE(ID, name, layers, source, corner, value, derivative) \
    case ACTIVATION_##ID:                                                  \
        y = (value);                                                       \
        *slope = (derivative);                                             \
        break;

INLINE Vector respond(Activation activation, Vector x, Vector *slope) {
    Vector y;
    switch (activation) {
        EACH_ACTIVATION(RESPONSE_CASE) // NOLINT(bugprone-branch-clone): softmax is taken afterwards
    default:
        __builtin_unreachable();
    }
    return y;
}
