/* Deep Bi-directional Predictive Coding: Qiu, Bhattacharyya, Coyle and Dora, arXiv 2305.18472. */
#include "learn/optimizer.h"
#include "learn/relax.h"

#include <math.h>

static const Setting settings[] = {
    {"lambda_f", SETTING_REAL, "1", "The weight of the feedforward errors during inference.", .high = 100,
     BY_LINK, .label = "Feedforward weight", .symbol = "λ_f", .traits = AT_TEST_TIME,
     .needs = "training|generating|readout=settle training|generating|lambda_b iterations|generating|probes",
     .examples = "0.5; 1"},
    {"lambda_b", SETTING_REAL, "0", "The weight of the feedback errors during inference.", .high = 100,
     BY_LINK, .label = "Feedback weight", .symbol = "λ_b", .traits = AT_TEST_TIME,
     .needs = "training|generating|readout=settle", .examples = "0; 0.1"},
    {"beta_c", SETTING_REAL, "1", "The weight of the classification gradient.", .high = 1e6, BY_LINK,
     .label = "Classification factor", .symbol = "β_c", .traits = BETWEEN_EPOCHS, .needs = "training",
     .examples = "0.5; 1"},
    {"beta_r", SETTING_REAL, "0.1", "The weight of the reconstruction gradient.", .high = 1e6, BY_LINK,
     .label = "Reconstruction factor", .symbol = "β_r", .traits = BETWEEN_EPOCHS, .needs = "training",
     .examples = "0; 0.1"},
    {"reconstruct_every", SETTING_INTEGER, "1",
     "Saves time. With 8, only every eighth batch takes the reconstruction gradient, and multiplies it by 8.",
     1, 1000, BY_LINK, .needs = "training beta_r", .examples = "1; 2"},
    {"predictions", SETTING_CHOICE, "frozen",
     "`frozen` keeps the predictions of the first pass. `live` computes them again at every iteration.",
     .choices = "frozen live", .value_labels = "", .traits = AT_TEST_TIME,
     .needs = "training|generating|readout=settle training|generating|lambda_b"},
    {"feedback", SETTING_CHOICE, "transpose",
     "The weights of the way down. `transpose` and `reshape` read the upward weights in two ways. `untied` "
     "has weights of its own.",
     .choices = "transpose reshape untied", .needs = "convolving|feedback=untied"},
    {"readout", SETTING_CHOICE, "forward",
     "How a test image is classified. `forward` takes one pass. `settle` clamps the image and infers the "
     "other layers.",
     .choices = "forward settle", .needs = "lambda_b"},
    {"optimizer", SETTING_CHOICE, "adam_split", OPTIMIZER_HELP, .choices = OPTIMIZER_NAMES},
    {"sweep", SETTING_FLAG, "true",
     "Computes all the iterations at once, by their closed form, where there is one.",
     .needs = "training predictions=frozen !lambda_b"},
    {"contrastive", SETTING_FLAG, "false",
     "Runs inference a second time without the label, and subtracts that phase's classification gradient. "
     "The paper does not have this.",
     .label = "Contrastive", .needs = "lambda_b training|generating|readout=settle"},
    {"stabilise", SETTING_FLAG, "false",
     "Lowers `lr_y` as the weights grow, so that inference stays stable. The paper does not have this.",
     .label = "Stable rate", .traits = AT_TEST_TIME,
     .needs = "predictions=live training|generating|readout=settle training|generating|lambda_b"},
    {0},
};

typedef struct {
    const double *iterations, *lr_y, *lambda_f, *lambda_b, *beta_r, *reconstruct_every;
    bool may_sweep, settles, contrastive;
    Relaxation *relaxation;

    /* For the sweep. */
    double *gain;
    Tensor **delta;
    Prediction *r;
} State;

/* The closed form also needs lambda_b = 0, which may hold in some epochs only. */
static bool may_sweep(const json_t *given) {
    return setting_flag(given, "sweep") && setting_is(given, "predictions", "frozen") &&
           setting_real(given, "momentum_y") == 0;
}

static bool plan(Learner *learner, Error *error) {
    const json_t *given = learner->settings;
    if (setting_flag(given, "stabilise") && !setting_is(given, "feedback", "transpose"))
        return bad_input(error,
                         "stabilise needs feedback = transpose, since it measures one matrix for both ways");
    plan_as_dbpc(learner);
    const bool feeds_back = setting_real(given, "lambda_b") != 0;
    const int phases = feeds_back && setting_flag(given, "contrastive") ? 2 : 1;
    const int per_iteration = (1 + setting_is(given, "predictions", "live")) * (1 + feeds_back);
    learner->network.wiring.turns = phases;
    learner->passes = may_sweep(given) && !feeds_back
                          ? 3 + 2 / setting_real(given, "reconstruct_every")
                          : phases * (4 + setting_real(given, "iterations") * per_iteration);
    return true;
}

static bool has_few_labels(const json_t *given) {
    return json_integer_value(json_object_get(given, "labels_per_class")) > 0;
}

/* An image without a label still trains the way down. */
static bool fit(Learner *learner, Error *error) {
    (void)error;
    learner->needs_labels = !has_few_labels(learner->settings);
    return true;
}

static Relaxation *create_relaxation(Lane *lane) {
    const json_t *given = lane->learner->settings;
    const bool live = setting_is(given, "predictions", "live");
    Relaxation *relaxation = relax_create(lane, live);
    if (live && setting_flag(given, "stabilise"))
        relax_stabilise(relaxation);
    if (has_few_labels(given))
        relax_accept_unlabelled(relaxation);
    return relaxation;
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    return LANE_KEEP(lane, State, .iterations = rate_named(learner, "iterations"),
                     .lr_y = rate_named(learner, "lr_y"), .lambda_f = rate_named(learner, "lambda_f"),
                     .lambda_b = rate_named(learner, "lambda_b"), .beta_r = rate_named(learner, "beta_r"),
                     .reconstruct_every = rate_named(learner, "reconstruct_every"),
                     .may_sweep = may_sweep(learner->settings),
                     .settles = setting_is(learner->settings, "readout", "settle"),
                     .contrastive = setting_flag(learner->settings, "contrastive"),
                     .relaxation = create_relaxation(lane),
                     .gain = lane_allocate(lane, lane->L + 1, sizeof(double)), .delta = lane->relay,
                     .r = lane_predictions_down(lane, true));
}

/* The factor on link l's reconstruction gradient in this batch. Its mean over batches is 1, if it is used. */
static double reconstruction_gain(const Lane *lane, const State *self, int l) {
    const bool due = fmod(clock_batches_done(&lane->learner->clock), self->reconstruct_every[l]) == 0;
    return due && self->beta_r[l] != 0 ? self->reconstruct_every[l] : 0;
}

/* Algorithm 1. */
static void iterate(Lane *lane, const State *self) {
    relax_begin(self->relaxation, true, NULL); /* clamp the label; eq. 2 */
    relax(self->relaxation);                   /* eq. 3 to 6 */
    for (int l = 1; l < lane->L; l++) {
        relax_classify(self->relaxation, l, 1); /* eq. 7 and 8 */
        const double reconstruction = reconstruction_gain(lane, self, l);
        if (reconstruction != 0)
            relax_reconstruct(self->relaxation, l, reconstruction);
    }
}

/* The same in one sweep down. With frozen predictions and lambda_b = 0 the iterations are linear, and leave
 * e_l = gain_l delta_l, where delta is backpropagation's error. */
static void sweep(Lane *lane, const State *self) {
    const int L = lane->L;
    Tensor **y = lane->y, **delta = self->delta;
    const Prediction *p = lane->p, *r = self->r;
    double *gain = self->gain;
    relax_gains(L, (int)*self->iterations, self->lr_y, self->lambda_f, gain);

    y[L] = relax_target(self->relaxation);
    MIX(lane, delta[L], slope_of(&p[L]), {1, y[L], p[L].value}); /* eq. 3 */
    for (int l = L - 1; l >= 1; l--) {
        const double reconstruction = reconstruction_gain(lane, self, l);
        const bool reached = l > 1 && L - l <= *self->iterations;
        /* eq. 5 to 8, classification; f' waits if the way down needs the error without it */
        learn_and_send_down(lane, l, y[l], delta[l + 1], gain[l + 1],
                            reconstruction != 0 ? UNGATED : slope_of(&p[l]), reached ? delta[l] : NULL);
        if (reconstruction == 0)
            continue;
        predict_down(lane, l, y[l + 1], &r[l]);                                                    /* eq. 2 */
        MIX(lane, r[l].value, slope_of(&r[l]), {1, y[l], r[l].value}, {(float)gain[l], delta[l]}); /* eq. 4 */
        learn_down(lane, l, y[l + 1], r[l].value, reconstruction); /* eq. 7 and 8, reconstruction */
        if (reached)
            MIX(lane, delta[l], slope_of(&p[l]), {1, delta[l]});
    }
}

/* Ours. Feedback errors move the activities even with no label, and the weights would learn that drift.
 * Equilibrium propagation would subtract the feedback errors' gradient too, but that is sound only at
 * equilibrium: after a few iterations it makes large weights grow without end. */
static void unlearn_free_phase(Lane *lane, const State *self) {
    forward(lane);
    relax_free_phase(self->relaxation);
    for (int l = 1; l < lane->L; l++)
        relax_classify(self->relaxation, l, -1);
}

static void step(Lane *lane) {
    const State *self = lane->state;
    if (self->contrastive && *self->lambda_b != 0)
        unlearn_free_phase(lane, self);
    forward(lane); /* eq. 1 */
    (self->may_sweep && *self->lambda_b == 0 ? sweep : iterate)(lane, self);
}

static void infer(Lane *lane, Watcher *watcher) {
    forward(lane);
    relax_settle(((const State *)lane->state)->relaxation, true, watcher);
}

/* Without feedback errors, a forward pass is already at rest. */
static void readout(Lane *lane) {
    const State *self = lane->state;
    forward(lane);
    if (!self->settles || *self->lambda_b == 0)
        return;
    if (self->contrastive) {
        relax_free_phase(self->relaxation);
        relax_show_activities(self->relaxation);
    } else {
        relax_settle(self->relaxation, false, NULL);
    }
    guess(lane, lane->y[lane->L]);
}

const Rule dbpc_rule = {
    .name = "dbpc",
    .summary = "Deep Bi-directional Predictive Coding",
    .settings = {settings, relax_settings},
    .plan = plan,
    .fit = fit,
    .create = create,
    .step = step,
    .infer = infer,
    .readout = readout,
};
