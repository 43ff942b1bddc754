/* Images in memory, at a byte for each value. */
#pragma once

#include "base/digest.h"
#include "base/memory.h"
#include "base/shape.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Frees a pointer when it goes out of scope, as json_auto_t does. */
#define auto_free __attribute__((cleanup(free_pointer)))
static inline void free_pointer(void *pointer) {
    free(*(void **)pointer);
}

enum { DATASET_NOTICE_SIZE = 1024 };

typedef struct {
    int count;
    uint8_t *pixels; /* [count, channels, height, width] */
    int *labels;     /* [count], or NULL */
    json_t *paths;   /* from dataset_read, for pictures: each image's file; otherwise NULL */
    Shape shape;     /* while they are being read; then see the data set's */
} Images;

typedef struct {
    Shape shape;
    int classes; /* the largest label plus one */
    Images train, test;
    Digest hash; /* of the decoded content: the same images in any form have the same hash */
    char notice[DATASET_NOTICE_SIZE]; /* what the user should be told, such as that the test split is ours */
    json_t *class_names;              /* an array by label, where the files name their classes; or NULL */
    json_t *column_names;             /* a table's: an array by pixel, a pattern such as "pixel#", or NULL */
    json_t *files, *left_out;         /* arrays of the files read, pictures aside, and not read; or NULL */
    bool unlabelled;                  /* data_label=none: there is one class, and every label is 0 */
    int trim;                         /* the pixels that were cut from each side of the images */
    uint8_t *untrimmed;               /* the training images before that, for augmentation; or NULL */
} Dataset;

Digest dataset_hash(const Dataset *dataset);

/* How many images have each label, to be freed. */
int *images_by_class(const Images *images, int classes);

/* Whether an image of either split has this label. A description with no labels has every class. */
bool *dataset_classes_present(const Dataset *dataset); /* by label; to be freed */

/* `order` is a draw of all the images, whose first `wanted` are to be held out. Moves back each image that is
 * the last of its class, so that every class is still trained on. Returns how many it moved; or -1, with the
 * order unchanged, if the other images are too few. */
int images_spare_classes(const Images *images, int classes, int *order, int wanted);

/* Leaves the count. */
void images_free(Images *images);

/* How far apart neighbours lie along each axis. */
typedef struct {
    ptrdiff_t channel, row, column;
} Steps;

/* Copies an image from any order in memory into ours. `first` is its top left value. */
void image_gather(Shape shape, const uint8_t *first, Steps steps, uint8_t *out);
void images_reorder(Images *images, Steps steps); /* the same for each, in place */

static inline bool shape_equal(Shape one, Shape other) {
    return one.channels == other.channels && one.height == other.height && one.width == other.width;
}
