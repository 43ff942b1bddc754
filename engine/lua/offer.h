/* A study offers the cores that have fallen idle to the workers that are still training. */
#pragma once

#include <sys/types.h>

void offer_threads(pid_t worker, int threads);

/* In the worker: the latest offer since it began to listen, or 0. */
void offer_listen(void);
int offered_threads(void);
