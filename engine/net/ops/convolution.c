#include "net/product.h"

#include <math.h>

enum { CHANNELS, KERNEL, STRIDE };

static bool read(Node *node, Error *error) {
    return product_check_kernel(node, (int)node->numbers[KERNEL], error);
}

static bool fit(Node *node, const Shape *in, Error *error) {
    (void)error;
    product_fit_kernel(node, (int)node->numbers[CHANNELS], in->channels, (int)node->numbers[KERNEL],
                       (int)node->numbers[STRIDE]);
    return true;
}

static void declare(Network *network, Node *node) {
    product_declare(network, node, WEIGHTS_CONVOLUTION, (int)node->numbers[KERNEL],
                    (int)node->numbers[STRIDE]);
}

const Op convolution_op = {
    .names = "conv",
    .usage = "conv16, conv16k5s2",
    .numbers = {{"", "a number of channels", 1, MAX_CHANNELS, NAN},
                {"k", "a kernel", 1, MAX_KERNEL, 3},
                {"s", "a stride", 1, MAX_STRIDE, 1}},
    .examples = {"conv9", "conv3k5 conv2k1", "conv5s2", "conv3k7s3 conv2k1s2"},
    .needs_maps = true,
    .read = read,
    .fit = fit,
    .declare = declare,
    PRODUCT_VERBS,
};
