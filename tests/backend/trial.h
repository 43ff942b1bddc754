/* A scenario draws seeded random shapes and values, works on them, and records what it reads. So one seed on
 * two back ends must give the same records. */
#pragma once

#include "support/backends.h"
#include "support/numbers.h"

enum { MOST_RECORDS = 64 };

typedef struct {
    Random random;
    int growth; /* 1 for shapes that `ref` does quickly, more for ones that threads divide */
    Backend *backend;
    Slice slice;
    int count;
    float *records[MOST_RECORDS];
    size_t sizes[MOST_RECORDS];
} Trial;

typedef struct {
    const char *name;
    void (*run)(Trial *);
    int most_samples, seeds;
} Scenario;

/* Ends with an empty one. */
extern const Scenario scenarios[];

/* False if this processor cannot run that back end. */
bool run_trial(Trial *trial, const char *backend, const Scenario *scenario, int seed, int growth);
void forget(Trial *trial);

float *record(Trial *trial, size_t size);
void record_tensor(Trial *trial, const Tensor *tensor, Shape shape);

Shape random_maps(Trial *trial, int most_channels);
WeightsSpec random_spec(Trial *trial, WeightsKind kind);
Tensor *random_tensor(Trial *trial, Shape shape, double zero_share);
Weights *random_weights(Trial *trial, const WeightsSpec *spec);

typedef struct {
    Window window;
    Shape large, small;
} Pooling;

Pooling random_pooling(Trial *trial);

/* Full of NaN, even in its padding, so that an operation that skips an entry is caught. */
Tensor *poisoned_tensor(Trial *trial, Shape shape);
