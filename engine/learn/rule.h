/* A learning rule. Its help, input checks and generic tests all follow from this descriptor. */
#pragma once

#include "learn/lane.h"

struct Rule {
    const char *name, *summary;

    /* Keys of its own. A key that every rule has may be repeated, for another default or other choices. */
    const Setting *settings[4]; /* up to three tables */

    /* Optional: changes the default plan, which is a classifier that only looks up, and refuses settings that
     * the rule cannot serve. The shapes are not known yet. */
    bool (*plan)(Learner *learner, Error *error);

    /* Optional: creates lane->state. */
    void (*create)(Lane *lane);

    /* Adds the gradients for lane->image and lane->label, as sums over the slice. */
    void (*step)(Lane *lane);

    /* Optional, in place of forward(): sets lane->y from the image alone, and calls guess(). */
    void (*readout)(Lane *lane);

    /* Optional: an image from layer L alone, whose activity is in lane->label. */
    Tensor *(*generate)(Lane *lane);
};

/* Ends with NULL. */
extern const Rule *const rules[];
