/* Yardsticks for `dbpc bench`, in multiply-adds a second. */
#pragma once

#include "base/settings.h"

typedef struct {
    const char *kernels;
    int threads;
    double peak;            /* all threads, on numbers that stay in registers */
    double own_dense, blas; /* one thread, on the FCN's first layer at batch 32 */
} Yardsticks;

/* `settings` are resolved ones. */
bool yardsticks_measure(const json_t *settings, Yardsticks *yardsticks, Error *error);
