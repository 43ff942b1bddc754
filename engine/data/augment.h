/* Changes to one image, [channels, height, width]. */
#pragma once

#include "base/random.h"
#include "base/warp.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double translate; /* a fraction of the side */
    double rotate;    /* degrees */
    bool flip;        /* mirror left and right, half of the time */
    int crop_shift;   /* pixels; every shift up to this is equally likely */
    int trim;         /* the stored image is wider by this on each side, which a shift brings into view */
} Augmentation;

/* A shift by whole pixels, then a turn to the nearest neighbour; both fill with black. */
Warp augment_draw(const Augmentation *how, Random *random, Shape shape);

typedef struct {
    double noise;     /* the deviation of Gaussian noise, on intensities from 0 to 1 */
    double occlusion; /* the side of a black square at a random place, as a fraction of the image's */
} Corruption;

void corrupt_image(const Corruption *how, Random *random, Shape shape, const uint8_t *image, uint8_t *out);
