/* Which column of a table is the label, and which are the pixels. */
#pragma once

#include "data/reading.h"
#include "data/rows.h"

typedef struct {
    size_t count;   /* of all columns */
    size_t *pixels; /* to be freed: the column of each pixel, in the image's order */
    size_t pixel_count;
    bool labelled;
    size_t label;
    bool label_assumed; /* it is the first only because nothing says otherwise */
} Columns;

/* `header` is an array of the columns' names, or NULL. `first` is the first row of numbers. */
bool columns_choose(Reading *reading, const json_t *header, const Row *first, Columns *columns, Error *error);
