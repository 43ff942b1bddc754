#include "net/product.h"

static Window kernel_of(const Node *node) {
    return (Window){(int)node->numbers[KERNEL_SIDE], (int)node->numbers[KERNEL_STRIDE],
                    (int)node->numbers[KERNEL_PADDING]};
}

bool product_read_kernel(Node *node, Error *error) {
    const Window kernel = kernel_of(node);
    const int usual = (kernel.side - 1) / 2;
    if (kernel.padding < 0)
        node->numbers[KERNEL_PADDING] = usual;
    return kernel.padding < kernel.side ||
           bad_input(error, "'%s' needs less padding than its kernel's side", node->word);
}

bool product_fit_kernel(Node *node, int channels, int inputs_per_output, Error *error) {
    const Window kernel = kernel_of(node);
    const Shape in = node->input_shape;
    const int loss = kernel.side - 2 * kernel.padding;
    if (in.height < loss || in.width < loss)
        return bad_input(error, "'%s' does not fit the %dx%d maps", node->word, in.height, in.width);
    node->shape =
        (Shape){channels, (in.height - loss) / kernel.stride + 1, (in.width - loss) / kernel.stride + 1};
    node->multiply_adds = (double)shape_size(node->shape) * inputs_per_output * kernel.side * kernel.side;
    return true;
}

void product_declare(Network *network, Node *node, WeightsKind kind) {
    const Window kernel = kind == WEIGHTS_DENSE ? (Window){.stride = 1} : kernel_of(node);
    const Wiring *wiring = &network->wiring;
    Parameter w = {
        .sort = "w",
        .link = node->link,
        .ordinal = node->ordinal,
        .start = START_DRAWN,
        .residual = node->residual,
        .decays = true,
        .home = &node->weights[PRODUCT_W],
        .spec = {.kind = kind,
                 .below = node->input_shape,
                 .above = node->shape,
                 .kernel = kernel.side,
                 .stride = kernel.stride,
                 .padding = kernel.padding,
                 .reads_image = node->in[0] == 0,
                 .reshaped = wiring->reshaped && kind == WEIGHTS_CONVOLUTION,
                 .learns = {!wiring->down_only, wiring->down_only || (wiring->goes_down && !wiring->untied)}},
    };
    network_declare(network, w);
    if (wiring->untied) {
        Parameter v = w;
        v.sort = "v";
        v.stream = !wiring->v_starts_as_w;
        v.home = &node->weights[PRODUCT_V];
        v.spec.learns[ROUTE_UP] = wiring->v_follows_w;
        v.spec.learns[ROUTE_DOWN] = wiring->goes_down;
        network_declare(network, v);
    }
    if (wiring->biased && !wiring->down_only && !node->unbiased)
        network_declare(network, channel_parameter("b", node->link, node->ordinal, node->shape, ROUTE_UP,
                                                   &node->weights[PRODUCT_BIAS]));
}

static Weights *weights_on(const Call *call) {
    const Wiring *wiring = &call->network->wiring;
    const bool second = call->route == ROUTE_UP_ADJOINT ? wiring->v_carries_errors
                                                        : call->route != ROUTE_UP && wiring->untied;
    return call->node->weights[second ? PRODUCT_V : PRODUCT_W];
}

void product_apply(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue) {
    if (call->route == ROUTE_UP)
        epilogue.bias = call->node->weights[PRODUCT_BIAS];
    weights_map(call->slice, weights_on(call), call->route, in[0], out, epilogue);
}

void product_adjoint(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue) {
    (void)input;
    weights_map(call->slice, weights_on(call), call->route, from, out, epilogue);
}

void product_gradient(const Call *call, Tensor *in, Tensor *error) {
    Weights *const *weights = call->node->weights;
    weights_add_gradient(call->slice, weights_on(call), call->route, in, error, call->scale);
    if (call->route != ROUTE_UP)
        return;
    if (call->network->wiring.v_follows_w)
        weights_add_gradient(call->slice, weights[PRODUCT_V], ROUTE_UP, in, error, call->scale);
    if (weights[PRODUCT_BIAS])
        weights_add_gradient(call->slice, weights[PRODUCT_BIAS], ROUTE_UP, NULL, error, call->scale);
}
