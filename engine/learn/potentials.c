#include "learn/potentials.h"

void potentials_create(Potentials *self, Lane *lane, Activation first) {
    self->lane = lane;
    for (int l = 1; l <= lane->L; l++) {
        const Activation activation = l == 1        ? first
                                      : l < lane->L ? lane->learner->hidden
                                                    : ACTIVATION_LINEAR;
        self->x[l] = lane_tensor(lane, l, false);
        self->f[l] = lane_prediction(lane, l, activation, true);
        self->e[l] = lane_tensor(lane, l, false);
    }
}

void potentials_activate(const Potentials *self, int l) {
    const Prediction *f = &self->f[l];
    MIX(self->lane, f->value, UNGATED, {1, self->x[l]});
    tensor_activate(&self->lane->slice, f->activation, f->value, f->slope);
}

Tensor *potentials_up(const Potentials *self, int l, Tensor *out) {
    predict_up(self->lane, l, self->f[l].value, &(Prediction){ACTIVATION_LINEAR, out});
    return out;
}

Tensor *potentials_down(const Potentials *self, int l, Tensor *out) {
    predict_down(self->lane, l, self->f[l + 1].value, &(Prediction){ACTIVATION_LINEAR, out});
    return out;
}

void potentials_forward(const Potentials *self) {
    Lane *lane = self->lane;
    MIX(lane, self->x[1], UNGATED, {1, lane->image});
    for (int l = 1; l <= lane->L; l++) {
        if (l > 1)
            potentials_up(self, l - 1, self->x[l]);
        potentials_activate(self, l);
        lane->y[l] = self->f[l].value;
    }
    guess(lane, self->x[lane->L]);
}
