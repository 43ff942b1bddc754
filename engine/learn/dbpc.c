/* Deep Bi-directional Predictive Coding: Qiu, Bhattacharyya, Coyle and Dora, arXiv 2305.18472. */
#include "base/setting_lists.h"
#include "learn/relax.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"lambda_f", SETTING_REAL, "1", "the weight of feedforward errors in representation learning",
     .high = 100},
    {"lambda_b", SETTING_REAL, "0", "the weight of feedback errors in representation learning", .high = 100},
    {"beta_c", SETTING_REAL, "1", "the weight of the classification gradient", .high = 1e6,
     .varies = VARIES_BY_LINK},
    {"beta_r", SETTING_REAL, "0.1", "the weight of the reconstruction gradient", .high = 1e6,
     .varies = VARIES_BY_LINK},
    {"reconstruct_every", SETTING_INTEGER, "1",
     "take the reconstruction gradient in one batch of N, times N, to save time", 1, 1000,
     .role = ROLE_ADDITION},
    {"predictions", SETTING_CHOICE, "frozen", "whether they follow the activities", .choices = "frozen live"},
    {"feedback", SETTING_CHOICE, "transpose", "the weights on the way down",
     .choices = "transpose reshape untied"},
    {"readout", SETTING_CHOICE, "forward", "settle clamps the image and infers the rest",
     .choices = "forward settle"},
    {"optimizer", SETTING_CHOICE, "adam_split",
     "adam_split has moments for each gradient; adam_released is the authors'",
     .choices = "sgd adam adam_split adam_released"},
    {"sweep", SETTING_FLAG, "true", "use the closed form of the iterations where there is one",
     .role = ROLE_ADDITION},
    {0},
};

static bool has_closed_form(const json_t *given) {
    return setting_flag(given, "sweep") && setting_is(given, "predictions", "frozen") &&
           setting_real(given, "lambda_b") == 0 && setting_real(given, "momentum_y") == 0;
}

/* Without feedback errors, a forward pass is already at rest. */
static bool settles(const json_t *given) {
    return setting_is(given, "readout", "settle") && setting_real(given, "lambda_b") != 0;
}

/* The factor on link l's reconstruction gradient in this batch. Its mean over batches is 1, if it is used. */
static float reconstruction_gain(const Lane *lane, int l) {
    const long long every = setting_integer(lane->settings, "reconstruct_every");
    const bool due = (long long)clock_batches_done(&lane->learner->clock) % every == 0;
    return due && setting_at(lane->settings, "beta_r", 0, l - 1 + 1) != 0 ? (float)every : 0;
}

static bool plan(Learner *learner, Error *error) {
    (void)error;
    const json_t *given = learner->settings;
    learner_plan_feedback(learner, setting_is(given, "feedback", "untied"));
    learner->network.wiring.reshaped = setting_is(given, "feedback", "reshape");
    const int per_iteration =
        (1 + setting_is(given, "predictions", "live")) * (1 + (setting_real(given, "lambda_b") != 0));
    learner->passes = has_closed_form(given)
                          ? 3 + 2.0 / (double)setting_integer(given, "reconstruct_every")
                          : 4 + (double)setting_integer(given, "iterations") * per_iteration;
    return true;
}

static void create(Lane *lane) {
    const json_t *given = lane->settings;
    if (!has_closed_form(given) || setting_has_word(given, "probes", "energy"))
        lane->state = relax_create(lane, setting_is(given, "predictions", "live"),
                                   (float)setting_real(given, "lambda_f"),
                                   (float)setting_real(given, "lambda_b"), true);
}

/* Algorithm 1. */
static void iterate(Lane *lane) {
    relax_begin(lane->state, true); /* clamp the label; eq. 2 */
    relax(lane->state);             /* eq. 3 to 6 */
    for (int l = 1; l < lane->L; l++) {
        relax_classify(lane->state, l); /* eq. 7 and 8 */
        const float reconstruction = reconstruction_gain(lane, l);
        if (reconstruction != 0)
            relax_reconstruct(lane->state, l, reconstruction);
    }
}

/* The same in one sweep down. With frozen predictions and lambda_b = 0 the iterations are linear, and leave
 * e_l = gain_l delta_l, where delta is backpropagation's error. */
static void sweep(Lane *lane) {
    const int L = lane->L;
    Tensor **y = lane->y, **delta = lane->work[0], **d = lane->work[1], **c = lane->work[1];
    double gain[LAYER_SLOTS];
    relax_gains(L, (int)setting_integer(lane->settings, "iterations"),
                setting_real(lane->settings, "lr_y") * setting_real(lane->settings, "lambda_f"), gain);

    y[L] = lane->label;
    MIX(lane, delta[L], UNGATED, {1, y[L], lane->p[L].value}); /* eq. 3 */
    bool reached = true;
    for (int l = L - 1; l >= 1; l--) {
        if (reached) {
            MIX(lane, d[l + 1], slope_of(&lane->p[l + 1]), {1, delta[l + 1]});
            learn_up(lane, l, y[l], d[l + 1], (float)gain[l + 1]); /* eq. 7 and 8, classification */
        }
        reached = l > 1 && L - l <= setting_integer(lane->settings, "iterations");
        if (reached)
            connection_up_adjoint(&lane->connections[l], d[l + 1], delta[l]); /* eq. 5 and 6 */
        const float reconstruction = reconstruction_gain(lane, l);
        if (reconstruction != 0) {
            const Prediction r = work_prediction(lane, l, 2);
            predict_down(lane, l, y[l + 1], &r);                                           /* eq. 2 */
            MIX(lane, c[l], slope_of(&r), {1, y[l], r.value}, {(float)gain[l], delta[l]}); /* eq. 4 */
            learn_down(lane, l, y[l + 1], c[l], reconstruction); /* eq. 7 and 8, reconstruction */
        }
    }
}

static void step(Lane *lane) {
    forward(lane); /* eq. 1 */
    if (has_closed_form(lane->settings) && !lane->watch)
        sweep(lane);
    else
        iterate(lane);
}

static void readout(Lane *lane) {
    forward(lane);
    if (!settles(lane->settings))
        return;
    relax_begin(lane->state, false);
    relax(lane->state);
    relax_finish(lane->state);
    guess(lane, lane->y[lane->L]);
}

const Rule dbpc_rule = {
    .name = "dbpc",
    .summary = "Deep Bi-directional Predictive Coding",
    .settings = {settings, relax_settings},
    .plan = plan,
    .create = create,
    .step = step,
    .readout = readout,
};
