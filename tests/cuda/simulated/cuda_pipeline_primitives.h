/* Here a copy to shared memory ends at once. */
#pragma once

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's */

#include <assert.h>
#include <stdint.h>
#include <string.h>

static inline void __pipeline_memcpy_async(void *to, const void *from, size_t bytes) {
    assert((uintptr_t)to % bytes == 0 && (uintptr_t)from % bytes == 0);
    memcpy(to, from, bytes);
}

static inline void __pipeline_commit() {
}

static inline void __pipeline_wait_prior(int) {
}

/* NOLINTEND(bugprone-reserved-identifier) */
