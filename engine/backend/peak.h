/* The most that this machine can do, as a measure for `dbpc bench`. */
#pragma once

#include "base/settings.h"

typedef struct {
    const char *kernels;
    int threads;
    double multiply_adds; /* in a second, on all threads, of numbers that stay in registers; 0 for a GPU */
    char device[64];
} Peak;

/* `settings` are resolved ones. */
bool peak_measure(const json_t *settings, Peak *peak, Error *error);
