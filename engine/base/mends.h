/* The mends that change a run's result from what an earlier version computed. Each one enters the run's id,
 * so that no store serves the old result, while every other run keeps its id. */
#pragma once

#include <assert.h>

enum { MOST_MENDS = 16 };

typedef struct {
    const char *names[MOST_MENDS];
    int count;
} Mends;

/* Call this while planning, for just the runs that the mend changes. A name must never change. */
static inline void mends_note(Mends *mends, const char *name) {
    assert(mends->count < MOST_MENDS);
    mends->names[mends->count++] = name;
}
