/* add(a | b) sums its branches, and block(a) makes one link of one. res(a) is add(a | ): an empty branch
 * skips. */
#include "net/op.h"

static bool fit(Node *node, const Shape *in, Error *error) {
    for (int i = 1; i < node->inputs; i++)
        if (in[i].channels != in->channels || in[i].height != in->height || in[i].width != in->width)
            return bad_input(
                error,
                "'%s' cannot add %dx%dx%d to %dx%dx%d; a skip that changes the shape is written as in "
                "add(conv64s2 conv64 | conv64k1s2)",
                node->word, in[i].channels, in[i].height, in[i].width, in->channels, in->height, in->width);
    return true;
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    const int others = call->node->inputs - 1;
    epilogue.plus = others == 0 ? NULL : others == 1 ? in[1] : out;
    if (others > 1) {
        Term terms[MAX_INPUTS];
        for (int i = 0; i < others; i++)
            terms[i] = (Term){1, in[i + 1], NULL};
        tensor_mix(call->slice, out, (Gate){0}, terms, others);
    }
    tensor_finish(call->slice, in[0], out, epilogue);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input;
    tensor_finish(call->slice, from, out, epilogue);
}

const Op sum_op = {
    .names = "add res block",
    .usage = "res(...), add(... | ...), block(...)",
    .place = PLACE_MERGES,
    .examples = {"res(conv4)", "res(conv3 tanh res(dw) conv4k1)", "add(conv5s2 | conv5k1s2 | pool2up conv5)",
                 "fc6 2*res(fc6)"},
    .apply_finishes = true,
    .adjoint_finishes = true,
    .fit = fit,
    .apply = apply,
    .adjoint = adjoint,
};
