/* What is done to images once they are read. All in integers, so that every machine gets the same hash. */
#pragma once

#include "data/core/reading.h"

/* Each new pixel is the mean of the area that it covers. Colour becomes grey by ITU-R 601's weights. */
void convert_image(Shape from, const uint8_t *image, Shape to, uint8_t *out);

/* The shape that the user asked for, with what they left open taken from `shape`. Notes any change. */
Shape convert_target(Reading *reading, Shape shape);

bool convert_part(Reading *reading, Images *part, Shape to, Error *error);

/* Applies data_size, data_colour, data_transpose and data_invert. */
bool convert_as_asked(Reading *reading, Images *part, bool stored_transposed, Error *error);

/* Cuts `trim` pixels from each side of every image, and keeps the whole training images beside. */
bool trim_images(Dataset *dataset, int trim, Error *error);

/* Makes a test split of a share of the training images. Both keep their order, and training keeps every class
 * that it can. */
void hold_out(Dataset *dataset, double share, uint64_t seed);

/* Refuses a split whose images are mostly blank or nearly black, before data_invert. */
bool check_brightness(const Reading *reading, const Images *part, Error *error);

/* Refuses or notes labels that suggest a slip. */
bool check_labels(Dataset *dataset, bool held_out, Error *error);
