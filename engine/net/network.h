/* A network's parameters: which exist, their names, and their starting values. */
#pragma once

#include "base/safetensors.h"
#include "net/architecture.h"

extern const Setting network_settings[];

/* What a rule asks of every link. */
typedef struct {
    bool biased;
    bool goes_down; /* the way down learns */
    bool down_only; /* and the way up neither learns nor has biases */
    bool reshaped;
    bool untied;           /* beside each w is a second matrix v, for the way down */
    bool v_carries_errors; /* down* goes through v, not w */
    bool v_follows_w;      /* it learns from w's gradient */
    bool v_starts_as_w;
    Stretch stretch; /* how the way down undoes pooling */
    int shared_moments, moments_per_route;
    int turns; /* as in a WeightsSpec, for the parameters that do not say */
} Wiring;

typedef enum { START_CONSTANT, START_DRAWN, START_POSITIVE } Start;

typedef struct {
    const char *sort; /* "w" is named w3 in link 3, and w3_2 if it is that link's second */
    int link, ordinal;
    WeightsSpec spec;
    Start start;
    float constant;
    int stream;     /* tells a link's draws apart; part of the arithmetic */
    bool residual;  /* it starts smaller, so that a deep sum stays in range */
    bool decays;    /* under weight_decay and l2 */
    bool statistic; /* stored, but neither trained nor counted */
    Weights **home; /* where a node wants the weights, once they exist; or NULL */
    bool frozen;    /* the optimizer leaves it alone */
    Shape units;    /* if given, a flat array stands for a layer of this shape */

    char name[58]; /* made from the sort, unless it is given */
    Weights *weights;
} Parameter;

struct Network {
    Backend *backend;
    Architecture architecture;
    Wiring wiring;
    int parameter_count;
    Parameter *parameters;
    long long trained_numbers;
};

#define each_parameter(p, network)                                                                          \
    for (Parameter * (p) = (network)->parameters; (p) < (network)->parameters + (network)->parameter_count; \
         (p)++)

/* A number for each channel, which starts at 0 and learns along `route`. */
Parameter channel_parameter(const char *sort, int link, int ordinal, Shape shape, Route route,
                            Weights **home);

/* Lists a parameter, without allocating it. */
void network_declare(Network *network, Parameter parameter);

/* Fits the architecture to the image, and lists its nodes' parameters. */
bool network_fit(Network *network, Shape image, Error *error);

/* Creates the listed parameters in the back end, which the network then owns. */
void network_create(Network *network, Backend *backend);
void network_destroy(Network *network);

/* Draws the starting values, or reads them from `init_from`. */
bool network_start(Network *network, const json_t *settings, Error *error);

/* With `moments`, the optimizer's state goes along, as NAME.m1, NAME.m2 and so on. */
void network_export(const Network *network, bool moments, ArrayFile *file);
bool network_import(Network *network, bool moments, const ArrayFile *file, Error *error);
bool network_load(Network *network, const char *path, Error *error);
