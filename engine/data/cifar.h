/* CIFAR's binary batches: records of a label (CIFAR-100: a coarse and a fine one) and three 32x32 planes. */
#pragma once

#include "data/reading.h"
#include "data/source.h"

/* On failure the caller still frees `part`. */
bool cifar_read(Reading *reading, Source *source, const char *name, Part *part, Error *error);
