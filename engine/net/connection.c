#include "net/connection.h"

Connection connection_create(const Network *network, int link, const Slice *slice, double *operations) {
    const LinkPlan *plan = &network->architecture.links[link];
    const Shape below = network->architecture.shapes[link];
    Weights *w = network->links[link][SLOT_W], *v = network->links[link][SLOT_V];
    const Wiring *wiring = &network->wiring;
    Connection connection = {
        .slice = slice,
        .plan = plan,
        .up = w,
        .down = v ? v : w,
        .back = wiring->v_carries_errors ? v : w,
        .back_learns = wiring->learns[SLOT_V][ROUTE_UP],
        .stretch = wiring->stretch,
        .pixel_share = 1 / ((float)below.height * (float)below.width),
        .operations = operations,
    };
    if (plan->pool)
        connection.unpooled = tensor_create(network->backend, plan->inner_above, false);
    if (plan->pool || plan->averaged)
        connection.staging =
            tensor_create(network->backend, plan->pool ? plan->inner_above : plan->inner_below, false);
    return connection;
}

static void count(const Connection *c) {
    *c->operations += link_operations(c->plan) * c->slice->samples;
}

static void apply(const Connection *c, Weights *weights, Route route, Tensor *in, Tensor *out, bool rectify) {
    count(c);
    weights_apply(c->slice, weights, route, in, out, rectify);
}

/* These three bring a layer's tensor to the weights' side. */

static Tensor *summed(const Connection *c, Tensor *below, float scale) {
    if (!c->plan->averaged)
        return below;
    tensor_shrink(c->slice, STRETCH_NEAREST, scale, below, c->staging);
    return c->staging;
}

static Tensor *unpooled(const Connection *c, Tensor *error) {
    if (!c->plan->pool)
        return error;
    tensor_unpool(c->slice, c->plan->pool, c->unpooled, error, c->staging);
    return c->staging;
}

static Tensor *stretched(const Connection *c, Tensor *above) {
    if (!c->plan->pool)
        return above;
    tensor_stretch(c->slice, c->stretch, 1, above, c->staging);
    return c->staging;
}

static void fall(const Connection *c, Weights *weights, Route route, Tensor *in, Tensor *below, float spread,
                 bool rectify) {
    apply(c, weights, route, in, c->plan->averaged ? c->staging : below, rectify);
    if (c->plan->averaged)
        tensor_stretch(c->slice, STRETCH_NEAREST, spread, c->staging, below);
}

void connection_up(const Connection *c, Tensor *below, Tensor *above, bool rectify) {
    apply(c, c->up, ROUTE_UP, summed(c, below, c->pixel_share), c->plan->pool ? c->unpooled : above, rectify);
    if (c->plan->pool)
        tensor_pool(c->slice, c->plan->pool, c->unpooled, above);
}

void connection_down(const Connection *c, Tensor *above, Tensor *below, bool rectify) {
    fall(c, c->down, ROUTE_DOWN, stretched(c, above), below, 1, rectify);
}

void connection_up_adjoint(const Connection *c, Tensor *above, Tensor *below) {
    fall(c, c->back, ROUTE_UP_ADJOINT, unpooled(c, above), below, c->pixel_share, false);
}

void connection_down_adjoint(const Connection *c, Tensor *below, Tensor *above) {
    apply(c, c->down, ROUTE_DOWN_ADJOINT, summed(c, below, 1), c->plan->pool ? c->staging : above, false);
    if (c->plan->pool)
        tensor_shrink(c->slice, c->stretch, 1, c->staging, above);
}

void connection_up_gradient(const Connection *c, Tensor *below, Tensor *error, float scale) {
    below = summed(c, below, c->pixel_share);
    error = unpooled(c, error);
    count(c);
    weights_add_gradient(c->slice, c->up, ROUTE_UP, below, error, scale);
    if (c->back_learns) {
        count(c);
        weights_add_gradient(c->slice, c->back, ROUTE_UP, below, error, scale);
    }
}

void connection_down_gradient(const Connection *c, Tensor *above, Tensor *error, float scale) {
    count(c);
    weights_add_gradient(c->slice, c->down, ROUTE_DOWN, stretched(c, above), summed(c, error, 1), scale);
}
