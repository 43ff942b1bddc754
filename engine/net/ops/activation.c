/* f, named in place of a layer's own or standing by itself. Any node can end in f, so this one does no more.
 */
#include "net/op.h"

static bool read(Node *node, Error *error) {
    static const Activation named[] = {ACTIVATION_RELU,     ACTIVATION_RELU6, ACTIVATION_LEAKY,
                                       ACTIVATION_GELU,     ACTIVATION_TANH,  ACTIVATION_SIGMOID,
                                       ACTIVATION_HARDTANH, ACTIVATION_LINEAR};
    (void)error;
    node->activation = named[node->variant];
    return true;
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Finish finish) {
    tensor_finish(call->slice, in[0], out, finish);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Finish finish) {
    (void)input;
    tensor_finish(call->slice, from, out, finish);
}

const Op activation_op = {
    .names = "relu relu6 leaky gelu tanh sigmoid hardtanh linear",
    .usage = "an activation",
    .place = PLACE_ENDS,
    .examples = {"linear tanh", "block(relu6 conv3 relu6 conv3 gelu conv2 sigmoid)", "linear leaky hardtanh"},
    .apply_finishes = true,
    .adjoint_finishes = true,
    .read = read,
    .apply = apply,
    .adjoint = adjoint,
};
