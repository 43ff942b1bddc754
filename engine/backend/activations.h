/* The activations. A row here is all that a new one needs, on every back end. */
#pragma once

#include "base/everywhere.h"

#include <stdbool.h>

/* Where an adjoint finds f'. */
typedef enum {
    SLOPE_KEPT,     /* in a tensor of its own: right for any f */
    SLOPE_IN_VALUE, /* it is 1 where f lies above 0 (and below 6, for relu6), and 0 elsewhere */
    SLOPE_ONE,      /* nowhere: errors pass unchanged */
} SlopeSource;

/* Each row has its constant, its name, the layers that may use it (HIDDEN, OUTPUT or ANY), where its slope is
 * found, whether it has a corner at 0, then y = f(x), and then f'(x). The two formulas serve both single
 * numbers and vectors, so they use arithmetic, comparisons and the functions of scalars.h.
 *
 * A softmax needs a whole row, so it is taken afterwards, and its slope is part of the cross-entropy's error.
 */
// clang-format off
#define EACH_ACTIVATION(ROW)                                                                       \
    ROW(RELU, "relu", ANY, SLOPE_IN_VALUE, true,                                                   \
        rectified(x), zero_where(x <= 0, splat(1)))                                                \
    ROW(LEAKY, "leaky", HIDDEN, SLOPE_KEPT, true,                                                  \
        x * choose(x <= 0, splat(0.01F), splat(1)), choose(x <= 0, splat(0.01F), splat(1)))        \
    ROW(GELU, "gelu", HIDDEN, SLOPE_KEPT, false,                                                   \
        x * GELU_GATE, GELU_GATE + y * (1 - GELU_GATE) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x))\
    ROW(TANH, "tanh", HIDDEN, SLOPE_KEPT, false,                                                   \
        hyperbolic_tangent(x), 1 - y * y)                                                          \
    ROW(SIGMOID, "sigmoid", ANY, SLOPE_KEPT, false,                                                \
        logistic(x), y * (1 - y))                                                                  \
    ROW(HARDTANH, "hardtanh", HIDDEN, SLOPE_KEPT, false,                                           \
        clamped(x, 1), zero_where(magnitude(x) >= 1, splat(1)))                                    \
    ROW(LINEAR, "linear", ANY, SLOPE_ONE, false,                                                   \
        x, splat(1))                                                                               \
    ROW(RELU_PASS, "relu_pass", OUTPUT, SLOPE_ONE, true,                                           \
        rectified(x), splat(1))                                                                    \
    ROW(SOFTMAX, "softmax", OUTPUT, SLOPE_ONE, false,                                              \
        x, splat(1))                                                                               \
    ROW(RELU6, "relu6", HIDDEN, SLOPE_IN_VALUE, true,                                              \
        smaller(splat(6), rectified(x)), zero_where((x <= 0) | (x >= 6), splat(1)))                \
    ROW(GELU_EXACT, "gelu_exact", HIDDEN, SLOPE_KEPT, false,                                       \
        x * normal_cdf(x), normal_cdf(x) + x * normal_density(x))
// clang-format on

/* The tanh form of GELU, written with a logistic function. */
#define GELU_SCALE ((float)(M_2_SQRTPI * M_SQRT2))
#define GELU_CUBIC 0.044715F
#define GELU_GATE logistic(GELU_SCALE *(x + GELU_CUBIC * x * x * x))

/* What follows is derived from the rows. */

#define ACTIVATION_CONSTANT(ID, ...) ACTIVATION_##ID,
typedef enum { EACH_ACTIVATION(ACTIVATION_CONSTANT) ACTIVATION_COUNT } Activation;

/* Names, separated by spaces: all of them in the enum's order, those of hidden layers, and those of outputs.
 */
#define ACTIVATION_NAMES (&(EACH_ACTIVATION(NAME_OF_ANY))[1])
#define HIDDEN_ACTIVATION_NAMES (&(EACH_ACTIVATION(NAME_IF_HIDDEN))[1])
#define OUTPUT_ACTIVATION_NAMES (&(EACH_ACTIVATION(NAME_IF_OUTPUT))[1])
#define NAME_OF_ANY(ID, name, ...) " " name
#define NAME_IF_HIDDEN(ID, name, layers, ...) UNLESS_OUTPUT_##layers(name)
#define NAME_IF_OUTPUT(ID, name, layers, ...) UNLESS_HIDDEN_##layers(name)
#define UNLESS_OUTPUT_ANY(name) " " name
#define UNLESS_OUTPUT_HIDDEN(name) " " name
#define UNLESS_OUTPUT_OUTPUT(name)
#define UNLESS_HIDDEN_ANY(name) " " name
#define UNLESS_HIDDEN_OUTPUT(name) " " name
#define UNLESS_HIDDEN_HIDDEN(name)

static inline const char *activation_name(Activation f) {
#define NAME_ITEM(ID, name, ...) name,
    static const char *const names[] = {EACH_ACTIVATION(NAME_ITEM)};
    return names[f];
}

static inline SlopeSource slope_source(Activation f) {
#define SLOPE_ITEM(ID, name, layers, source, ...) source,
    static const SlopeSource sources[] = {EACH_ACTIVATION(SLOPE_ITEM)};
    return sources[f];
}

EVERYWHERE bool has_corner_at_zero(Activation f) {
#define CORNER_BIT(ID, name, layers, source, corner, ...) | (unsigned long long)(corner) << ACTIVATION_##ID
    return (0 EACH_ACTIVATION(CORNER_BIT)) >> f & 1;
}
