/* From a stream of numbers to images of bytes, [count, channels, height, width]. */
#pragma once

#include "data/reading.h"

/* Intensities as they arrive. Start from {0}, and free `bytes`. */
typedef struct {
    uint8_t *bytes;
    size_t count, capacity;
    double brightest;
    bool fractional;
} Pixels;

/* Makes room for `more`, within the limit on memory. */
bool pixels_reserve(Reading *reading, Pixels *pixels, size_t more, Error *error);

bool pixels_add(const Reading *reading, Pixels *pixels, const double *values, size_t count, Error *error);

/* The quick way for a file of bytes, which the caller has read into the reserved room. */
bool pixels_adopt(const Reading *reading, Pixels *pixels, size_t count, Error *error);

/* The sizes of one image as a file has them: a flat row, [height, width], or three in either layout. */
typedef struct {
    Shape shape;
    bool channels_last;
} Folding;

bool folding_choose(const Reading *reading, int rank, const size_t *sizes, Folding *folding, Error *error);

/* Whether a flat row of `count` numbers could be an image. */
bool folding_exists(const Reading *reading, size_t count);

/* Gives the bytes to `part`, leaving `pixels` empty. */
bool pixels_finish(Reading *reading, Pixels *pixels, Folding folding, Part *part, Error *error);
