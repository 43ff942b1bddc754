/* Contact sheets. */
#pragma once

#include "base/error.h"
#include "base/shape.h"

#include <stdint.h>

/* A grid of images of one shape, enlarged if they are small. `cells` is [rows, columns]; NULL is blank. */
bool picture_write_sheet(const char *path, Shape shape, const uint8_t *const *cells, int rows, int columns,
                         Error *error);
