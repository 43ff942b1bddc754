/* What the operations with a weight matrix or a kernel share. */
#pragma once

#include "net/network.h"

/* A node's weights: w, the second matrix v of an untied way down, and the bias. */
enum { PRODUCT_W, PRODUCT_V, PRODUCT_BIAS };

/* A kernel's numbers come first among its node's. Unless it is given, the padding is (kernel - 1) / 2. */
enum { KERNEL_SIDE, KERNEL_STRIDE, KERNEL_PADDING, KERNEL_CHANNELS };

// clang-format off
#define KERNEL_NUMBERS                        \
    {"k", "a kernel", 1, MAX_KERNEL, 3},      \
    {"s", "a stride", 1, MAX_STRIDE, 1},      \
    {"p", "a padding", 0, MAX_KERNEL - 1, -1}
// clang-format on

bool product_read_kernel(Node *node, Error *error);

/* Sets the shape and cost. */
bool product_fit_kernel(Node *node, int channels, int inputs_per_output, Error *error);

void product_declare(Network *network, Node *node, WeightsKind kind);
void product_apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue);
void product_adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue);
void product_gradient(const Call *call, Tensor *in, Tensor *error);

#define PRODUCT_VERBS                                                                                \
    .place = PLACE_BEGINS, .apply_finishes = true, .adjoint_finishes = true, .apply = product_apply, \
    .adjoint = product_adjoint, .gradient = product_gradient
