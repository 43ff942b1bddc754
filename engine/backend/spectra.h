/* Winograd's convolution (Lavin and Gray, 2016):  output = A^T [ (G kernel G^T) .* (B^T input B) ] A.
 * The points are 0, +-1/sqrt 2, +-sqrt 2 and infinity, which round better than the usual 0, +-1, +-2. Kernels
 * of 3 and of 5 share them, and so share B.
 *
 * Whoever includes this has defined `unrolled`, and what scalars.h does. */
#pragma once

#include "backend/formulas.h"

static const float NEAR = (float)M_SQRT1_2, FAR = (float)M_SQRT2;

/* The transforms turn an exact zero into rounding noise, which ReLU would take for activity and Adam would
 * magnify. Results this far below the largest of their tile or kernel are zeros again. */
static const float OUTPUT_NOISE = 0x1p-18F, GRADIENT_NOISE = 0x1p-20F;

/* Each one-dimensional transform reads and writes every `step`-th vector. */

INLINE void apply_b_transposed(Vector *v, int step) {
    const Vector d0 = v[0], d1 = v[step], d2 = v[2 * step], d3 = v[3 * step], d4 = v[4 * step];
    const Vector near_even = d4 - 2 * d2, near_odd = d3 - 2 * d1;
    const Vector far_even = d4 - 0.5F * d2, far_odd = d3 - 0.5F * d1;
    v[0] = d0 + d4 - 2.5F * d2;
    v[step] = near_even + NEAR * near_odd;
    v[2 * step] = near_even - NEAR * near_odd;
    v[3 * step] = far_even + FAR * far_odd;
    v[4 * step] = far_even - FAR * far_odd;
    v[5 * step] = v[5 * step] + d1 - 2.5F * d3;
}

/* G is A with these factors on the points. */
INLINE void weigh_points(Vector *v, int step) {
    unrolled (int point = 1; point <= 4; point++)
        v[point * step] *= point <= 2 ? -2.0F / 3 : 1.0F / 6;
}

/* A: the values at the points of a polynomial with `count` coefficients. */
INLINE void evaluate(Vector *v, int step, const int count) {
    Vector near[2] = {v[0], v[step]}, far[2] = {v[0], v[step]}; /* its even and odd parts */
    unrolled (int i = 2; i < count; i++) {
        const float power = (float)(1 << i / 2);
        near[i % 2] += v[i * step] * (1 / power);
        far[i % 2] += v[i * step] * power;
    }
    v[5 * step] = v[(count - 1) * step];
    v[step] = near[0] + NEAR * near[1];
    v[2 * step] = near[0] - NEAR * near[1];
    v[3 * step] = far[0] + FAR * far[1];
    v[4 * step] = far[0] - FAR * far[1];
}

INLINE void evaluate_transposed(Vector *v, int step, const int count) {
    const Vector near[2] = {v[step] + v[2 * step], NEAR * (v[step] - v[2 * step])};
    const Vector far[2] = {v[3 * step] + v[4 * step], FAR * (v[3 * step] - v[4 * step])};
    v[0] += near[0] + far[0];
    unrolled (int i = 1; i < count; i++) {
        const float power = (float)(1 << i / 2);
        const Vector from_near = near[i % 2] * (1 / power);
        v[i * step] = (i == count - 1 ? v[5 * step] + from_near : from_near) + far[i % 2] * power;
    }
}

typedef enum { INPUT, RESULT, FILTER } Role;

INLINE void line_to_spectrum(Vector *v, int step, const int side, const Role role) {
    role == INPUT ? apply_b_transposed(v, step) : evaluate(v, step, side);
    if (role == FILTER)
        weigh_points(v, step);
}

INLINE void line_from_spectrum(Vector *v, int step, const int side, const Role role) {
    if (role == FILTER)
        weigh_points(v, step);
    evaluate_transposed(v, step, side);
}

INLINE void remove_noise(Vector *v, const int side, float share) {
    Vector largest[WINDOW];
    unrolled (int y = 0; y < side; y++) {
        largest[y] = magnitude(v[y * WINDOW]);
        unrolled (int x = 1; x < side; x++)
            largest[y] = larger(largest[y], magnitude(v[y * WINDOW + x]));
        largest[0] = larger(largest[0], largest[y]);
    }
    unrolled (int i = 0; i < side * side; i++) {
        Vector *value = &v[i / side * WINDOW + i % side];
        *value = zero_where(magnitude(*value) < share * largest[0], *value);
    }
}
