/* The functions that shared formulas may use, on one number at a time. The CPU's kernels have the same ones
 * for vectors. Whoever includes this has defined INLINE, and Vector as float or double. */
#pragma once

#include <math.h>
#include <stdbool.h>

INLINE Vector splat(float value) {
    return value;
}

INLINE Vector choose(bool condition, Vector yes, Vector no) {
    return condition ? yes : no;
}

INLINE Vector zero_where(bool condition, Vector value) {
    return condition ? 0 : value;
}

INLINE Vector magnitude(Vector value) {
    return fabs(value);
}

/* These two give `b` if either is a NaN. */
INLINE Vector larger(Vector a, Vector b) {
    return a > b ? a : b;
}

INLINE Vector smaller(Vector a, Vector b) {
    return a < b ? a : b;
}

/* A NaN stays a NaN, so that divergence shows. */
INLINE Vector rectified(Vector value) {
    return zero_where(value <= 0, value);
}

INLINE Vector clamped(Vector value, float limit) {
    return smaller(limit, larger(-limit, value));
}

INLINE Vector exp_minus_one(Vector x) {
    return expm1(x);
}

INLINE Vector logistic(Vector x) {
    return 1 / (1 + exp(-x));
}

INLINE Vector hyperbolic_tangent(Vector x) {
    return tanh(x);
}

INLINE Vector normal_density(Vector x) {
    return (Vector)(M_2_SQRTPI * M_SQRT1_2 / 2) * exp(-x * x / 2);
}

INLINE Vector normal_cdf(Vector x) {
    return erfc(-x * (Vector)M_SQRT1_2) / 2;
}
