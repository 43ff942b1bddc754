/* What the operations with a weight matrix or a kernel share. */
#pragma once

#include "net/network.h"

/* A node's weights: w, the second matrix v of an untied way down, and the bias. */
enum { PRODUCT_W, PRODUCT_V, PRODUCT_BIAS };

/* Sets the shape and cost of a kernel that is padded to keep the size at stride 1. */
void product_fit_kernel(Node *node, int channels, int inputs_per_output, int kernel, int stride);
bool product_check_kernel(const Node *node, int kernel, Error *error);

void product_declare(Network *network, Node *node, WeightsKind kind, int kernel, int stride);
void product_apply(const Call *call, Tensor *const *in, Tensor *out, Finish finish);
void product_adjoint(const Call *call, int input, Tensor *from, Tensor *out, Finish finish);
void product_gradient(const Call *call, Tensor *in, Tensor *error);

#define PRODUCT_VERBS                                                                                \
    .place = PLACE_BEGINS, .apply_finishes = true, .adjoint_finishes = true, .apply = product_apply, \
    .adjoint = product_adjoint, .gradient = product_gradient
