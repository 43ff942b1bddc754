/* A convolution of each channel by itself. */
#include "net/product.h"

enum { KERNEL, STRIDE };

static bool read(Node *node, Error *error) {
    return product_check_kernel(node, (int)node->numbers[KERNEL], error);
}

static bool fit(Node *node, const Shape *in, Error *error) {
    (void)error;
    product_fit_kernel(node, in->channels, 1, (int)node->numbers[KERNEL], (int)node->numbers[STRIDE]);
    return true;
}

static void declare(Network *network, Node *node) {
    product_declare(network, node, WEIGHTS_DEPTHWISE, (int)node->numbers[KERNEL], (int)node->numbers[STRIDE]);
}

const Op depthwise_op = {
    .names = "dw",
    .usage = "dw, dwk5s2",
    .numbers = {{"k", "a kernel", 1, MAX_KERNEL, 3}, {"s", "a stride", 1, MAX_STRIDE, 1}},
    .examples = {"dw", "dws2", "dwk5s3"},
    .needs_maps = true,
    .read = read,
    .fit = fit,
    .declare = declare,
    PRODUCT_VERBS,
};
