/* cat(a | b) sets its branches' channels side by side. */
#include "net/network.h"

static bool fit(Node *node, const Shape *in, Error *error) {
    for (int i = 1; i < node->inputs; i++) {
        if (in[i].height != in->height || in[i].width != in->width)
            return bad_input(error, "'%s' cannot join maps of %dx%d and of %dx%d", node->word, in->height,
                             in->width, in[i].height, in[i].width);
        node->shape.channels += in[i].channels;
    }
    return node->shape.channels <= MAX_UNITS ||
           bad_input(error, "'%s' gives %d channels, and the limit is %d", node->word, node->shape.channels,
                     MAX_UNITS);
}

static int channels_of(const Call *call, int input) {
    return call->network->architecture.nodes[call->node->in[input]].shape.channels;
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    (void)epilogue;
    for (int i = 0, first = 0; i < call->node->inputs; first += channels_of(call, i++))
        tensor_copy_channels(call->slice, in[i], 0, out, first, channels_of(call, i));
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)epilogue;
    int first = 0;
    for (int i = 0; i < input; i++)
        first += channels_of(call, i);
    tensor_copy_channels(call->slice, from, first, out, 0, channels_of(call, input));
}

const Op concatenation_op = {
    .names = "cat",
    .usage = "cat(... | ...)",
    .place = PLACE_MERGES,
    .examples = {"cat(conv3k1 | conv2 linear conv17 | pool3s1p1 conv1k1 | )", "cat(fc3 | fc5 tanh fc2)"},
    .fit = fit,
    .apply = apply,
    .adjoint = adjoint,
};
