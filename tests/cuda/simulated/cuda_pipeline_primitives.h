/* A copy to shared memory lands as late as it may. Until then its target is full of NaN. */
#pragma once

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */

#include "cuda_runtime.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <vector>

struct Pipeline {
    struct Copy {
        void *to;
        const void *from;
        size_t bytes;
        long long batch;
    };
    std::vector<Copy> copies;
    long long committed;
};

inline Pipeline pipelines[MOST_THREADS];

static inline void __pipeline_memcpy_async(void *to, const void *from, size_t bytes) {
    assert((uintptr_t)to % bytes == 0 && (uintptr_t)from % bytes == 0);
    Pipeline &mine = pipelines[threadIdx.x];
    mine.copies.push_back({memset(to, 0xff, bytes), from, bytes, mine.committed});
}

static inline void __pipeline_commit() {
    pipelines[threadIdx.x].committed++;
}

/* Lands all but the latest `prior` batches. */
static inline void __pipeline_wait_prior(int prior) {
    Pipeline &mine = pipelines[threadIdx.x];
    auto copy = mine.copies.begin();
    for (; copy != mine.copies.end() && copy->batch < mine.committed - prior; copy++)
        memcpy(copy->to, copy->from, copy->bytes);
    mine.copies.erase(mine.copies.begin(), copy);
}

/* NOLINTEND(bugprone-reserved-identifier) */
