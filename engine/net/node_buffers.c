/* Creating connections. Only values last from one call to the next, so the links share all other memory. */
#include "net/node_buffers.h"

#include "base/memory.h"

#include <stdlib.h>

/* Memory that serves several shapes in turn. */
typedef struct {
    Shape largest;
    Tensor *storage[FLOWS];
} Shared;

static void make_room(const Backend *backend, Shared *shared, Shape shape) {
    if (!shared->largest.channels ||
        tensor_footprint(backend, shape) > tensor_footprint(backend, shared->largest))
        shared->largest = shape;
}

static Tensor *view_of(Backend *backend, Shared *shared, Flow kind, Shape shape) {
    if (!shared->storage[kind])
        shared->storage[kind] = tensor_create(backend, shared->largest);
    return tensor_view(backend, shared->storage[kind], shape);
}

static void find_readers(const Connection *connection) {
    for (int i = connection->link->below + 1; i <= connection->link->above; i++) {
        const Node *node = &connection->network->architecture.nodes[i];
        for (int k = 0; k < node->inputs; k++) {
            NodeBuffers *input = buffers_of(connection, node->in[k]);
            input->lowest_reader = input->lowest_reader ? input->lowest_reader : i;
            input->highest_reader = i;
        }
    }
}

/* shared[k] serves the k-th node of every link, and shared[0] all the spares. */
static void fill_buffers(const Connection *connection, Shared *shared) {
    const Architecture *architecture = &connection->network->architecture;
    const Link *link = connection->link;
    Backend *backend = connection->network->backend;
    find_readers(connection);
    for (int i = link->below; i <= link->above; i++) {
        const Node *node = &architecture->nodes[i];
        NodeBuffers *buffers = buffers_of(connection, i);
        if (i > link->below && node->op->create)
            buffers->state = node->op->create(backend, node);
        if (i < link->above && link->above > link->below + 1)
            buffers->spare = view_of(backend, shared, FLOW_ERROR, node->shape);
        if (i == link->below || i == link->above)
            continue;
        const Prediction result = prediction_create(backend, node->shape, node->activation);
        buffers->tensors[FLOW_VALUE] = result.value;
        buffers->slope = result.slope;
        buffers->tensors[FLOW_ERROR] = view_of(backend, &shared[i - link->below], FLOW_ERROR, node->shape);
        if (!link->obstacle)
            buffers->tensors[FLOW_DOWN] = view_of(backend, &shared[i - link->below], FLOW_DOWN, node->shape);
    }
}

Connection **connections_create(const Network *network, Pass *pass, Owner *owner) {
    const Architecture *architecture = &network->architecture;
    Shared *shared = allocate(architecture->node_count, sizeof *shared);
    for (const Link *link = architecture->links + 1; link < architecture->links + architecture->layers;
         link++)
        for (int i = link->below; i < link->above && link->above > link->below + 1; i++) {
            make_room(network->backend, &shared[i - link->below], architecture->nodes[i].shape);
            make_room(network->backend, shared, architecture->nodes[i].shape);
        }
    Connection **connections = owned(owner, architecture->layers, sizeof(Connection *));
    for (int l = 1; l < architecture->layers; l++) {
        const Link *link = &architecture->links[l];
        connections[l] = owned(owner, 1, sizeof(Connection));
        *connections[l] = (Connection){pass, network, link,
                                       owned(owner, link->above - link->below + 1, sizeof(NodeBuffers))};
        fill_buffers(connections[l], shared);
    }
    free(shared);
    return connections;
}
