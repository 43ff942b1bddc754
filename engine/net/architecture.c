#include "net/architecture.h"

#include "base/memory.h"
#include "net/notation.h"

#include <stdlib.h>

/* One image's values at one node, so that every index fits an int. */
static const size_t MOST_VALUES = (size_t)1 << 28;

bool architecture_blame(const Node *node, Error *error) {
    error_place(error, "layers: layer %d", node->link + 1);
    return false;
}

static void describe_link(Architecture *architecture, Link *link) {
    for (int i = link->below + 1, products = 0, others = 0; i <= link->above; i++) {
        Node *node = &architecture->nodes[i];
        const bool bends = node->op->nonlinear || (i < link->above && node->activation != ACTIVATION_LINEAR);
        if (bends && !link->obstacle)
            link->obstacle = i;
        if (node->op->gradient) {
            node->ordinal = node->op->place == PLACE_BEGINS ? ++products : ++others;
            link->lowest_trained = link->lowest_trained ? link->lowest_trained : i;
            link->highest_trained = i;
        }
        architecture->has_maps |= node->op->needs_maps;
        architecture->couples_samples |= node->op->couples_samples;
    }
    if (!link->lowest_trained)
        link->lowest_trained = link->above + 1;
}

bool architecture_read(Architecture *architecture, const char *notation, Activation hidden, Error *error) {
    *architecture = (Architecture){0};
    if (!notation_read(notation, hidden, architecture, error)) {
        error_place(error, "layers");
        return false;
    }
    architecture->links = allocate(architecture->layers, sizeof(Link));
    architecture->shapes = allocate(architecture->layers + 1, sizeof(Shape));
    for (int i = 1; i < architecture->node_count; i++)
        architecture->links[architecture->nodes[i].link].above = i;
    for (int l = 1; l < architecture->layers; l++) {
        architecture->links[l].below = architecture->links[l - 1].above;
        describe_link(architecture, &architecture->links[l]);
    }
    return true;
}

void architecture_free(Architecture *architecture) {
    free(architecture->nodes);
    free(architecture->links);
    free(architecture->shapes);
    *architecture = (Architecture){0};
}

bool architecture_check_classifier(const Architecture *architecture, Error *error) {
    return node_is_dense(&architecture->nodes[architecture->node_count - 1]) ||
           bad_input(error, "layers: the last layer of a classifier must be a dense one, such as fc10");
}

static bool fit_node(const Architecture *architecture, Node *node, Error *error) {
    Shape in[MAX_INPUTS] = {{0}};
    for (int i = 0; i < node->inputs; i++)
        in[i] = architecture->nodes[node->in[i]].shape;
    node->shape = node->input_shape = in[0];
    if (node->op->fit && !node->op->fit(node, in, error))
        return false;
    return shape_size(node->shape) <= MOST_VALUES ||
           bad_input(error, "'%s' gives %zu values for an image, and the limit is %zu", node->word,
                     shape_size(node->shape), MOST_VALUES);
}

bool architecture_fit(Architecture *architecture, Shape image, Error *error) {
    architecture->nodes[0].shape = architecture->shapes[1] =
        architecture->has_maps ? image : (Shape){(int)shape_size(image), 1, 1};
    for (Node *node = architecture->nodes + 1; node < architecture->nodes + architecture->node_count;
         node++) {
        if (!fit_node(architecture, node, error))
            return architecture_blame(node, error);
        architecture->links[node->link].multiply_adds += node->multiply_adds;
        architecture->shapes[node->link + 1] = node->shape;
    }
    return true;
}
