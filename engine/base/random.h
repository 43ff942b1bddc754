/* Random streams, keyed so that no draw depends on the order of work or on what else was drawn. */
#pragma once

#include <stdint.h>

/* The values are part of the arithmetic: add at the end. */
typedef enum {
    RANDOM_WEIGHTS,
    RANDOM_SHUFFLE,
    RANDOM_AUGMENT,
    RANDOM_SPLIT,
    RANDOM_CORRUPT,
    RANDOM_SHAPES,
    RANDOM_SEARCH,
    RANDOM_TEST,
    RANDOM_DROPOUT,
    RANDOM_FEW_SHOT,
    RANDOM_LABEL_NOISE,
    RANDOM_MISSING,
} RandomPurpose;

typedef struct {
    uint64_t state;
} Random;

Random random_stream(uint64_t seed, RandomPurpose purpose, uint64_t epoch, uint64_t item);

uint64_t random_bits(Random *random);
double random_uniform(Random *random, double low, double high);
double random_normal(Random *random);
int random_below(Random *random, int bound);

/* Fills `order` with a permutation of 0 .. count - 1. */
void random_order(Random *random, int *order, int count);
