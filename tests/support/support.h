/* What every CMocka test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* CMocka 2 deprecates this in favour of names that CMocka 1 lacks. */
#undef assert_in_range
#define assert_in_range(value, low, high) assert_between(value, low, high, __FILE__, __LINE__)
static inline void assert_between(long long value, long long low, long long high, const char *file,
                                  int line) {
    if (value < low || value > high)
        fail_msg("%s:%d: %lld is not from %lld to %lld", file, line, value, low, high);
}

/* A path inside a folder that is removed when the test program ends. The text lives as long. */
const char *scratch_path(const char *name);

void assert_close(double got, double want, double tolerance);

/* The error blames the input, and its message holds `words`. */
void assert_bad_input(const Error *error, const char *words);
