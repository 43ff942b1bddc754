#include "net/product.h"

#include <math.h>

static bool fit(Node *node, const Shape *in, Error *error) {
    (void)error;
    node->shape = (Shape){(int)node->numbers[0], 1, 1};
    node->multiply_adds = node->numbers[0] * (double)shape_size(*in);
    return true;
}

static void declare(Network *network, Node *node) {
    product_declare(network, node, WEIGHTS_DENSE);
}

const Op dense_op = {
    .names = "fc",
    .usage = "fc100",
    .numbers = {{"", "a number of units", 1, MAX_UNITS, NAN}},
    .examples = {"fc7", "fc70 fc9"},
    .flattens = true,
    .fit = fit,
    .declare = declare,
    PRODUCT_VERBS,
};
