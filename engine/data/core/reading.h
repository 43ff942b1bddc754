/* What all readers share while one data set is read: the user's choices, and what has been learnt. */
#pragma once

#include "base/settings.h"
#include "data/core/images.h"
#include "data/core/limits.h"

#define KNOWN_SETS "mnist, fashion, cifar10, cifar100, tiny_imagenet, shapes1, shapes2, shapes_c"

typedef enum { LAYOUT_AUTO, LAYOUT_CHANNELS_FIRST, LAYOUT_CHANNELS_LAST } Layout;
typedef enum { TRANSPOSE_AUTO, TRANSPOSE_YES, TRANSPOSE_NO } Transpose;

typedef struct {
    const char *select, *label; /* empty if not given */
    Shape wanted;               /* a size of 0 leaves it as the files have it */
    int row_height, row_width;  /* how flat rows fold; 0 for squares */
    Layout layout;
    Transpose transpose;
    bool unlabelled; /* data_label=none, for which `label` is empty */
    bool invert, black_background, has_range;
    double black, white;

    size_t memory, room;           /* the bytes that images may take: in all, and from now on */
    bool saw_fractions, saw_bytes; /* files with intensities up to 1, and up to 255 */
    bool saw_16_bits, saw_labels;
    bool for_training;    /* the split now being read is one to train on */
    json_t *class_ids;    /* for labels that are names: each name's provisional label */
    json_t *spellings[2]; /* each name as it was first met, by its plain and by its loosely plain form */
    json_t *column_names; /* the training table's, as a Dataset has them */
    char *notice;
} Reading;

/* `data`, and the keys that say how to read it. All have ROLE_CONTENT. */
extern const Setting data_settings[];

/* Notices go to the data set. */
bool reading_start(Reading *reading, const json_t *settings, Dataset *dataset, Error *error);
void reading_end(Reading *reading);

/* Call before allocating `bytes` for images or labels. */
bool reading_reserve(Reading *reading, double bytes, Error *error);

/* Adds a sentence to the notice, unless it is there already. */
__attribute__((format(printf, 2, 3))) void notice_add(char *notice, const char *format, ...);

/* A name in some older encoding keeps its ASCII letters, so that it can be stored as JSON. */
json_t *storable_name(const char *name);

bool label_from_number(double value, int *label, Error *error);

/* A provisional label, which is negative until labels_settle. */
int label_from_name(Reading *reading, const char *name);

/* The same for a table's cell, where 'Cat' or 'cat.' beside 'cat' is a slip. */
bool label_from_typed_name(Reading *reading, const char *name, int *label, Error *error);

/* Numbers the names in byte order, unless all are numbers themselves. Sets `classes` and `class_names`. */
bool labels_settle(Reading *reading, Dataset *dataset, Error *error);
