/* A function that can fail takes an Error last, fills it, and returns false or NULL. */
#pragma once

#include <stdbool.h>

/* The values are the program's exit statuses. */
typedef enum { ERROR_NONE = 0, ERROR_FAILURE = 1, ERROR_INPUT = 2 } ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[2048];
} Error;

__attribute__((format(printf, 3, 4))) void error_set(Error *error, ErrorKind kind, const char *format, ...);

/* Puts "place: " before the message. */
__attribute__((format(printf, 2, 3))) void error_place(Error *error, const char *format, ...);

/* Both are false, so that `return bad_input(...)` reads as one thought. */
#define bad_input(error, ...) (error_set(error, ERROR_INPUT, __VA_ARGS__), error_false())
#define failure(error, ...) (error_set(error, ERROR_FAILURE, __VA_ARGS__), error_false())

static inline bool error_false(void) {
    return false;
}

/* Is `succeeded`; on failure, also puts the place before the message. */
#define placed(succeeded, error, ...) ((succeeded) || (error_place(error, __VA_ARGS__), error_false()))
