/* Infers the pixels that are not known, with any part of the network clamped. The image is the state, and the
 * layers above are recomputed from it, so the loop serves any rule's weights. Its energy has up to two terms:
 *
 *     1/2 |y_held - up(image)|^2             the image must explain a layer that is held
 *     1/2 |image - down(up(image))|^2        the network must give it back from the `mirror` layer
 */
#pragma once

#include "learn/passes.h"

typedef struct {
    int held, mirror;           /* layers, or 0. A mirror lies no higher than a held layer. */
    const Tensor *activity;     /* of the held layer */
    const uint8_t *known;       /* [sample, pixel]: 1 for a pixel that is clamped; or NULL */
    const float *black, *white; /* the bounds of each channel, as the network is fed them */
    int channels;
    double tolerance; /* the held layer's squared error that is low enough, as a share of its square */
    int limit;        /* of iterations */
} Settling;

typedef struct {
    int iterations;
    bool converged;
} Settled;

typedef struct Settler Settler;

/* Lives as long as the lane's learner. */
Settler *settler_create(Lane *lane);

/* From `start` to the settled image, which the settler holds until its next use. Leaves lane->y as it is. */
Tensor *settle(Settler *settler, const Settling *settling, const Tensor *start, Settled *by_sample);
