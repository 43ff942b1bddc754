/* What every CMocka test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* A path inside a folder that is removed when the test program ends. The text lives as long. */
const char *scratch_path(const char *name);

void assert_close(double got, double want, double tolerance);

/* The error blames the input, and its message holds `words`. */
void assert_bad_input(const Error *error, const char *words);
