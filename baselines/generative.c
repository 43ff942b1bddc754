/* Dolgikh's bi-directional generative network (Research Square, rs-1622673). Each link has forward and
 * backward weights, and training is that of the unfolded autoencoder. The last layer is the latent one. */
#include "base/memory.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"l1", SETTING_REAL, "0", "the penalty on latent activity, beside the mean cross-entropy of a pixel",
     .high = 1e3},
    {"output", SETTING_CHOICE, "linear", "f of the latent layer", .choices = "linear relu sigmoid"},
    {"bias", SETTING_FLAG, "true", "give each prediction a bias, starting at 0"},
    {"input_mean", SETTING_REAL, "0", "the cross-entropy needs intensities from 0 to 1", 0, .high = 0},
    {"input_std", SETTING_REAL, "1", "see input_mean", 1, .high = 1},
    {0},
};

typedef struct {
    Prediction r[LAYER_SLOTS];
} Decoder;

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner_plan_feedback(learner, true);
    learner->classifies = false;
    learner->reconstructs = learner->network.architecture.layers;
    learner->image = ACTIVATION_SIGMOID;
    learner->passes = 6;
    return true;
}

static void create(Lane *lane) {
    Decoder *decoder = lane->state = allocate(1, sizeof *decoder);
    for (int l = 1; l < lane->L; l++)
        decoder->r[l] = lane_prediction(lane, l, activation_down(lane, l), false);
    decoder->r[lane->L] = lane->p[lane->L];
}

static float signed_as(float value, float size) {
    return value > 0 ? size : value < 0 ? -size : 0;
}

static void step(Lane *lane) {
    const int L = lane->L;
    const Prediction *r = ((const Decoder *)lane->state)->r;
    Tensor **error = lane->work[0], **heard = lane->work[1];
    forward(lane);
    for (int l = L - 1; l >= 1; l--)
        predict_down(lane, l, r[l + 1].value, &r[l]);

    /* The loss is taken times the number of pixels, to keep gradients well above Adam's epsilon. */
    const double pixels = (double)shape_size(lane->learner->network.architecture.shapes[1]);
    MIX(lane, error[1], UNGATED, {1, lane->image, r[1].value});
    for (int l = 1; l < L; l++) {
        learn_down(lane, l, r[l + 1].value, error[l], 1);
        connection_down_adjoint(&lane->connections[l], error[l], heard[l + 1]);
        if (l + 1 < L)
            MIX(lane, error[l + 1], slope_of(&r[l + 1]), {1, heard[l + 1]});
    }
    map_values(lane, L, lane->y[L], error[L], signed_as,
               (float)(pixels * setting_real(lane->settings, "l1")));
    MIX(lane, error[L], UNGATED, {1, heard[L], error[L]});
    backpropagate_from(lane);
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
