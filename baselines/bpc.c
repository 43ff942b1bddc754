/* Bidirectional predictive coding: Oliviers, Tang and Bogacz, arXiv 2505.23415. Untied weights descend
 * alpha_up/2 |e|^2 + alpha_down/2 |g|^2, where e is the error from below and g the error from above. */
#include "learn/potentials.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "8", "steps of inference in training", .high = 100000, BY_EPOCH},
    {"test_iterations", SETTING_INTEGER, "100", "steps of inference to settle or to generate", .high = 100000,
     BY_EPOCH, .traits = AT_TEST_TIME, .examples = "0; 3"},
    {"lr_y", SETTING_REAL, "0.01", "the activities' learning rate", .high = 100, BY_LINK},
    {"alpha_up", SETTING_REAL, "1", "the weight of the discriminative errors", .high = 100, BY_LINK,
     .label = "Discriminative weight", .symbol = "α_up", .examples = "0.5; 1"},
    {"alpha_down", SETTING_REAL, "0.01", "the weight of the generative errors", .high = 100, BY_LINK,
     .label = "Generative weight", .symbol = "α_down", .examples = "0.01; 0.1"},
    {"readout", SETTING_CHOICE, "settle", "settle clamps the image and infers the rest",
     .choices = "forward settle"},
    {"output", SETTING_CHOICE, "linear", "the last layer has no f", .choices = "linear"},
    {0},
};

typedef struct {
    Potentials net;
    const double *iterations, *test_iterations, *lr_y, *alpha_up, *alpha_down;
    bool settles;
    Tensor **g;
    Tensor **from_above, **from_below; /* scratch */
} State;

static bool plan(Learner *learner, Error *error) {
    (void)error;
    plan_feedback(learner, true);
    learner->image = ACTIVATION_LINEAR;
    learner->passes = 4 + 3 * (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    return LANE_KEEP(lane, State, .net = potentials_create(lane, ACTIVATION_LINEAR),
                     .iterations = rate_named(learner, "iterations"),
                     .test_iterations = rate_named(learner, "test_iterations"),
                     .lr_y = rate_named(learner, "lr_y"), .alpha_up = rate_named(learner, "alpha_up"),
                     .alpha_down = rate_named(learner, "alpha_down"),
                     .settles = setting_is(learner->settings, "readout", "settle"),
                     .g = lane_tensors(lane, 1, lane->L - 1), .from_above = lane_scratch(lane, 1),
                     .from_below = lane_scratch(lane, 1));
}

/* The first link's prediction is the dearest, and is kept while the image stays put. */
static void find_errors(const State *state, bool image_moved) {
    const Potentials *net = &state->net;
    Lane *lane = net->lane;
    for (int l = 1; l < lane->L; l++) {
        if (l > 1 || image_moved)
            potentials_up(net, l, lane->p[l + 1].value);
        MIX(lane, net->e[l + 1], UNGATED, {1, net->x[l + 1], lane->p[l + 1].value});
        MIX(lane, state->g[l], UNGATED, {1, net->x[l], potentials_down(net, l, state->g[l])});
    }
}

static void move_layer(const State *state, int l) {
    const Potentials *net = &state->net;
    Lane *lane = net->lane;
    const double rate = state->lr_y[l > 1 ? l - 1 : 1], *up = state->alpha_up, *down = state->alpha_down;
    const Tensor *from_above =
        l < lane->L ? send_down(lane, l, net->e[l + 1], UNGATED, state->from_above[l]) : NULL;
    const Tensor *from_below =
        l > 1 ? send_up(lane, l - 1, state->g[l - 1], UNGATED, state->from_below[l]) : NULL;
    Tensor *pull = state->from_above[l];
    MIX(lane, pull, slope_of(&net->f[l]), {(float)(rate * up[l]), from_above},
        {(float)(rate * down[l - 1]), from_below});
    MIX(lane, net->x[l], UNGATED, {1, pull}, {(float)(-rate * up[l - 1]), l > 1 ? net->e[l] : NULL},
        {(float)(-rate * down[l]), state->g[l]}, {1, net->x[l]});
    potentials_activate(net, l);
}

/* Layers `lowest` to `highest` move, all at once. */
static void relax(const State *state, int lowest, int highest, double iterations) {
    find_errors(state, true);
    for (int t = 0; t < iterations; t++) {
        for (int l = lowest; l <= highest; l++)
            move_layer(state, l);
        find_errors(state, lowest == 1);
    }
}

static void clamp_label(const Potentials *net) {
    MIX(net->lane, net->x[net->lane->L], UNGATED, {1, net->lane->label});
    potentials_activate(net, net->lane->L);
}

static void step(Lane *lane) {
    const State *state = lane->state;
    const Potentials *net = &state->net;
    potentials_forward(net);
    clamp_label(net);
    relax(state, 2, lane->L - 1, *state->iterations);
    for (int l = 1; l < lane->L; l++) {
        learn_up(lane, l, net->f[l].value, net->e[l + 1], state->alpha_up[l]);
        learn_down(lane, l, net->f[l + 1].value, state->g[l], state->alpha_down[l]);
    }
}

static void readout(Lane *lane) {
    const State *state = lane->state;
    potentials_forward(&state->net);
    if (!state->settles)
        return;
    relax(state, 2, lane->L, *state->test_iterations);
    guess(lane, state->net.x[lane->L]);
}

static Tensor *generate(Lane *lane) {
    const State *state = lane->state;
    const Potentials *net = &state->net;
    clamp_label(net);
    for (int l = lane->L - 1; l >= 1; l--) {
        potentials_down(net, l, net->x[l]);
        potentials_activate(net, l);
    }
    relax(state, 1, lane->L - 1, *state->test_iterations);
    return net->x[1];
}

const Rule bpc_rule = {
    .name = "bpc",
    .summary = "bidirectional predictive coding, with untied weights",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
    .readout = readout,
    .generate = generate,
};
