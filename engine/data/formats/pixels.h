/* From a stream of numbers to images of bytes. */
#pragma once

#include "data/core/reading.h"

/* Flat rows up to this length may be measurements in place of pixels, each with a unit of its own. */
enum { MOST_FEATURES = 255 };

typedef struct {
    double lowest, highest;
    size_t rounded; /* the values that lay between two levels */
} Feature;

/* Intensities as they arrive. Start from {0}. */
typedef struct {
    uint8_t *bytes;
    size_t count, capacity;
    bool above_zero, above_one;
    size_t row_length; /* of flat rows, or 0 */
    size_t run_length; /* how many values of one column come together */
    Feature features[MOST_FEATURES];
} Pixels;

/* Makes room for `more`, within the limit on memory. */
bool pixels_reserve(Reading *reading, Pixels *pixels, size_t more, Error *error);
bool pixels_add(const Reading *reading, Pixels *pixels, const double *values, size_t count, Error *error);

/* The sizes of one image as a file has them: a flat row, [height, width], or three in either layout. */
typedef struct {
    Shape shape;
    bool channels_last;
} Folding;

bool folding_choose(const Reading *reading, int rank, const size_t *sizes, Folding *folding, Error *error);

/* Whether a flat row of `count` numbers could be a grey or colour image: of data_size, or else a square. */
typedef enum { FIT_NONE, FIT_SQUARE, FIT_ASKED } Fit;
Fit folding_fit(const Reading *reading, size_t count);

/* `part` has been given the bytes. */
bool pixels_finish(Reading *reading, const Pixels *pixels, Folding folding, Images *part, Error *error);
