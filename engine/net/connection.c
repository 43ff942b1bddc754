/* The four journeys through a link's nodes: two rise, by `apply`, and two fall, by `adjoint`. */
#include "net/stations.h"

#include <assert.h>

static const Node *node_at(const Connection *c, int i) {
    return &c->network->architecture.nodes[i];
}

static Call call_at(const Connection *c, int i, Route route, float scale) {
    const Node *node = node_at(c, i);
    return (Call){c->pass->slice,
                  c->pass,
                  c->network,
                  node,
                  route,
                  station_of(c, node->in[0])->held[HELD_VALUE],
                  .state = station_of(c, i)->state,
                  .scale = scale};
}

static void count(const Connection *c, const Call *call) {
    c->pass->multiply_adds += call->node->multiply_adds * call->slice->samples;
}

static Prediction result_at(const Connection *c, int i) {
    return (Prediction){node_at(c, i)->activation, station_of(c, i)->held[HELD_VALUE],
                        station_of(c, i)->slope};
}

static void set_ends(const Connection *c, Held held, Tensor *below, Tensor *above) {
    station_of(c, c->link->below)->held[held] = below;
    station_of(c, c->link->above)->held[held] = above;
}

static void complete(const Call *call, const Tensor *result, Tensor *out, Finish finish) {
    if (result != out || finish.bias || finish.plus || finish.activation != ACTIVATION_LINEAR ||
        finish.slope || finish.gate.positive || finish.gate.times)
        tensor_finish(call->slice, result, out, finish);
}

static void apply_node(const Connection *c, int i, Route route, Held held, Finish finish) {
    Call call = call_at(c, i, route, 0);
    Station *station = station_of(c, i);
    const Op *op = call.node->op;
    Tensor *in[MAX_INPUTS];
    for (int k = 0; k < call.node->inputs; k++)
        in[k] = station_of(c, call.node->in[k])->held[held];
    if (route == ROUTE_UP) {
        call.first_use = station->step != c->pass->step;
        station->step = c->pass->step;
    }
    count(c, &call);
    op->apply(&call, in, station->held[held], op->apply_finishes ? finish : PLAIN);
    if (!op->apply_finishes)
        complete(&call, station->held[held], station->held[held], finish);
}

void connection_up(const Connection *c, Tensor *below, Tensor *above, Finish finish) {
    const int last = c->link->above;
    assert(!finish.plus && !finish.bias);
    set_ends(c, HELD_VALUE, below, above);
    const bool rectifies_early = finish.activation == ACTIVATION_RELU && node_at(c, last)->op->selects &&
                                 last - 1 > c->link->below && !c->network->wiring.biased;
    for (int i = c->link->below + 1; i < last; i++) {
        const Prediction result = result_at(c, i);
        const bool early = rectifies_early && i == last - 1 && result.activation == ACTIVATION_LINEAR;
        apply_node(c, i, ROUTE_UP, HELD_VALUE, early ? finish : finish_as(&result));
        finish = early ? PLAIN : finish;
    }
    apply_node(c, last, ROUTE_UP, HELD_VALUE, finish);
}

/* What falls to a node is summed over its readers, and the last of them finishes it. */
static void fall_to_input(const Connection *c, const Call *call, int i, int input, Held held, Finish at_end) {
    const int target = call->node->in[input];
    const Station *station = station_of(c, target);
    const Prediction result = result_at(c, target);
    const Op *op = call->node->op;
    Tensor *out = station->held[held], *from = station_of(c, i)->held[held];
    Finish finish = i != station->lowest_reader ? PLAIN
                    : target == c->link->below  ? at_end
                                                : finish_gated(slope_of(&result));
    finish.plus = i != station->highest_reader ? out : NULL;
    count(c, call);
    if (op->adjoint_finishes) {
        op->adjoint(call, input, from, out, finish);
        return;
    }
    Tensor *unfinished = finish.plus ? station->spare : out;
    op->adjoint(call, input, from, unfinished, PLAIN);
    complete(call, unfinished, out, finish);
}

/* With no tensor at the lower end, it stops at the lowest node that has parameters. */
static void fall(const Connection *c, Route route, Held held, float scale, Finish at_end) {
    const int lowest = station_of(c, c->link->below)->held[held] ? c->link->below : c->link->lowest_trained;
    assert(!at_end.plus);
    for (int i = c->link->above; i > c->link->below && i >= lowest; i--) {
        Call call = call_at(c, i, ROUTE_UP, scale);
        const Node *node = call.node;
        call.with_adjoint = node->in[0] >= lowest;
        if (scale != 0 && node->op->gradient) {
            count(c, &call);
            node->op->gradient(&call, call.read, station_of(c, i)->held[held]);
        }
        call.route = route;
        for (int k = 0; k < node->inputs; k++)
            if (node->in[k] >= lowest)
                fall_to_input(c, &call, i, k, held, at_end);
    }
}

void connection_back(const Connection *c, Tensor *below, Tensor *error, float scale, Tensor *out,
                     Finish finish) {
    if (below)
        station_of(c, c->link->below)->held[HELD_VALUE] = below;
    set_ends(c, HELD_ERROR, out, error);
    fall(c, ROUTE_UP_ADJOINT, HELD_ERROR, scale, finish);
}

void connection_down(const Connection *c, Tensor *above, Tensor *below, Finish finish) {
    assert(!c->link->obstacle);
    set_ends(c, HELD_DOWN, below, above);
    fall(c, ROUTE_DOWN, HELD_DOWN, 0, finish);
}

void connection_down_adjoint(const Connection *c, Tensor *below, Tensor *above, Finish finish) {
    assert(!c->link->obstacle && !finish.plus);
    set_ends(c, HELD_ERROR, below, above);
    for (int i = c->link->below + 1; i <= c->link->above; i++)
        apply_node(c, i, ROUTE_DOWN_ADJOINT, HELD_ERROR, i == c->link->above ? finish : PLAIN);
}

/* Each node's gradient joins what falls to it from `above` with what rises to it from the error. */
void connection_down_gradient(const Connection *c, Tensor *above, Tensor *error, float scale) {
    connection_down(c, above, NULL, PLAIN);
    set_ends(c, HELD_ERROR, error, NULL);
    for (int i = c->link->below + 1; i <= c->link->highest_trained; i++) {
        const Call call = call_at(c, i, ROUTE_DOWN, scale);
        if (call.node->op->gradient) {
            count(c, &call);
            call.node->op->gradient(&call, station_of(c, i)->held[HELD_DOWN],
                                    station_of(c, call.node->in[0])->held[HELD_ERROR]);
        }
        if (i < c->link->highest_trained)
            apply_node(c, i, ROUTE_DOWN_ADJOINT, HELD_ERROR, PLAIN);
    }
}
