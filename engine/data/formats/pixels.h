/* From a stream of numbers to images of bytes. */
#pragma once

#include "data/core/reading.h"

typedef struct {
    double lowest, highest;
} Feature;

/* Intensities as they arrive. Start from {0}. */
typedef struct {
    uint8_t *bytes;
    size_t count, capacity;
    bool above_zero, above_one;
    Feature *features; /* by column, where the rows are measurements; or NULL. The caller frees it. */
    size_t feature_count;
    size_t run_length; /* how many values of one column come together */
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

/* Flat rows that have no names are taken for measurements if they fold into no real picture. */
bool folding_suggests_measurements(Folding folding);

/* Says that each column has a unit of its own, so that pixels_finish refuses one that would be lost. */
void pixels_are_measurements(const Reading *reading, Pixels *pixels, Folding folding, size_t run_length);

/* `part` has been given the bytes. */
bool pixels_finish(Reading *reading, const Pixels *pixels, Folding folding, Images *part, Error *error);
