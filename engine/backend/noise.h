/* Random numbers that depend only on a key and a place, so that any thread of any back end draws the same
 * ones. They use 32 bits and no library call, so that a loop of them becomes vectors. */
#pragma once

#include "base/everywhere.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Wellons' lowbias32. */
EVERYWHERE uint32_t scrambled(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

/* A multiple of 2^-24 in [0, 1). */
EVERYWHERE float uniform_value(uint64_t key, uint32_t place) {
    const uint32_t bits = scrambled(scrambled(place + (uint32_t)key) ^ (uint32_t)(key >> 32));
    return (float)(int32_t)(bits >> 8) * 0x1p-24F;
}

/* For a positive, normal x = 2^n m, with m within a factor of sqrt 2 of 1. */
EVERYWHERE float plain_log(float x) {
    const int32_t root_half = 0x3f3504f3, fraction_bits = 23;
    int32_t bits;
    float m;
    memcpy(&bits, &x, sizeof bits);
    const int32_t n = (bits - root_half) >> fraction_bits;
    bits -= n * (1 << fraction_bits);
    memcpy(&m, &bits, sizeof m);
    const float s = (m - 1) / (m + 1), square = s * s;
    return (float)n * (float)M_LN2 +
           s * (2 + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7))));
}

/* The normal quantile of a uniform value, by Giles' approximation of the inverse of erf (2010). The tails end
 * at 5.4 deviations. */
EVERYWHERE float normal_value(uint64_t key, uint32_t place) {
    const float centre[] = {2.81022636e-08F,  3.43273939e-07F, -3.5233877e-06F,
                            -4.39150654e-06F, 0.00021858087F,  -0.00125372503F,
                            -0.00417768164F,  0.246640727F,    1.50140941F};
    const float tail[] = {-0.000200214257F, 0.000100950558F, 0.00134934322F, -0.00367342844F, 0.00573950773F,
                          -0.0076224613F,   0.00943887047F,  1.00167406F,    2.83297682F};
    const float x = 2 * uniform_value(key, place) - (1 - 0x1p-24F), w = -plain_log((1 - x) * (1 + x));
    const float near = w - 2.5F, far = sqrtf(fabsf(w)) - 3;
    float in_centre = 0, in_tail = 0;
#ifndef __CUDACC__
#pragma GCC unroll 9
#endif
    for (int i = 0; i < 9; i++) {
        in_centre = in_centre * near + centre[i];
        in_tail = in_tail * far + tail[i];
    }
    return (float)M_SQRT2 * x * (w < 5 ? in_centre : in_tail);
}
