/* The vector forms of the functions in scalars.h, and the activations that are made from them. */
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

INLINE Vector hyperbolic_tangent(Vector x) {
    const Vector grown = exp_minus_one(2 * x);
    return grown / (grown + 2);
}

INLINE Vector normal_density(Vector x) {
    return (float)(M_2_SQRTPI * M_SQRT1_2 / 2) * (1 + exp_minus_one(-0.5F * x * x));
}

/* Abramowitz and Stegun's formula 26.2.17, which is within 7.5e-8. */
INLINE Vector normal_cdf(Vector x) {
    const Vector t = 1 / (1 + 0.2316419F * magnitude(x));
    const Vector series =
        t *
        (0.319381530F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    const Vector tail = normal_density(x) * series;
    return choose(x > 0, 1 - tail, tail);
}

#include "backend/respond.h"
