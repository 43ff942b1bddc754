/* Batch normalisation (Ioffe and Szegedy, 2015), with PyTorch's running statistics. */
#include "net/network.h"

enum { GAIN, SHIFT, MEAN, VARIANCE };
static const float MOMENTUM = 0.1F;

static void declare(Network *network, Node *node) {
    static const char *const sorts[] = {"gain", "shift", "mean", "variance"};
    for (int i = GAIN; i <= VARIANCE; i++) {
        Parameter parameter =
            channel_parameter(sorts[i], node->link, node->ordinal, node->shape, ROUTE_UP, &node->weights[i]);
        parameter.constant = i == GAIN || i == VARIANCE;
        parameter.statistic = i >= MEAN;
        parameter.spec.learns[ROUTE_UP] = i < MEAN;
        network_declare(network, parameter);
    }
}

static void *create(Backend *backend, const Node *node) {
    return statistics_create(backend, node->shape.channels);
}

static Norm norm_of(const Node *node) {
    return (Norm){node->weights[GAIN], node->weights[SHIFT], node->weights[MEAN], node->weights[VARIANCE],
                  (float)node->numbers[0]};
}

static void apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    const Norm norm = norm_of(call->node);
    /* One value has no spread: an epoch's last batch may be a single image. */
    const bool measurable = call->slice->samples * call->node->shape.height * call->node->shape.width > 1;
    if (call->pass->mode == MODE_TEST || !measurable)
        norm_recall(call->slice, &norm, call->state);
    else
        norm_measure(call->slice, &norm, in[0], call->state);
    if (call->pass->mode == MODE_TRAIN && call->first_use && measurable)
        norm_track(call->slice, &norm, call->state, MOMENTUM);
    norm_apply(call->slice, &norm, call->state, in[0], out, epilogue);
}

static void adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input, (void)epilogue;
    const Norm norm = norm_of(call->node);
    norm_adjoint(call->slice, &norm, call->state, call->read, from, out, call->scale);
}

static void gradient(const Call *call, Tensor *in, Tensor *error) {
    (void)in;
    if (!call->with_adjoint)
        adjoint(call, 0, error, NULL, PLAIN);
}

const Op normalisation_op = {
    .names = "norm",
    .usage = "norm",
    .numbers = {{"", "an epsilon", 1e-12, 1, 1e-5, .fractional = true}},
    .place = PLACE_JOINS,
    .examples = {"norm", "fc5 norm0.1", "tanh norm conv3", "res(conv4 norm tanh dw norm)"},
    .couples_samples = true,
    .nonlinear = true,
    .takes_bias = true,
    .apply_finishes = true,
    .declare = declare,
    .create = create,
    .apply = apply,
    .adjoint = adjoint,
    .gradient = gradient,
};
