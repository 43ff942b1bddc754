#include "net/product.h"

#include <math.h>

static bool fit(Node *node, const Shape *in, Error *error) {
    return product_fit_kernel(node, (int)node->numbers[KERNEL_CHANNELS], in->channels, error);
}

static void declare(Network *network, Node *node) {
    product_declare(network, node, WEIGHTS_CONVOLUTION);
}

const Op convolution_op = {
    .names = "conv",
    .usage = "conv16, conv16k4s2p1",
    .numbers = {KERNEL_NUMBERS, {"", "a number of channels", 1, MAX_CHANNELS, NAN}},
    .examples = {"conv9 conv3p0", "conv3k5 conv2k1", "conv5s2 conv2k4s2p2", "conv3k7s3 conv2k1s2"},
    .needs_maps = true,
    .read = product_read_kernel,
    .fit = fit,
    .declare = declare,
    PRODUCT_VERBS,
};
