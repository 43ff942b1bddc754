/* Lowers a function of many numbers, each kept between two bounds: L-BFGS, projected onto the bounds. The
 * caller evaluates each trial point, so that many descents can share one pass through a network. No rate is
 * set: the first step is the one that would bring the energy to zero, and later ones follow its curvature. */
#pragma once

#include "base/owner.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const float *low, *high; /* for each number */
    const uint8_t *fixed;    /* 1 for each number that may not move; or NULL */
    double floor;            /* an energy that is low enough */
} DescentGoal;

typedef struct Descent Descent;

Descent *descent_create(Owner *owner, int size);

/* Brings `point` within the bounds. It is the first trial. */
void descent_begin(Descent *descent, DescentGoal goal, float *point);

/* Takes the energy at `point` and minus its gradient, and puts the next trial there. False once the energy
 * has reached its floor or stopped falling. */
bool descent_step(Descent *descent, double energy, const float *downhill, float *point);

/* The lowest point so far. */
const float *descent_best(const Descent *descent);
