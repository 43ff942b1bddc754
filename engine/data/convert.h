/* Changes of size, colour and orientation. All in integers, so that every machine gets the same hash. */
#pragma once

#include "data/reading.h"

/* Each new pixel is the mean of the area that it covers. Colour becomes grey by ITU-R 601's weights. */
void convert_image(Shape from, const uint8_t *image, Shape to, uint8_t *out);

/* The shape that the user asked for, with what they left open taken from `shape`. Notes any change. */
Shape convert_target(Reading *reading, Shape shape);

bool convert_part(Reading *reading, Part *part, Shape to, Error *error);

/* Applies data_transpose, data_size, data_colour and data_invert. */
bool convert_as_asked(Reading *reading, Part *part, bool stored_transposed, Error *error);
