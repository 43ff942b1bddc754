/* The optimizers' arithmetic, as backend.h defines it. */
#pragma once

#include "backend/cpu/kernels/vector.h"

INLINE Vector regularised(const Update *u, const bool plain, Vector gradient, Vector weight) {
    if (plain)
        return gradient;
    return clamped(gradient, u->clip) + u->l2 * weight;
}

/* Updates Adam's moments. Returns the mean, and leaves what to divide it by in `divisor`. */
INLINE Vector adam(const Update *u, Vector gradient, float *means, float *squares, Vector *divisor) {
    const Vector mean = load(means) + (1 - u->beta1) * (gradient - load(means));
    const Vector square = load(squares) + (1 - u->beta2) * (gradient * gradient - load(squares));
    store(means, mean);
    store(squares, square);
    *divisor = u->root_scale * square_root(square) + u->epsilon;
    return mean;
}

/* Division is the slowest step, so the two routes share one. */
INLINE void update_split(const Update u, const Block b, const bool plain) {
    for (size_t i = 0; i < b.count; i += WIDTH) {
        const Vector weight = load(b.parts[0] + i);
        Vector means[DIRECTIONS], divisors[DIRECTIONS];
        unrolled (int route = 0; route < DIRECTIONS; route++) {
            const Vector gradient =
                regularised(&u, plain, u.scale[route] * load(b.gradients[route] + i), weight);
            means[route] = u.rate[route] * adam(&u, gradient, b.parts[1 + 2 * route] + i,
                                                b.parts[2 + 2 * route] + i, &divisors[route]);
        }
        const Vector step = (means[0] * divisors[1] + means[1] * divisors[0]) / (divisors[0] * divisors[1]);
        store(b.parts[0] + i, u.keep * weight - step);
    }
}

INLINE void update_joined(const Update u, const Block b, float rate, const bool plain) {
    for (size_t i = 0; i < b.count; i += WIDTH) {
        const Vector weight = load(b.parts[0] + i);
        Vector step = splat(0), divisor;
        unrolled (int route = 0; route < DIRECTIONS; route++)
            if (b.gradients[route])
                step += u.scale[route] * load(b.gradients[route] + i);
        step = regularised(&u, plain, step, weight);
        if (u.kind != UPDATE_SGD) {
            step = adam(&u, step, b.parts[1] + i, b.parts[2] + i, &divisor);
            step /= divisor;
        } else if (b.parts[1]) {
            step += u.beta1 * load(b.parts[1] + i);
            store(b.parts[1] + i, step);
        }
        store(b.parts[0] + i, u.keep * weight - rate * step);
    }
}

static void update(const Update *u, Block block) {
    const bool plain = u->l2 == 0 && isinf(u->clip), split = u->kind == UPDATE_ADAM_SPLIT;
    const float rate = u->rate[split && !block.gradients[ROUTE_UP] ? ROUTE_DOWN : ROUTE_UP];
    if (split && block.gradients[ROUTE_UP] && block.gradients[ROUTE_DOWN])
        plain ? update_split(*u, block, true) : update_split(*u, block, false);
    else
        plain ? update_joined(*u, block, rate, true) : update_joined(*u, block, rate, false);
}
