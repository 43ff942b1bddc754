/* The tensors behind a Connection. */
#pragma once

#include "net/connection.h"

/* What flows through a link. A node has a tensor for each. */
typedef enum {
    FLOW_VALUE, /* on the way up */
    FLOW_ERROR, /* on either adjoint */
    FLOW_DOWN,  /* on the way down */
    FLOWS,
} Flow;

typedef struct {
    Tensor *tensors[FLOWS]; /* at the link's two ends, these are the caller's */
    Tensor *slope;
    Tensor *spare; /* for a result that is still to be added to one of those */
    int lowest_reader, highest_reader;
    long long step; /* in which it was last applied */
    void *state;
} NodeBuffers;

struct Connection {
    Pass *pass;
    const Network *network;
    const Link *link;
    NodeBuffers *buffers; /* from link->below to link->above */
};

static inline NodeBuffers *buffers_of(const Connection *connection, int node) {
    return &connection->buffers[node - connection->link->below];
}
