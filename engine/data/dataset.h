/* Labelled images in memory. docs/data.md has the forms that are read. */
#pragma once

#include "base/digest.h"
#include "base/settings.h"
#include "base/shape.h"

#include <stdint.h>

enum { DATASET_NOTICE_SIZE = 1024 };

typedef struct {
    int count;
    uint8_t *pixels; /* [count, channels, height, width] */
    int *labels;     /* [count] */
    json_t *paths;   /* from dataset_read, for pictures: each image's file; otherwise NULL */
} Images;

typedef struct {
    Shape shape;
    int classes; /* the largest label plus one */
    Images train, test;
    Digest hash; /* of the decoded content: the same images in any form have the same hash */
    char notice[DATASET_NOTICE_SIZE]; /* what the user should be told, such as that the test split is ours */
    json_t *class_names;              /* an array by label, where the files name their classes; or NULL */
    json_t *files;                    /* an array of the files read, pictures aside; or NULL */
} Dataset;

/* `data`, and the keys that say how to read it. All have ROLE_CONTENT. */
extern const Setting data_settings[];

/* Whether `data` is a known set's name, as opposed to a path. */
bool dataset_is_known(const char *name);

/* The shape, classes, counts, hash and notice, with nothing to free. For a known set this needs no files, so
 * that stored results can be found where the data is absent. */
bool dataset_describe(const json_t *settings, Dataset *dataset, Error *error);

/* Ready to train on: both splits have images and labels. Fetches a known set if need be. */
bool dataset_load(const json_t *settings, Dataset *dataset, Error *error);

/* The data as the files have it, with no hash: `test` may be empty, and either split may lack labels. Images
 * are converted to `wanted` unless it is NULL. */
bool dataset_read(const json_t *settings, const Shape *wanted, Dataset *dataset, Error *error);

/* Makes what dataset_read gave into what dataset_load gives. On failure the data set is as it was. */
bool dataset_complete(const json_t *settings, Dataset *dataset, Error *error);

Digest dataset_hash(const Dataset *dataset);

/* Leaves the description. */
void dataset_free(Dataset *dataset);

static inline bool shape_equal(Shape one, Shape other) {
    return one.channels == other.channels && one.height == other.height && one.width == other.width;
}
