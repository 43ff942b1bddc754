/* A network's parameters: which exist, their names, and their starting values. */
#pragma once

#include "base/safetensors.h"
#include "net/layers.h"

extern const Setting network_settings[];

/* What a link can have. A weights file names each by a letter and the link's number. */
typedef enum {
    SLOT_W,         /* w */
    SLOT_V,         /* v: a second matrix, shaped like w, for the way down */
    SLOT_BIAS,      /* b */
    SLOT_DOWN_BIAS, /* c */
    SLOT_GAIN,      /* g: a factor for each channel above, starting at 1 */
    SLOT_BLEND,     /* a: likewise, starting at 1/2 */
    SLOT_LATERAL,   /* p: a square matrix on the layer above, starting positive */
    SLOT_COUNT,
} Slot;

typedef struct {
    bool present[LAYER_SLOTS][SLOT_COUNT];
    bool learns[SLOT_COUNT][DIRECTIONS];
    bool reshaped;
    bool v_carries_errors; /* down* goes through v, not w */
    bool v_starts_as_w;
    Stretch stretch; /* how the way down undoes pooling */
    int shared_moments, moments_per_route;
} Wiring;

typedef struct {
    char name[16];
    int link;
    Slot slot;
    WeightsSpec spec;
    Weights *weights;
} Parameter;

typedef struct {
    Backend *backend;
    Architecture architecture;
    Wiring wiring;
    int parameter_count;
    Parameter parameters[MAX_LINKS * SLOT_COUNT];
    Weights *links[LAYER_SLOTS][SLOT_COUNT]; /* NULL where absent */
} Network;

/* Lists the parameters of the architecture and wiring, without allocating them. Returns how many numbers. */
long long network_list(Network *network);

/* Creates the listed parameters, and draws or reads their starting values. */
bool network_create(Network *network, Backend *backend, const json_t *settings, Error *error);

/* With `moments`, the optimizer's state goes along, as NAME.m1, NAME.m2 and so on. */
void network_export(const Network *network, bool moments, ArrayFile *file);
bool network_import(Network *network, bool moments, const ArrayFile *file, Error *error);
bool network_load(Network *network, const char *path, Error *error);
