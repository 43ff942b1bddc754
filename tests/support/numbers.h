/* Seeded arrays, and comparisons between them. */
#pragma once

#include "base/random.h"
#include "support/support.h"

#include <math.h>

static inline int random_between(Random *random, int low, int high) {
    return low + random_below(random, high - low + 1);
}

/* A share of them are exact zeros, as after ReLU. */
static inline void fill_random(Random *random, float *values, size_t count, double zero_share) {
    for (size_t i = 0; i < count; i++)
        values[i] = random_uniform(random, 0, 1) < zero_share ? 0 : (float)random_normal(random);
}

static inline double dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* Every entry is within `tolerance` times the largest wanted one. */
static inline void assert_arrays_close(const char *what, const float *got, const float *want, size_t count,
                                       double tolerance) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabsf(want[i]));
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(got[i] - want[i]) <= tolerance * largest))
            fail_msg("%s: entry %zu is %.9g, not %.9g (the largest is %g)", what, i, got[i], want[i],
                     largest);
}
