/* PNG and JPEG files. */
#pragma once

#include "base/error.h"
#include "base/shape.h"

#include <stdint.h>

typedef struct {
    Shape shape;
    uint8_t *pixels; /* [channels, height, width], to be freed */
} Picture;

/* Has one channel if every pixel is grey, and otherwise three. What is transparent becomes white. */
bool picture_read(const char *path, Picture *picture, Error *error);

/* Atomic. */
bool picture_write_png(const char *path, const Picture *picture, Error *error);

/* A grid of images of one shape, enlarged if they are small. `cells` is [rows, columns]; a NULL one is blank.
 */
bool picture_write_sheet(const char *path, Shape shape, const uint8_t *const *cells, int rows, int columns,
                         Error *error);
