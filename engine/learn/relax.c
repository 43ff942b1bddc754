#include "learn/relax.h"

#include "base/memory.h"

const Setting relax_settings[] = {
    {"iterations", SETTING_INTEGER, "20", "steps of representation learning", .high = 100000},
    {"lr_y", SETTING_REAL, "0.1", "the activities' learning rate", .high = 100},
    {"momentum_y", SETTING_REAL, "0", "momentum on the activities", .high = 1},
    {"probes", SETTING_WORDS, "", "further measurements after each epoch",
     .choices = "energy angle dead cost"},
    {0},
};

Relaxation *relax_create(Lane *lane, bool live, float lambda_f, float lambda_b, bool feedback) {
    Relaxation *self = allocate(1, sizeof *self);
    *self = (Relaxation){lane, live, .lambda_f = lambda_f, .lambda_b = lambda_b};
    for (int l = 1; l < lane->L; l++) {
        self->moving[l + 1] = lane_tensor(lane, l + 1, live);
        if (feedback)
            self->r[l] = lane_prediction(lane, l, activation_down(lane, l), false);
        if (setting_real(lane->settings, "momentum_y") != 0)
            self->velocity[l + 1] = lane_tensor(lane, l + 1, false);
    }
    return self;
}

/* The part of an activity that y leaves out. */
static Term shift(const Relaxation *self, int l, float scale) {
    return (Term){scale, !self->live && self->moved[l] ? self->moving[l] : NULL, NULL};
}

/* e_l (eq. 3). It has no tensor until an error reaches the layer, and no work is spent on it. */
static Term error_up(const Relaxation *self, int l, float scale) {
    const Lane *lane = self->lane;
    if (l > 1 && lane->y[l] != lane->p[l].value)
        return (Term){scale, lane->y[l], lane->p[l].value};
    return shift(self, l, scale);
}

/* b_l (eq. 4), apart from the shift. */
static Term error_down(const Relaxation *self, int l, float scale) {
    return (Term){scale, self->r[l].value ? self->lane->y[l] : NULL, self->r[l].value};
}

/* d_l, or NULL if it is zero. */
static Tensor *gated_up(const Relaxation *self, int l, Tensor *out) {
    if (!error_up(self, l, 1).tensor)
        return NULL;
    MIX(self->lane, out, slope_of(&self->lane->p[l]), error_up(self, l, 1));
    return out;
}

/* c_l */
static Tensor *gated_down(const Relaxation *self, int l, Tensor *out) {
    MIX(self->lane, out, slope_of(&self->r[l]), error_down(self, l, 1), shift(self, l, 1));
    return out;
}

/* Unless it drives the activities, r is needed only at the end. */
static bool tracks_feedback(const Relaxation *self) {
    return self->r[1].value && (self->lambda_b != 0 || self->lane->watch);
}

static void show(const Relaxation *self) {
    Lane *lane = self->lane;
    for (int l = 1; lane->watch && l <= lane->L; l++)
        lane->watch(lane, self->iteration, l, error_up(self, l, 1),
                    self->r[l].value ? (Term[]){error_down(self, l, 1), shift(self, l, 1)} : NULL);
}

void relax_begin(Relaxation *self, bool clamped) {
    Lane *lane = self->lane;
    self->top = clamped ? lane->L - 1 : lane->L;
    self->iteration = 0;
    if (clamped)
        lane->y[lane->L] = lane->label;
    for (int l = 1; l < lane->L; l++) {
        self->moved[l + 1] = false;
        if (tracks_feedback(self))
            predict_down(lane, l, lane->y[l + 1], &self->r[l]); /* eq. 2 */
    }
    show(self);
}

/* Equations 5 and 6, given the messages from the links above and below. */
static void move_layer(Relaxation *self, int l, const Tensor *from_above, const Tensor *from_below) {
    Lane *lane = self->lane;
    const float rate = (float)setting_real(lane->settings, "lr_y");
    const float forward_rate = rate * self->lambda_f, back_rate = rate * self->lambda_b;
    const float own_back_rate = l < lane->L ? -back_rate : 0;
    const Term position = self->live ? (Term){1, lane->y[l], NULL} : shift(self, l, 1);
    Term terms[] = {
        {forward_rate, from_above, NULL},   error_up(self, l, -forward_rate), {back_rate, from_below, NULL},
        error_down(self, l, own_back_rate), shift(self, l, own_back_rate),    position,
    };
    if (self->velocity[l]) {
        const float momentum = self->moved[l] ? (float)setting_real(lane->settings, "momentum_y") : 0;
        terms[COUNT_OF(terms) - 1] = (Term){momentum, self->velocity[l], NULL};
        tensor_mix(&lane->slice, self->velocity[l], UNGATED, terms, COUNT_OF(terms));
        MIX(lane, self->moving[l], UNGATED, position, {1, self->velocity[l]});
    } else {
        tensor_mix(&lane->slice, self->moving[l], UNGATED, terms, COUNT_OF(terms));
    }
    self->moved[l] = true;
    if (self->live)
        lane->y[l] = self->moving[l];
}

/* All layers move at once. Going upwards, only c must be saved before its layer changes. */
void relax_move(Relaxation *self) {
    Lane *lane = self->lane;
    const bool feedback = self->lambda_b != 0;
    Tensor *c = feedback ? gated_down(self, 1, lane->work[1][1]) : NULL;
    for (int l = 2; l <= self->top; l++) {
        Tensor *from_above = NULL, *from_below = NULL;
        Tensor *d = l < lane->L ? gated_up(self, l + 1, lane->work[0][l + 1]) : NULL;
        if (d)
            connection_up_adjoint(&lane->connections[l], d, from_above = lane->work[2][l]);
        if (c)
            connection_down_adjoint(&lane->connections[l - 1], c, from_below = lane->work[0][l]);
        if (feedback && l < self->top)
            c = gated_down(self, l, lane->work[1][l]);
        if (from_above || from_below || error_up(self, l, 1).tensor)
            move_layer(self, l, from_above, from_below);
    }
    self->iteration++;
}

void relax_predict(Relaxation *self, bool weights_changed) {
    Lane *lane = self->lane;
    for (int l = 2; weights_changed && l <= self->top; l++)
        if (lane->y[l] == lane->p[l].value) {
            MIX(lane, self->moving[l], UNGATED, {1, lane->y[l]});
            lane->y[l] = self->moving[l];
        }
    for (int l = 1; self->live && l <= lane->L; l++) {
        const bool stale = weights_changed || self->moved[l];
        if (stale && l < lane->L)
            predict_up(lane, l, lane->y[l], &lane->p[l + 1]); /* eq. 1 */
        if (stale && l > 1 && tracks_feedback(self))
            predict_down(lane, l - 1, lane->y[l], &self->r[l - 1]); /* eq. 2 */
    }
    show(self);
}

void relax(Relaxation *self) {
    for (long long left = setting_integer(self->lane->settings, "iterations"); left > 0; left--) {
        relax_move(self);
        relax_predict(self, false);
    }
}

void relax_finish(Relaxation *self) {
    Lane *lane = self->lane;
    for (int l = 2; !self->live && l <= self->top; l++)
        if (self->moved[l]) {
            MIX(lane, self->moving[l], UNGATED, {1, lane->y[l]}, {1, self->moving[l]});
            lane->y[l] = self->moving[l];
        }
}

void relax_classify(Relaxation *self, int l) {
    Lane *lane = self->lane;
    Tensor *d = gated_up(self, l + 1, lane->work[0][l + 1]);
    if (d)
        learn_up(lane, l, lane->y[l], d, 1);
}

void relax_reconstruct(Relaxation *self, int l, float gain) {
    Lane *lane = self->lane;
    if (!tracks_feedback(self))
        predict_down(lane, l, lane->y[l + 1], &self->r[l]);
    learn_down(lane, l, lane->y[l + 1], gated_down(self, l, lane->work[0][l]), gain);
}

/* The loop itself, on one number for each layer. */
void relax_gains(int L, int iterations, double rate, double *gains) {
    for (int l = 1; l <= L; l++)
        gains[l] = l == L;
    for (int t = 0; t < iterations; t++)
        for (int l = 2; l < L; l++)
            gains[l] += rate * (gains[l + 1] - gains[l]);
}
