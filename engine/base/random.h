/* Random streams, keyed so that no draw depends on the order of work or on what else was drawn. */
#pragma once

#include "base/everywhere.h"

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

/* SplitMix64 (Steele, Lea and Flood, 2014), after passing over `skipped` draws. */
EVERYWHERE uint64_t random_bits_after(Random *random, uint64_t skipped) {
    uint64_t bits = random->state += (skipped + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

uint64_t random_bits(Random *random);
double random_uniform(Random *random, double low, double high);
double random_normal(Random *random);
int random_below(Random *random, int bound);

/* Fills `order` with a permutation of 0 .. count - 1. */
void random_order(Random *random, int *order, int count);
