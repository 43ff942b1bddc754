/* The tensors behind a Connection. */
#pragma once

#include "net/connection.h"

/* What a node holds on each journey through its link. */
typedef enum {
    HELD_VALUE, /* on the way up */
    HELD_ERROR, /* on either adjoint */
    HELD_DOWN,  /* on the way down */
    HELD_KINDS,
} Held;

typedef struct {
    Tensor *held[HELD_KINDS]; /* at the link's two ends, these are the caller's */
    Tensor *slope;
    Tensor *spare; /* for a result that is still to be added to what is held */
    int lowest_reader, highest_reader;
    long long step; /* in which it was last applied */
    void *state;
} Station;

struct Connection {
    Pass *pass;
    const Network *network;
    const Link *link;
    Station *stations; /* from link->below to link->above */
};

static inline Station *station_of(const Connection *connection, int node) {
    return &connection->stations[node - connection->link->below];
}
