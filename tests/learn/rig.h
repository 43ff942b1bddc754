/* A rule on one small batch of seeded images. */
#pragma once

#include "learn/rule.h"
#include "support/numbers.h"
#include "support/words.h"

enum { SAMPLES = 3, MOST_PIXELS = 64, MOST_CLASSES = 4 };

typedef struct {
    json_t *settings;
    Learner learner;
    Lane *lane;
    float images[SAMPLES * MOST_PIXELS], labels[SAMPLES * MOST_CLASSES];
} Rig;

/* Takes over `given`. Biases and rates start at random, so that no test passes by their being 0 or 1. */
Rig *rig_create(json_t *given, Shape image);
void rig_destroy(Rig *rig);

void rig_step(Rig *rig);

/* Both are to be freed. A route that the parameter does not learn by has a gradient of zeros. */
float *rig_values(const Rig *rig, const Parameter *parameter);
float *rig_gradient(const Rig *rig, const Parameter *parameter, Route route);
