/* f, named in place of a layer's own or standing by itself. Any node can end in f, so this one does no more.
 */
#include "net/op.h"

#include <strings.h>

static bool read(Node *node, Error *error) {
    (void)error;
    node->activation = ACTIVATION_OF_SETTING;
    for (Activation f = 0; f < ACTIVATION_COUNT; f++)
        if (strcasecmp(node->word, activation_name(f)) == 0)
            node->activation = f;
    return true;
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    tensor_finish(call->slice, in[0], out, epilogue);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input;
    tensor_finish(call->slice, from, out, epilogue);
}

const Op activation_op = {
    .names = "f" EACH_ACTIVATION(NAME_IF_HIDDEN),
    .usage = "an activation",
    .place = PLACE_ENDS,
    .examples = {"linear tanh", "f pool2 linear f", "block(relu6 conv3 relu6 conv3 gelu conv2 sigmoid)",
                 "linear leaky gelu_exact hardtanh"},
    .apply_finishes = true,
    .adjoint_finishes = true,
    .read = read,
    .apply = apply,
    .adjoint = adjoint,
};
