/* The activations and their slopes. */
#pragma once

#include "backend/cpu/kernels/vector.h"

/* e^x - 1, which keeps small results exact: x = n ln 2 + r, and a Taylor series for e^r - 1. */
INLINE Vector exp_minus_one(Vector x) {
    const float rounder = 0x1.8p23F, ln2_high = 0.693359375F, ln2_low = -2.12194440e-4F;
    x = clamped(x, 40);
    const Vector shifted = x * (float)M_LOG2E + rounder, n = shifted - rounder;
    const Vector r = x - n * ln2_high - n * ln2_low;
    const Vector tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040))));
    const Vector power = (Vector)((((Mask)shifted + 127) & 255) << 23);
    return power * (r + r * r * (0.5F + r * tail)) + (power - 1);
}

INLINE Vector logistic(Vector x) {
    return 1 / (2 + exp_minus_one(-x));
}

INLINE Vector respond(Activation activation, Vector x, Vector *slope) {
    const Vector one = splat(1);
    *slope = one;
    switch (activation) {
    case ACTIVATION_RELU:
        *slope = zero_where(x <= 0, one);
        return rectified(x);
    case ACTIVATION_RELU_PASS:
        return rectified(x);
    case ACTIVATION_RELU6:
        *slope = zero_where((x <= 0) | (x >= 6), one);
        return smaller(splat(6), rectified(x));
    case ACTIVATION_LEAKY:
        *slope = choose(x <= 0, splat(0.01F), one);
        return x * *slope;
    case ACTIVATION_GELU: {
        const float twice_root = (float)(M_2_SQRTPI * M_SQRT2), cubic = 0.044715F;
        const Vector open = logistic(twice_root * (x + cubic * x * x * x));
        *slope = open + x * open * (1 - open) * twice_root * (1 + 3 * cubic * x * x);
        return x * open;
    }
    case ACTIVATION_TANH: {
        const Vector grown = exp_minus_one(2 * x), value = grown / (grown + 2);
        *slope = 1 - value * value;
        return value;
    }
    case ACTIVATION_SIGMOID: {
        const Vector value = logistic(x);
        *slope = value * (1 - value);
        return value;
    }
    case ACTIVATION_HARDTANH:
        *slope = zero_where(magnitude(x) >= 1, one);
        return clamped(x, 1);
    default:
        return x;
    }
}
