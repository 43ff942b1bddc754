/* For rules whose state x is what comes before f: a layer is predicted as W f(x), not as f(W y). */
#pragma once

#include "learn/passes.h"

typedef struct {
    Lane *lane;
    Tensor **x;
    Prediction *f; /* f(x) and f'(x) */
    Tensor **e;    /* the error of the prediction from below */
} Potentials;

/* `first` is f for the image. Hidden layers have the network's own, and layer L has none. */
Potentials potentials_create(Lane *lane, Activation first);

/* Brings f[l] up to date with x[l]. */
void potentials_activate(const Potentials *potentials, int l);

/* Link l's linear predictions from f: of layer l + 1, and of layer l. Each returns `out`. */
Tensor *potentials_up(const Potentials *potentials, int l, Tensor *out);
Tensor *potentials_down(const Potentials *potentials, int l, Tensor *out);

/* One pass up from the image. Points lane->y at f(x), and guesses. */
void potentials_forward(const Potentials *potentials);
