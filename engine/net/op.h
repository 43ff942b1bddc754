/* An operation: one file in ops/, which defines NAME_op. The notation, `dbpc net` and the generic tests all
 * follow from this descriptor. */
#pragma once

#include "backend/backend.h"

typedef struct Op Op;
typedef struct Network Network;

enum { MAX_INPUTS = 8, MAX_NUMBERS = 4, MAX_NODE_WEIGHTS = 4, MAX_WORD = 40 };
enum { MAX_UNITS = 65536, MAX_CHANNELS = 2048, MAX_KERNEL = 15, MAX_STRIDE = 64, MAX_WINDOW = 64 };

/* What the word `f` names, until the notation puts the `activation` setting in its place. */
#define ACTIVATION_OF_SETTING ACTIVATION_COUNT

/* One use of an operation in a network. Node 0 is the image. */
typedef struct {
    const Op *op;
    char word[MAX_WORD];         /* as the user wrote it */
    int variant;                 /* which of the operation's names that has */
    double numbers[MAX_NUMBERS]; /* as the operation lists them */
    int in[MAX_INPUTS], inputs;
    Activation activation; /* f of its result */
    int link;
    int ordinal;   /* among its link's nodes with parameters of the same sort, from 1 */
    bool flat;     /* it has no rows and columns */
    bool unbiased; /* whatever `bias` says */
    bool residual; /* a skip is added to its result */

    /* Once fitted. */
    Shape input_shape, shape;
    double multiply_adds; /* for an image, by the direct method */

    Weights *weights[MAX_NODE_WEIGHTS];
} Node;

/* Only training measures a batch and drops units. A trial does so too, but leaves no trace. */
typedef enum { MODE_TEST, MODE_TRAIN, MODE_TRIAL } Mode;

/* What all nodes share while a slice goes through them. */
typedef struct {
    const Slice *slice;
    Mode mode;
    long long step;       /* counts the rule's steps; a step may apply a node many times */
    uint64_t *keys;       /* of each sample's random draws in this step */
    double multiply_adds; /* a running count */
} Pass;

/* The arguments that every verb has. */
typedef struct {
    const Slice *slice;
    const Pass *pass;
    const Network *network;
    const Node *node;
    Route route;
    Tensor *read;      /* the first input, as the way up last saw it */
    bool first_use;    /* in this step */
    void *state;       /* from `create` */
    float scale;       /* of the gradients that are wanted, or 0 */
    bool with_adjoint; /* which then follows `gradient`, and may do the work of both */
} Call;

/* A number in a word, after its prefix: conv16k5 has "" and "k". One whose range is empty is a flag. */
typedef struct {
    const char *prefix, *meaning;
    double low, high;
    double default_value; /* NAN if it must be given */
    bool fractional;
} Number;

typedef enum {
    PLACE_BEGINS,   /* a layer, which ends in f */
    PLACE_JOINS,    /* the layer before it, ahead of that one's f */
    PLACE_ENDS,     /* the layer before it, by naming its f */
    PLACE_PRECEDES, /* the next layer, after the last one's f */
    PLACE_MERGES,   /* the branches in its brackets, ahead of their common f */
} Place;

struct Op {
    const char *names; /* separated by spaces */
    const char *usage; /* for messages */
    Number numbers[MAX_NUMBERS];
    Place place;
    const char *examples[4]; /* words that follow "conv4", for the generic tests */

    bool needs_maps, flattens;
    bool couples_samples; /* so that it needs whole batches */
    bool nonlinear;       /* so that its link has no way down */
    bool takes_bias;      /* in place of the layer that it joins */
    bool selects;         /* largest values, so that ReLU may as well come before it */

    /* These verbs take an Epilogue. The others get PLAIN, and their caller does the rest. */
    bool apply_finishes, adjoint_finishes;

    /* Optional: checks the numbers, and prepares the node as soon as it is read. */
    bool (*read)(Node *node, Error *error);

    /* Optional: sets the node's shape, which starts as its first input's, and its cost. */
    bool (*fit)(Node *node, const Shape *in, Error *error);

    /* Optional: declares its parameters, and creates what a thread needs to work on it. */
    void (*declare)(Network *network, Node *node);
    void *(*create)(Backend *backend, const Node *node);

    /* Along ROUTE_UP, or ROUTE_DOWN_ADJOINT. */
    void (*apply)(const Call *call, Tensor *const *in, Tensor *out, Epilogue epilogue);

    /* Along ROUTE_UP_ADJOINT, or ROUTE_DOWN: to one of the inputs. */
    void (*adjoint)(const Call *call, int input, Tensor *from, Tensor *out, Epilogue epilogue);

    /* With parameters: adds scale * d<error, map(in)>/dW, for the map of ROUTE_UP or ROUTE_DOWN. */
    void (*gradient)(const Call *call, Tensor *in, Tensor *error);
};

/* Ends with NULL. */
extern const Op *const ops[];

static inline bool node_is_dense(const Node *node) {
    return node->op->place == PLACE_BEGINS && node->op->flattens;
}
