#include "learn/descent.h"

#include <math.h>
#include <string.h>

/* The steps whose curvature is remembered. */
enum { MEMORY = 6 };

/* The energy has stopped once it falls by less than this share in so many trials. */
enum { PATIENCE = 10 };
static const double LEAST_FALL = 0.01;

/* Arrays are padded with zeros to whole blocks, which the compiler makes into vectors. */
enum { BLOCK = 16 };

typedef struct {
    float *move, *change; /* of the point, and of the gradient */
} Pair;

struct Descent {
    int size, padded;
    DescentGoal goal;
    int trials;
    double energy, energies[PATIENCE]; /* the lowest so far, now and at earlier trials */
    float *best, *downhill;
    float *free; /* 1 where a number can go downhill, and 0 elsewhere */
    float *direction;
    Pair pairs[MEMORY];
    double rate;  /* the inverse curvature along the latest step */
    float stride; /* the share of a whole step that the next trial takes */
};

Descent *descent_create(Owner *owner, int size) {
    Descent *self = owned(owner, 1, sizeof *self);
    *self = (Descent){size, (size + BLOCK - 1) / BLOCK * BLOCK};
    float *room = owned(owner, (size_t)(4 + 2 * MEMORY) * self->padded, sizeof(float));
    self->best = room;
    self->downhill = room += self->padded;
    self->free = room += self->padded;
    self->direction = room += self->padded;
    for (Pair *pair = self->pairs; pair < self->pairs + MEMORY; pair++) {
        pair->move = room += self->padded;
        pair->change = room += self->padded;
    }
    return self;
}

/* Both of these leave out the numbers that are not free. */
static double dot(const Descent *self, const float *a, const float *b) {
    float parts[BLOCK] = {0};
    for (int i = 0; i < self->padded; i += BLOCK)
        for (int k = 0; k < BLOCK; k++)
            parts[k] += a[i + k] * b[i + k] * self->free[i + k];
    double sum = 0;
    for (int k = 0; k < BLOCK; k++)
        sum += parts[k];
    return sum;
}

static void add(const Descent *self, double factor, const float *restrict from, float *restrict to) {
    const float scale = (float)factor, *restrict free = self->free;
    for (int i = 0; i < self->padded; i++)
        to[i] += scale * from[i] * free[i];
}

static float bounded(const DescentGoal *goal, int i, float value) {
    value = value > goal->low[i] ? value : goal->low[i];
    return value < goal->high[i] ? value : goal->high[i];
}

void descent_begin(Descent *self, DescentGoal goal, float *point) {
    self->goal = goal;
    self->trials = 0;
    self->energy = INFINITY;
    for (int i = 0; i < self->size; i++)
        point[i] = self->best[i] = bounded(&goal, i, point[i]);
}

const float *descent_best(const Descent *self) {
    return self->best;
}

static Pair *pair_of(Descent *self, int trial) {
    return &self->pairs[trial % MEMORY];
}

/* A trial that fails still shows the curvature. */
static void learn_curvature(Descent *self, const float *point, const float *downhill) {
    const Pair *pair = pair_of(self, self->trials);
    for (int i = 0; i < self->size; i++) {
        pair->move[i] = point[i] - self->best[i];
        pair->change[i] = self->downhill[i] - downhill[i];
    }
    const double rate = dot(self, pair->move, pair->change) / dot(self, pair->change, pair->change);
    if (rate > 0 && isfinite(rate))
        self->rate = rate;
}

static void accept(Descent *self, double energy, const float *point, const float *downhill) {
    const DescentGoal goal = self->goal;
    const int size = self->size;
    float *restrict free = self->free;
    self->energy = energy;
    memcpy(self->best, point, size * sizeof(float));
    memcpy(self->downhill, downhill, size * sizeof(float));
    for (int i = 0; i < size; i++)
        free[i] =
            ((point[i] > goal.low[i]) | (downhill[i] > 0)) & ((point[i] < goal.high[i]) | (downhill[i] < 0));
    for (int i = 0; goal.fixed && i < size; i++)
        free[i] *= (float)!goal.fixed[i];
}

/* The two loops of L-BFGS. A pair that shows no upward curvature on the free numbers is passed over. */
static void choose_direction(Descent *self) {
    const int newest = self->trials, oldest = newest >= MEMORY ? newest - MEMORY + 1 : 1;
    float *direction = memset(self->direction, 0, self->padded * sizeof(float));
    double curvature[MEMORY] = {0}, share[MEMORY] = {0};
    add(self, self->rate, self->downhill, direction);
    for (int t = newest; t >= oldest; t--) {
        const Pair *pair = pair_of(self, t);
        curvature[t - oldest] = dot(self, pair->move, pair->change);
        if (!(curvature[t - oldest] > 0))
            continue;
        share[t - oldest] = dot(self, pair->move, direction) / curvature[t - oldest];
        add(self, -share[t - oldest], pair->change, direction);
    }
    for (int t = oldest; t <= newest; t++) {
        const Pair *pair = pair_of(self, t);
        if (curvature[t - oldest] > 0)
            add(self,
                share[t - oldest] / self->rate - dot(self, pair->change, direction) / curvature[t - oldest],
                pair->move, direction);
    }
}

bool descent_step(Descent *self, double energy, const float *downhill, float *point) {
    const bool lower = energy < self->energy;
    if (self->trials > 0)
        learn_curvature(self, point, downhill);
    if (lower)
        accept(self, energy, point, downhill);
    const double steepness = dot(self, self->downhill, self->downhill);
    double *earlier = &self->energies[self->trials % PATIENCE];
    if (!isfinite(self->energy) || self->energy <= self->goal.floor || steepness == 0 ||
        (self->trials >= PATIENCE && self->energy > *earlier * (1 - LEAST_FALL)))
        return false;
    *earlier = self->energy;
    if (self->trials == 0)
        self->rate = 2 * energy / steepness;
    self->stride = self->trials == 0 ? 1 : lower ? fminf(2 * self->stride, 1) : 0.3F * self->stride;
    choose_direction(self);
    self->trials++;
    const DescentGoal goal = self->goal;
    const float stride = self->stride;
    for (int i = 0; i < self->size; i++)
        point[i] = bounded(&goal, i, self->best[i] + stride * self->direction[i]);
    return true;
}
