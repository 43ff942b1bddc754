/* Labelled images in memory. */
#pragma once

#include "base/digest.h"
#include "base/settings.h"
#include "base/shape.h"

#include <stdint.h>

typedef struct {
    int count;
    uint8_t *pixels; /* [count, channels, height, width] */
    int *labels;     /* [count] */
} Images;

typedef struct {
    Shape shape;
    int classes; /* the largest label plus one */
    Images train, test;
    Digest hash;      /* of the decoded content: the same images in any form have the same hash */
    char notice[512]; /* what the user should be told, such as that the test split is ours; or empty */
} Dataset;

/* `data`, and the keys that say how to read it. All have ROLE_CONTENT. */
extern const Setting data_settings[];

/* Whether `data` is a known set's name, as opposed to a path. */
bool dataset_is_known(const char *name);

/* The shape, classes, counts and hash, without pixels or labels. For a known set this needs no files, so
 * that stored results can be found where the data is absent. */
bool dataset_describe(const json_t *settings, Dataset *dataset, Error *error);

/* Fetches a known set if need be. */
bool dataset_load(const json_t *settings, Dataset *dataset, Error *error);
void dataset_free(Dataset *dataset);
