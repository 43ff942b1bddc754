#include "learn/relax.h"

#include "base/memory.h"
#include "learn/stable_rates.h"

const Setting relax_settings[] = {
    {"iterations", SETTING_INTEGER, "20", "The number of iterations of inference for each batch.",
     .high = 100000, BY_EPOCH, .traits = AT_TEST_TIME | BETWEEN_EPOCHS,
     .needs = "training|generating|readout=settle training|generating|lambda_b", .examples = "0; 1; 3"},
    {"lr_y", SETTING_REAL, "0.1", "The learning rate of the activities.", .high = 100, BY_LINK,
     .label = "Activity learning rate", .symbol = "η_y", .traits = AT_TEST_TIME | BETWEEN_EPOCHS,
     .needs = "training|generating|readout=settle training|generating|lambda_b iterations|generating|probes",
     .examples = "0.05; 0.1"},
    {"momentum_y", SETTING_REAL, "0", "The momentum of the activities.", .high = 1, BY_LINK,
     .label = "Activity momentum", .symbol = "μ_y",
     .needs = "training|generating|readout=settle training|generating|lambda_b", .examples = "0; 0.3"},
    {0},
};

/* What becomes of layer L. */
typedef enum { OUTPUT_CLAMPED, OUTPUT_MOVES, OUTPUT_FOLLOWS } Output;

typedef struct {
    bool apart; /* y is no longer the prediction itself, but the label or a tensor of its own */
    bool moved; /* until then it has no error, and no work is spent on it */
} Progress;

struct Relaxation {
    Lane *lane;
    bool live, goes_down;
    const double *iterations, *lr_y, *momentum_y, *lambda_f, *lambda_b;

    StableRates *stable; /* or NULL */

    Output output;
    int top; /* the highest layer that moves */
    int iteration;
    Progress *progress;
    Watcher *watcher;

    Prediction *r; /* of each layer, from above */

    /* What moves: the activity if predictions are live, and its error if they are frozen. There y stays at
     * its start, because an error of 1e-6 would be lost in y - p. */
    Tensor **moving;
    Tensor **velocity;
    Tensor **d, **c, **from_above, **from_below; /* scratch */
    Tensor *has_label, *target;                  /* NULL if every image has a label */
};

Relaxation *relax_create(Lane *lane, bool live) {
    Learner *learner = lane->learner;
    const bool goes_down = learner->network.wiring.goes_down;
    const bool has_momentum = setting_real(learner->settings, "momentum_y") != 0;
    return LANE_KEEP(
        lane, Relaxation, lane, live, goes_down, .iterations = rate_named(learner, "iterations"),
        .lr_y = rate_named(learner, "lr_y"), .momentum_y = rate_named(learner, "momentum_y"),
        .lambda_f = goes_down ? rate_named(learner, "lambda_f") : rate_constant(learner, 1),
        .lambda_b = goes_down ? rate_named(learner, "lambda_b") : rate_constant(learner, 0),
        .progress = lane_allocate(lane, lane->L + 1, sizeof(Progress)),
        .r = goes_down ? lane_predictions_down(lane, false) : NULL, .moving = lane_tensors(lane, 2, lane->L),
        .velocity = has_momentum ? lane_tensors(lane, 2, lane->L) : NULL, .d = lane_scratch(lane, 1),
        .c = goes_down ? lane_scratch(lane, 1) : NULL, .from_above = lane_scratch(lane, 1),
        .from_below = goes_down ? lane_scratch(lane, 1) : NULL);
}

void relax_stabilise(Relaxation *self) {
    self->stable = stable_rates_create(self->lane);
}

void relax_accept_unlabelled(Relaxation *self) {
    const Lane *lane = self->lane;
    self->has_label = tensor_create(lane->learner->network.backend, (Shape){1, 1, 1});
    self->target = lane_tensor(lane, lane->L);
}

Tensor *relax_target(const Relaxation *self) {
    Lane *lane = self->lane;
    if (!self->target)
        return lane->label;
    tensor_sum_units(&lane->slice, lane->label, self->has_label);
    tensor_spread(&lane->slice, self->has_label, self->target);
    tensor_select(&lane->slice, self->target, lane->label, lane->p[lane->L].value, self->target);
    return self->target;
}

/* The part of an activity that y leaves out. */
static Term shift(const Relaxation *self, int l, double scale) {
    return (Term){(float)scale, !self->live && self->progress[l].moved ? self->moving[l] : NULL, NULL};
}

/* e_l (eq. 3) */
static Term error_up(const Relaxation *self, int l, double scale) {
    const Lane *lane = self->lane;
    return self->progress[l].apart ? (Term){(float)scale, lane->y[l], lane->p[l].value}
                                   : shift(self, l, scale);
}

/* b_l (eq. 4), apart from the shift. */
static Term error_down(const Relaxation *self, int l, double scale) {
    return self->goes_down && l < self->lane->L ? (Term){(float)scale, self->lane->y[l], self->r[l].value}
                                                : (Term){0};
}

/* d_l, or NULL if it is zero. */
static Tensor *gated_up(const Relaxation *self, int l) {
    if (!error_up(self, l, 1).tensor)
        return NULL;
    MIX(self->lane, self->d[l], slope_of(&self->lane->p[l]), error_up(self, l, 1));
    return self->d[l];
}

/* c_l */
static Tensor *gated_down(const Relaxation *self, int l) {
    MIX(self->lane, self->c[l], slope_of(&self->r[l]), error_down(self, l, 1), shift(self, l, 1));
    return self->c[l];
}

/* Unless it drives the activities, r is needed only at the end. */
static bool tracks_feedback(const Relaxation *self) {
    return self->goes_down && (*self->lambda_b != 0 || self->watcher);
}

static void show(const Relaxation *self) {
    for (int l = 1; self->watcher && l <= self->lane->L; l++) {
        const Term down[] = {error_down(self, l, 1), shift(self, l, 1)};
        self->watcher->see(self->watcher, self->lane, self->iteration, l, error_up(self, l, 1),
                           down->tensor ? down : NULL);
    }
}

static void set_apart(const Relaxation *self, int l, Tensor *activity) {
    self->lane->y[l] = activity;
    self->progress[l].apart = true;
}

static void begin(Relaxation *self, Output output, Watcher *watcher) {
    Lane *lane = self->lane;
    if (self->stable)
        self->lr_y = stable_rates(self->stable);
    self->output = output;
    self->top = output == OUTPUT_MOVES ? lane->L : lane->L - 1;
    self->iteration = 0;
    self->watcher = watcher;
    memset(self->progress, 0, (lane->L + 1) * sizeof(Progress));
    if (output == OUTPUT_CLAMPED)
        set_apart(self, lane->L, relax_target(self));
    for (int l = 1; l < lane->L && tracks_feedback(self); l++)
        predict_down(lane, l, lane->y[l + 1], &self->r[l]); /* eq. 2 */
    show(self);
}

void relax_begin(Relaxation *self, bool clamped, Watcher *watcher) {
    begin(self, clamped ? OUTPUT_CLAMPED : OUTPUT_MOVES, watcher);
}

/* Equations 5 and 6, given the messages from the links above and below. */
static void move_layer(Relaxation *self, int l, const Tensor *from_above, const Tensor *from_below) {
    Lane *lane = self->lane;
    const double rate = self->lr_y[l - 1], *lambda_f = self->lambda_f, *lambda_b = self->lambda_b;
    const Term position = self->live ? (Term){1, lane->y[l], NULL} : shift(self, l, 1);
    Term terms[] = {
        {(float)(rate * lambda_f[l]), from_above, NULL},
        error_up(self, l, -rate * lambda_f[l - 1]),
        {(float)(rate * lambda_b[l - 1]), from_below, NULL},
        error_down(self, l, -rate * lambda_b[l]),
        shift(self, l, -rate * lambda_b[l]),
        position,
    };
    if (self->velocity) {
        const double momentum = self->progress[l].moved ? self->momentum_y[l - 1] : 0;
        terms[COUNT_OF(terms) - 1] = (Term){(float)momentum, self->velocity[l], NULL};
        tensor_mix(&lane->slice, self->velocity[l], UNGATED, terms, COUNT_OF(terms));
        MIX(lane, self->moving[l], UNGATED, position, {1, self->velocity[l]});
    } else {
        tensor_mix(&lane->slice, self->moving[l], UNGATED, terms, COUNT_OF(terms));
    }
    self->progress[l].moved = true;
    if (self->live)
        set_apart(self, l, self->moving[l]);
}

/* All layers move at once. Going upwards, only c must be saved before its layer changes. */
void relax_move(Relaxation *self) {
    Lane *lane = self->lane;
    Tensor *c = *self->lambda_b != 0 ? gated_down(self, 1) : NULL;
    for (int l = 2; l <= self->top; l++) {
        Tensor *d = l < lane->L ? gated_up(self, l + 1) : NULL;
        const Tensor *from_above = d ? send_down(lane, l, d, UNGATED, self->from_above[l]) : NULL;
        const Tensor *from_below = c ? send_up(lane, l - 1, c, UNGATED, self->from_below[l]) : NULL;
        if (c && l < self->top)
            c = gated_down(self, l);
        if (from_above || from_below || error_up(self, l, 1).tensor)
            move_layer(self, l, from_above, from_below);
    }
    self->iteration++;
}

/* Brings layer L up to date with its prediction, for the images where it is neither clamped nor moving.
 * Returns whether there may be any. */
static bool follow_prediction(const Relaxation *self) {
    if (self->output != OUTPUT_CLAMPED)
        return self->output == OUTPUT_FOLLOWS;
    return relax_target(self) != self->lane->label;
}

void relax_predict(Relaxation *self, bool weights_changed) {
    Lane *lane = self->lane;
    for (int l = 2; weights_changed && l <= self->top; l++)
        if (!self->progress[l].apart) {
            MIX(lane, self->moving[l], UNGATED, {1, lane->y[l]});
            set_apart(self, l, self->moving[l]);
        }
    for (int l = 1; self->live && l <= lane->L; l++) {
        const bool stale =
            weights_changed || self->progress[l].moved || (l == lane->L && follow_prediction(self));
        if (stale && l < lane->L)
            predict_up(lane, l, lane->y[l], &lane->p[l + 1]); /* eq. 1 */
        if (stale && l > 1 && tracks_feedback(self))
            predict_down(lane, l - 1, lane->y[l], &self->r[l - 1]); /* eq. 2 */
    }
    show(self);
}

int relax_iterations(const Relaxation *self) {
    return (int)*self->iterations;
}

void relax(Relaxation *self) {
    while (self->iteration < relax_iterations(self)) {
        relax_move(self);
        relax_predict(self, false);
    }
}

void relax_free_phase(Relaxation *self) {
    begin(self, OUTPUT_FOLLOWS, NULL);
    relax(self);
}

void relax_show_activities(Relaxation *self) {
    for (int l = 2; !self->live && l <= self->top; l++)
        if (self->progress[l].moved) {
            MIX(self->lane, self->moving[l], UNGATED, {1, self->lane->y[l]}, {1, self->moving[l]});
            set_apart(self, l, self->moving[l]);
        }
}

void relax_settle(Relaxation *self, bool clamped, Watcher *watcher) {
    relax_begin(self, clamped, watcher);
    relax(self);
    relax_show_activities(self);
}

void relax_classify(Relaxation *self, int l, double gain) {
    Tensor *d = gated_up(self, l + 1);
    if (d)
        learn_up(self->lane, l, self->lane->y[l], d, gain);
}

void relax_reconstruct(Relaxation *self, int l, double gain) {
    Lane *lane = self->lane;
    if (!tracks_feedback(self))
        predict_down(lane, l, lane->y[l + 1], &self->r[l]);
    learn_down(lane, l, lane->y[l + 1], gated_down(self, l), gain);
}

/* The loop itself, on one number for each layer. */
void relax_gains(int L, int iterations, const double *lr_y, const double *lambda_f, double *gains) {
    for (int l = 1; l <= L; l++)
        gains[l] = l == L;
    for (int t = 0; t < iterations; t++)
        for (int l = 2; l < L; l++)
            gains[l] += lr_y[l - 1] * (lambda_f[l] * gains[l + 1] - lambda_f[l - 1] * gains[l]);
}
