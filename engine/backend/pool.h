/* The one thread pool. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef struct Pool Pool;

Pool *pool_create(Arena *arena, int threads, Error *error);
void pool_destroy(Pool *pool);

/* The threads that a job would have if it started now. */
int pool_width(const Pool *pool);

/* Returns when every task is done. The caller is worker 0. Tasks that start tasks run them on their own
 * thread, except that a lone task still has the whole pool to itself. */
void pool_run(Pool *pool, int tasks, void (*function)(void *context, int task, int worker), void *context);
