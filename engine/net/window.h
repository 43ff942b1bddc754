/* What the pooling operations share: poolN and meanN, with a stride, padding and rounding up. */
#pragma once

#include "net/op.h"

#include <math.h>

enum { WINDOW_SIDE, WINDOW_STRIDE, WINDOW_PADDING, WINDOW_ROUNDS_UP };

// clang-format off
#define WINDOW_NUMBERS {                        \
    {"", "a side", 2, MAX_WINDOW, NAN},         \
    {"s", "a stride", 1, MAX_STRIDE, 0},        \
    {"p", "a padding", 0, MAX_WINDOW / 2.0, 0}, \
    {"up"},                                     \
}
// clang-format on

Window window_of(const Node *node);
bool window_fit(Node *node, const Shape *in, Error *error);

/* The factor that turns a mean's adjoint into upsampling, on the way down. */
float window_scale(const Call *call);
