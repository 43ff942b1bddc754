/* Dolgikh's bi-directional generative network (Research Square, rs-1622673). Each link has forward and
 * backward weights, and training is that of the unfolded autoencoder. The last layer is the latent one. */
#include "learn/rule.h"

static const Setting settings[] = {
    {"l1", SETTING_REAL, "0", "the penalty on latent activity, beside the mean cross-entropy of a pixel",
     .high = 1e3, BY_EPOCH, .label = "Activity penalty", .symbol = "L1", .examples = "0; 0.001"},
    {"output", SETTING_CHOICE, "linear", "f of the latent layer", .choices = "linear relu sigmoid"},
    {"bias", SETTING_FLAG, "true", "give each prediction a bias, starting at 0"},
    {"input_mean", SETTING_REAL, "0", "the cross-entropy needs intensities from 0 to 1", 0, .high = 0},
    {"input_std", SETTING_REAL, "1", "see input_mean", 1, .high = 1},
    {0},
};

typedef struct {
    const double *l1;
    Prediction *r;
    Tensor **error; /* scratch */
    Tensor *sign;
} Decoder;

static bool plan(Learner *learner, Error *error) {
    (void)error;
    plan_feedback(learner, true);
    learner->classifies = false;
    learner->reconstructs = learner->network.architecture.layers;
    learner->image = ACTIVATION_SIGMOID;
    learner->passes = 6;
    return true;
}

static void *create(Lane *lane) {
    Prediction *r = lane_predictions_down(lane, false);
    r[lane->L] = lane->p[lane->L];
    return LANE_KEEP(lane, Decoder, rate_named(lane->learner, "l1"), r, lane->relay,
                     lane_tensor(lane, lane->L));
}

static void step(Lane *lane) {
    const int L = lane->L;
    const Decoder *decoder = lane->state;
    const Prediction *r = decoder->r;
    Tensor **error = decoder->error;
    forward(lane);
    for (int l = L - 1; l >= 1; l--)
        predict_down(lane, l, r[l + 1].value, &r[l]);

    /* The loss is taken times the number of pixels, to keep gradients well above Adam's epsilon. */
    const double pixels = (double)shape_size(shape_at(lane->learner, 1));
    MIX(lane, error[1], UNGATED, {1, lane->image, r[1].value});
    for (int l = 1; l < L; l++) {
        learn_down(lane, l, r[l + 1].value, error[l], 1);
        send_up(lane, l, error[l], l + 1 < L ? slope_of(&r[l + 1]) : UNGATED, error[l + 1]);
    }
    tensor_map(&lane->slice, MAP_SIGN, 0, lane->y[L], decoder->sign);
    MIX(lane, error[L], slope_of(&r[L]), {1, error[L]}, {(float)(-pixels * *decoder->l1), decoder->sign});
    backpropagate_from(lane, error[L]);
}

static Tensor *generate(Lane *lane) {
    return descend(lane, lane->L, lane->label);
}

const Rule generative_rule = {
    .name = "generative",
    .summary = "Dolgikh's bi-directional generative network",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
    .generate = generate,
};
