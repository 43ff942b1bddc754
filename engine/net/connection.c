/* The four routes through a link's nodes: two go forward, by `apply`, and two go backward, by `adjoint`. */
#include "net/node_buffers.h"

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
                  buffers_of(c, node->in[0])->tensors[FLOW_VALUE],
                  .state = buffers_of(c, i)->state,
                  .scale = scale};
}

static void count(const Connection *c, const Call *call) {
    c->pass->multiply_adds += call->node->multiply_adds * call->slice->samples;
}

static Prediction result_at(const Connection *c, int i) {
    return (Prediction){node_at(c, i)->activation, buffers_of(c, i)->tensors[FLOW_VALUE],
                        buffers_of(c, i)->slope};
}

static void set_ends(const Connection *c, Flow flow, Tensor *below, Tensor *above) {
    buffers_of(c, c->link->below)->tensors[flow] = below;
    buffers_of(c, c->link->above)->tensors[flow] = above;
}

static void complete(const Call *call, const Tensor *result, Tensor *out, Epilogue epilogue) {
    if (result != out || epilogue.bias || epilogue.plus || epilogue.activation != ACTIVATION_LINEAR ||
        epilogue.slope || epilogue.gate.positive || epilogue.gate.times)
        tensor_finish(call->slice, result, out, epilogue);
}

static void apply_node(const Connection *c, int i, Route route, Flow flow, Epilogue epilogue) {
    Call call = call_at(c, i, route, 0);
    NodeBuffers *buffers = buffers_of(c, i);
    const Op *op = call.node->op;
    Tensor *in[MAX_INPUTS];
    for (int k = 0; k < call.node->inputs; k++)
        in[k] = buffers_of(c, call.node->in[k])->tensors[flow];
    if (route == ROUTE_UP) {
        call.first_use = buffers->step != c->pass->step;
        buffers->step = c->pass->step;
    }
    count(c, &call);
    op->apply(&call, in, buffers->tensors[flow], op->apply_finishes ? epilogue : PLAIN);
    if (!op->apply_finishes)
        complete(&call, buffers->tensors[flow], buffers->tensors[flow], epilogue);
}

void connection_up(const Connection *c, Tensor *below, Tensor *above, Epilogue epilogue) {
    const int last = c->link->above;
    assert(!epilogue.plus && !epilogue.bias);
    set_ends(c, FLOW_VALUE, below, above);
    const bool rectifies_early = epilogue.activation == ACTIVATION_RELU && node_at(c, last)->op->selects &&
                                 last - 1 > c->link->below && !c->network->wiring.biased;
    for (int i = c->link->below + 1; i < last; i++) {
        const Prediction result = result_at(c, i);
        const bool early = rectifies_early && i == last - 1 && result.activation == ACTIVATION_LINEAR;
        apply_node(c, i, ROUTE_UP, FLOW_VALUE, early ? epilogue : finish_as(&result));
        epilogue = early ? PLAIN : epilogue;
    }
    apply_node(c, last, ROUTE_UP, FLOW_VALUE, epilogue);
}

/* What comes back to a node is summed over its readers, and the last of them finishes it. */
static void backward_to_input(const Connection *c, const Call *call, int i, int input, Flow flow,
                              Epilogue at_end) {
    const int target = call->node->in[input];
    const NodeBuffers *buffers = buffers_of(c, target);
    const Prediction result = result_at(c, target);
    const Op *op = call->node->op;
    Tensor *out = buffers->tensors[flow], *from = buffers_of(c, i)->tensors[flow];
    Epilogue epilogue = i != buffers->lowest_reader ? PLAIN
                        : target == c->link->below  ? at_end
                                                    : finish_gated(slope_of(&result));
    epilogue.plus = i != buffers->highest_reader ? out : NULL;
    count(c, call);
    if (op->adjoint_finishes) {
        op->adjoint(call, input, from, out, epilogue);
        return;
    }
    Tensor *unfinished = epilogue.plus ? buffers->spare : out;
    op->adjoint(call, input, from, unfinished, PLAIN);
    complete(call, unfinished, out, epilogue);
}

/* With no tensor at the lower end, it stops at the lowest node that has parameters. */
static void backward(const Connection *c, Route route, Flow flow, float scale, Epilogue at_end) {
    const int lowest =
        buffers_of(c, c->link->below)->tensors[flow] ? c->link->below : c->link->lowest_trained;
    assert(!at_end.plus);
    for (int i = c->link->above; i > c->link->below && i >= lowest; i--) {
        Call call = call_at(c, i, ROUTE_UP, scale);
        const Node *node = call.node;
        call.with_adjoint = node->in[0] >= lowest;
        if (scale != 0 && node->op->gradient) {
            count(c, &call);
            node->op->gradient(&call, call.read, buffers_of(c, i)->tensors[flow]);
        }
        call.route = route;
        for (int k = 0; k < node->inputs; k++)
            if (node->in[k] >= lowest)
                backward_to_input(c, &call, i, k, flow, at_end);
    }
}

void connection_back(const Connection *c, Tensor *below, Tensor *error, float scale, Tensor *out,
                     Epilogue epilogue) {
    if (below)
        buffers_of(c, c->link->below)->tensors[FLOW_VALUE] = below;
    set_ends(c, FLOW_ERROR, out, error);
    backward(c, ROUTE_UP_ADJOINT, FLOW_ERROR, scale, epilogue);
}

void connection_down(const Connection *c, Tensor *above, Tensor *below, Epilogue epilogue) {
    assert(!c->link->obstacle);
    set_ends(c, FLOW_DOWN, below, above);
    backward(c, ROUTE_DOWN, FLOW_DOWN, 0, epilogue);
}

void connection_down_adjoint(const Connection *c, Tensor *below, Tensor *above, Epilogue epilogue) {
    assert(!c->link->obstacle && !epilogue.plus);
    set_ends(c, FLOW_ERROR, below, above);
    for (int i = c->link->below + 1; i <= c->link->above; i++)
        apply_node(c, i, ROUTE_DOWN_ADJOINT, FLOW_ERROR, i == c->link->above ? epilogue : PLAIN);
}

/* Each node's gradient joins what comes down to it from `above` with what comes up to it from the error. */
void connection_down_gradient(const Connection *c, Tensor *above, Tensor *error, float scale) {
    connection_down(c, above, NULL, PLAIN);
    set_ends(c, FLOW_ERROR, error, NULL);
    for (int i = c->link->below + 1; i <= c->link->highest_trained; i++) {
        const Call call = call_at(c, i, ROUTE_DOWN, scale);
        if (call.node->op->gradient) {
            count(c, &call);
            call.node->op->gradient(&call, buffers_of(c, i)->tensors[FLOW_DOWN],
                                    buffers_of(c, call.node->in[0])->tensors[FLOW_ERROR]);
        }
        if (i < c->link->highest_trained)
            apply_node(c, i, ROUTE_DOWN_ADJOINT, FLOW_ERROR, PLAIN);
    }
}
