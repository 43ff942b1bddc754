/* Each channel's mean over the whole map. The way down gives every pixel its channel's value. */
#include "net/op.h"

static const Window WHOLE_MAP = {0};

static bool fit(Node *node, const Shape *in, Error *error) {
    (void)error;
    node->shape = (Shape){in->channels, 1, 1};
    return true;
}

static float scale(const Call *call) {
    const Shape maps = call->node->input_shape;
    return call->route == ROUTE_DOWN || call->route == ROUTE_DOWN_ADJOINT ? (float)(maps.height * maps.width)
                                                                          : 1;
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    (void)epilogue;
    tensor_mean_pool(call->slice, WHOLE_MAP, scale(call), in[0], out);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input, (void)epilogue;
    tensor_mean_unpool(call->slice, WHOLE_MAP, scale(call), from, out);
}

const Op average_op = {
    .names = "avg",
    .usage = "avg",
    .place = PLACE_PRECEDES,
    .examples = {"avg"},
    .needs_maps = true,
    .flattens = true,
    .fit = fit,
    .apply = apply,
    .adjoint = adjoint,
};
