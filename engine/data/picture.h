/* Writing images as PNG files, atomically. */
#pragma once

#include "base/error.h"
#include "data/core/images.h"

typedef struct {
    Shape shape;
    uint8_t *pixels; /* [channels, height, width] */
} Picture;

bool picture_write_png(const char *path, const Picture *picture, Error *error);
