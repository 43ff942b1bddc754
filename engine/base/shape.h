#pragma once

#include "base/everywhere.h"

#include <stddef.h>

/* One image, or one layer's activity for one image. A dense layer of n units is {n, 1, 1}. */
typedef struct {
    int channels, height, width;
} Shape;

EVERYWHERE size_t shape_size(Shape shape) {
    return (size_t)shape.channels * (size_t)shape.height * (size_t)shape.width;
}
