#include "base/random.h"

#include <math.h>

uint64_t random_bits(Random *random) {
    return random_bits_after(random, 0);
}

Random random_stream(uint64_t seed, RandomPurpose purpose, uint64_t epoch, uint64_t item) {
    Random random = {seed};
    random.state = random_bits(&random) ^ purpose;
    random.state = random_bits(&random) ^ epoch;
    random.state = random_bits(&random) ^ item;
    random.state = random_bits(&random);
    return random;
}

double random_uniform(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_normal(Random *random) {
    const double radius = sqrt(-2 * log(1 - random_uniform(random, 0, 1)));
    return radius * cos(random_uniform(random, 0, 2 * M_PI));
}

int random_below(Random *random, int bound) {
    return (int)(random_bits(random) % (uint64_t)bound);
}

void random_order(Random *random, int *order, int count) {
    for (int i = 0; i < count; i++) {
        const int other = random_below(random, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
