/* Writing images as PNG files, atomically. */
#pragma once

#include "base/error.h"
#include "data/core/images.h"

typedef struct {
    Shape shape;
    uint8_t *pixels; /* [channels, height, width] */
} Picture;

bool picture_write_png(const char *path, const Picture *picture, Error *error);

/* A grid of images of one shape, enlarged if they are small. `cells` is [rows, columns]; NULL is blank. */
bool picture_write_sheet(const char *path, Shape shape, const uint8_t *const *cells, int rows, int columns,
                         Error *error);
