#pragma once

#include "data/core/reading.h"

/* Reads a user's file or folder. With one split only, its images are `train`. Labels are provisional, or
 * NULL. On failure the caller still frees the data set. */
bool load_path(Reading *reading, const char *path, Dataset *dataset, Error *error);
