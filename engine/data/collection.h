/* All that was found at a user's path, sorted by what the names say it is for. */
#pragma once

#include "data/names.h"
#include "data/reading.h"

typedef struct {
    Part parts[USE_COUNT];
    json_t *files[USE_COUNT];    /* arrays of the paths that were read */
    json_t *pictures[USE_COUNT]; /* for pictures instead, an array of each image's path */
} Collection;

/* Beside a training split, files that name no split are strays; beside a test split, validation is spare. */
static inline bool use_is_left_out(Use use, bool has_train, bool has_test) {
    return (use == USE_UNSTATED && has_train) || (use == USE_VALIDATION && has_test);
}

/* `names` are paths from `folder`. On failure the caller still frees the collection. */

/* IDX, NumPy, CSV and CIFAR files. One that is `alone` was named by the user, so its name need not fit. */
bool collect_files(Reading *reading, const char *folder, const json_t *names, bool alone,
                   Collection *collection, Error *error);

/* [SPLIT/]CLASS/NAME.png, or pictures with no labels. */
bool collect_pictures(Reading *reading, const char *folder, const json_t *names, Collection *collection,
                      Error *error);
