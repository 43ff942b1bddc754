/* A network's nodes in the order of evaluation. A layer is a node whose activity rules may move, and a link
 * is all between two layers. Both count from 1, as in the paper: link l joins layer l to l + 1. */
#pragma once

#include "net/op.h"

enum { MAX_LINKS = 1024, MAX_NODES = 16384, MAX_NESTING = 16 };

typedef struct {
    int below, above; /* the layers' nodes; the link's own are below + 1 to above */
    int lowest_trained, highest_trained;
    int obstacle; /* a node that leaves it no way down, or 0 */
    double multiply_adds;
} Link;

typedef struct {
    int layers; /* L */
    int node_count;
    Node *nodes;
    Link *links;
    Shape *shapes; /* by layer, once fitted */
    int skips;
    bool has_maps, couples_samples;
} Architecture;

/* Reads "conv16 conv32k5 pool2 2*res(conv32) avg fc10"; docs/networks.md has the notation. Layers that name
 * no f get `hidden`. Free the result even after a failure. */
bool architecture_read(Architecture *architecture, const char *notation, Activation hidden, Error *error);
void architecture_free(Architecture *architecture);

/* Refuses a network whose last layer could not hold a score for each class. */
bool architecture_check_classifier(const Architecture *architecture, Error *error);

/* Works out every shape from the image's. */
bool architecture_fit(Architecture *architecture, Shape image, Error *error);

/* Puts "layers: layer 3: " before the message. Always false. */
bool architecture_blame(const Node *node, Error *error);
