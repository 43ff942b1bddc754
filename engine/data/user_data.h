/* A file or folder of the user's, in any form. */
#pragma once

#include "data/reading.h"

/* Fills the shape, images and sources. With one split only, its images are `train`. Labels are provisional,
 * or NULL. On failure the caller still frees the data set. */
bool user_data_read(Reading *reading, const char *path, Dataset *dataset, Error *error);
