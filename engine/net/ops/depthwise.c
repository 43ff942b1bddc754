/* A convolution of each channel by itself. */
#include "net/product.h"

static bool fit(Node *node, const Shape *in, Error *error) {
    return product_fit_kernel(node, in->channels, 1, error);
}

static void declare(Network *network, Node *node) {
    product_declare(network, node, WEIGHTS_DEPTHWISE);
}

const Op depthwise_op = {
    .names = "dw",
    .usage = "dw, dwk5s2",
    .numbers = {KERNEL_NUMBERS},
    .examples = {"dw", "dws2", "dwk5s3", "dwk2p0"},
    .needs_maps = true,
    .read = product_read_kernel,
    .fit = fit,
    .declare = declare,
    PRODUCT_VERBS,
};
