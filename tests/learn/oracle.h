/* A small dense network in double precision, whose derivatives all come from finite differences. A test
 * states a rule's energy, and nothing of how the rule computes. */
#pragma once

#include "learn/rig.h"

enum { UNITS = 6, DEPTH = 5 };
#define ORACLE_LAYERS "layers=fc5 fc4 fc3; init=normal; init_std=0.6"
static const Shape ORACLE_IMAGE = {1, 2, 3};

typedef double Layer[UNITS];

/* The sorts of parameter w, v, b, c and p. */
typedef enum { SLOT_W, SLOT_V, SLOT_BIAS, SLOT_DOWN_BIAS, SLOT_LATERAL, SLOT_COUNT } Slot;
Slot slot_of(const Parameter *parameter);

typedef struct {
    int L, sizes[DEPTH];
    bool untied;
    double parameters[SLOT_COUNT][DEPTH][UNITS * UNITS]; /* by slot and link, as in a weights file */
    Layer x[SAMPLES][DEPTH], labels[SAMPLES];
    double up, down; /* factors, for an energy to use as it likes */
} Oracle;

typedef double (*Function)(double);
typedef double (*Energy)(const Oracle *, int sample);

double identity(double x);
double sigmoid(double x);

/* Copies the rig's weights, images and labels. */
Oracle oracle_of(const Rig *rig);

/* out = after(W before(in) + bias), across link l. */
void oracle_up(const Oracle *oracle, int l, Function before, const double *in, Function after, double *out);
void oracle_down(const Oracle *oracle, int l, Function before, const double *in, Function after, double *out);
double half_squared_gap(const Oracle *oracle, int l, const double *a, const double *b);

/* The derivative of the energy, summed over samples, by one of the oracle's own numbers. */
double slope_by(Oracle *oracle, Energy energy, double *number);

/* Gradient descent on layers `lowest` to `highest`, all at once. `velocity` starts at zero. */
void oracle_relax(Oracle *oracle, Energy energy, int lowest, int highest, double rate, double momentum,
                  Layer velocity[SAMPLES][DEPTH]);

/* The rig's gradient along a route is the energy's; its weights are the oracle's; and so are its activities.
 */
void assert_gradients(const Rig *rig, Route route, Oracle *oracle, Energy energy);
void assert_weights(const Rig *rig, const Oracle *oracle);
void assert_layer(const Rig *rig, const Tensor *tensor, const Oracle *oracle, int l);
