#include "learn/potentials.h"

Potentials potentials_create(Lane *lane, Activation first) {
    const int L = lane->L;
    const Potentials self = {lane, lane_tensors(lane, 1, L), lane_allocate(lane, L + 1, sizeof(Prediction)),
                             lane_tensors(lane, 1, L)};
    for (int l = 1; l <= L; l++)
        self.f[l] = lane_prediction(lane, l,
                                    l == 1  ? first
                                    : l < L ? activation_at(lane->learner, l)
                                            : ACTIVATION_LINEAR);
    return self;
}

void potentials_activate(const Potentials *self, int l) {
    tensor_finish(&self->lane->slice, self->x[l], self->f[l].value, finish_as(&self->f[l]));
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
