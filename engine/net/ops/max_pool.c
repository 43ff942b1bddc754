/* Max pooling. Its adjoint keeps the choices of the way up, and its way down upsamples. */
#include "net/network.h"
#include "net/window.h"

static bool tiles(const Node *node) {
    const Window window = window_of(node);
    return window.stride == window.side && !window.padding && node->numbers[WINDOW_ROUNDS_UP] == 0;
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    (void)epilogue;
    if (call->route == ROUTE_UP)
        tensor_max_pool(call->slice, window_of(call->node), in[0], out);
    else if (tiles(call->node))
        tensor_shrink(call->slice, call->network->wiring.stretch, 1, in[0], out);
    else
        tensor_mean_pool(call->slice, window_of(call->node), window_scale(call), in[0], out);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input, (void)epilogue;
    if (call->route == ROUTE_UP_ADJOINT)
        tensor_max_unpool(call->slice, window_of(call->node), call->read, from, out);
    else if (tiles(call->node))
        tensor_stretch(call->slice, call->network->wiring.stretch, 1, from, out);
    else
        tensor_mean_unpool(call->slice, window_of(call->node), window_scale(call), from, out);
}

const Op max_pool_op = {
    .names = "pool",
    .usage = "pool2, pool3s2up, pool3s1p1",
    .numbers = WINDOW_NUMBERS,
    .place = PLACE_JOINS,
    .examples = {"pool2", "pool3s2up", "relu pool3s1p1", "pool2s3"},
    .needs_maps = true,
    .selects = true,
    .fit = window_fit,
    .apply = apply,
    .adjoint = adjoint,
};
