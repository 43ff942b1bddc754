#include "net/window.h"

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    (void)epilogue;
    tensor_mean_pool(call->slice, window_of(call->node), window_scale(call), in[0], out);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input, (void)epilogue;
    tensor_mean_unpool(call->slice, window_of(call->node), window_scale(call), from, out);
}

const Op mean_pool_op = {
    .names = "mean",
    .usage = "mean2",
    .numbers = WINDOW_NUMBERS,
    .place = PLACE_PRECEDES,
    .examples = {"mean2", "mean3s2p1up conv3"},
    .needs_maps = true,
    .fit = window_fit,
    .apply = apply,
    .adjoint = adjoint,
};
