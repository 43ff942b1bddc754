/* A CSV file with one image in each row. */
#pragma once

#include "data/reading.h"
#include "data/source.h"

/* On failure the caller still frees `part`. */
bool table_read(Reading *reading, Source *source, Part *part, Error *error);
