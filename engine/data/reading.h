/* What all readers share while one data set is read: the user's choices, and what has been learnt. */
#pragma once

#include "data/dataset.h"

typedef enum { LAYOUT_AUTO, LAYOUT_CHANNELS_FIRST, LAYOUT_CHANNELS_LAST } Layout;
typedef enum { TRANSPOSE_AUTO, TRANSPOSE_YES, TRANSPOSE_NO } Transpose;

typedef struct {
    const char *select, *label; /* empty if not given */
    Shape wanted;               /* a size of 0 leaves it as the files have it */
    Layout layout;
    Transpose transpose;
    bool invert;
    bool has_range;
    double black, white;

    size_t room;                   /* the bytes that images may still take */
    bool saw_fractions, saw_bytes; /* files with intensities up to 1, and up to 255 */
    json_t *class_ids;             /* for labels that are names: each name's provisional label */
    char notice[DATASET_NOTICE_SIZE];
} Reading;

bool reading_start(Reading *reading, const json_t *settings, Error *error);
void reading_end(Reading *reading);

/* Adds a sentence to the notice, unless it is there already. */
__attribute__((format(printf, 2, 3))) void notice_add(char notice[DATASET_NOTICE_SIZE], const char *format,
                                                      ...);

/* Call before allocating `bytes` for images or labels. */
bool reading_reserve(Reading *reading, double bytes, Error *error);

/* Images of one shape. Their labels may be NULL. Start from {0}. */
typedef struct {
    Shape shape;
    Images images;
} Part;

/* Moves the images of `more` to the end of `part`. Either way `more` is left empty. */
bool part_append(Part *part, Part *more, Error *error);
void part_free(Part *part);
