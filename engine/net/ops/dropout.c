/* Dropout. Its mask holds through a step, and the way down drops nothing. */
#include "base/random.h"
#include "net/op.h"

#include <math.h>

static void *create(Backend *backend, const Node *node) {
    return tensor_create(backend, node->shape);
}

static void pass_on(const Call *call, const Tensor *in, Tensor *out) {
    const bool drops =
        call->pass->mode != MODE_TEST && (call->route == ROUTE_UP || call->route == ROUTE_UP_ADJOINT);
    tensor_mix(call->slice, out, (Gate){.times = drops ? call->state : NULL}, &(Term){1, in, NULL}, 1);
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    (void)epilogue;
    if (call->first_use && call->pass->mode != MODE_TEST) {
        /* Moving each key on gives every dropout of a network a mask of its own. */
        for (int n = 0; n < call->slice->samples; n++)
            call->pass->keys[n] = random_bits(&(Random){call->pass->keys[n]});
        tensor_draw_mask(call->slice, call->state, (float)call->node->numbers[0], call->pass->keys);
    }
    pass_on(call, in[0], out);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input, (void)epilogue;
    pass_on(call, from, out);
}

const Op dropout_op = {
    .names = "drop",
    .usage = "drop0.2",
    .numbers = {{"", "a share", 0, 0.99, NAN, .fractional = true}},
    .place = PLACE_PRECEDES,
    .examples = {"drop0.3", "res(drop0.5 conv4)"},
    .create = create,
    .apply = apply,
    .adjoint = adjoint,
};
