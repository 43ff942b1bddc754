/* MNIST and Fashion-MNIST. */
#pragma once

#include "data/fetch.h"
#include "data/reading.h"

const PublishedSet *published_find(const char *name); /* or NULL */

/* Needs no files. */
void published_describe(const PublishedSet *set, Dataset *dataset);

/* Refuses files that are not the set's, bit for bit. On failure the caller still frees the data set. */
bool published_read(Reading *reading, const PublishedSet *set, Dataset *dataset, Error *error);
