/* Bidirectional predictive coding: Oliviers, Tang and Bogacz, arXiv 2505.23415. Untied weights descend
 * alpha_up/2 |e|^2 + alpha_down/2 |g|^2, where e is the error from below and g the error from above. */
#include "base/memory.h"
#include "learn/potentials.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "8", "steps of inference in training", .high = 100000},
    {"test_iterations", SETTING_INTEGER, "100", "steps of inference to settle or to generate",
     .high = 100000},
    {"lr_y", SETTING_REAL, "0.01", "the activities' learning rate", .high = 100},
    {"alpha_up", SETTING_REAL, "1", "the weight of the discriminative errors", .high = 100},
    {"alpha_down", SETTING_REAL, "0.01", "the weight of the generative errors", .high = 100},
    {"readout", SETTING_CHOICE, "settle", "settle clamps the image and infers the rest",
     .choices = "forward settle"},
    {"output", SETTING_CHOICE, "linear", "the last layer has no f", .choices = "linear"},
    {0},
};

typedef struct {
    Potentials net;
    Tensor *g[LAYER_SLOTS];
} State;

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner_plan_feedback(learner, true);
    learner->image = ACTIVATION_LINEAR;
    learner->passes = 4 + 3 * (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void create(Lane *lane) {
    State *state = lane->state = allocate(1, sizeof *state);
    potentials_create(&state->net, lane, ACTIVATION_LINEAR);
    for (int l = 1; l < lane->L; l++)
        state->g[l] = lane_tensor(lane, l, false);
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

/* Layers `lowest` to `highest` move, all at once. */
static void relax(const State *state, int lowest, int highest, long long iterations) {
    const Potentials *net = &state->net;
    Lane *lane = net->lane;
    const double rate = setting_real(lane->settings, "lr_y");
    const float up = (float)(rate * setting_real(lane->settings, "alpha_up"));
    const float down = (float)(rate * setting_real(lane->settings, "alpha_down"));
    find_errors(state, true);
    for (; iterations > 0; iterations--) {
        for (int l = lowest; l <= highest; l++) {
            Tensor *from_above = NULL, *from_below = NULL, *heard = lane->work[0][l];
            if (l < lane->L)
                connection_up_adjoint(&lane->connections[l], net->e[l + 1], from_above = lane->work[0][l]);
            if (l > 1)
                connection_down_adjoint(&lane->connections[l - 1], state->g[l - 1],
                                        from_below = lane->work[1][l]);
            MIX(lane, heard, slope_of(&net->f[l]), {up, from_above}, {down, from_below});
            MIX(lane, net->x[l], UNGATED, {1, heard}, {-up, l > 1 ? net->e[l] : NULL}, {-down, state->g[l]},
                {1, net->x[l]});
            potentials_activate(net, l);
        }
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
    relax(state, 2, lane->L - 1, setting_integer(lane->settings, "iterations"));
    for (int l = 1; l < lane->L; l++) {
        learn_up(lane, l, net->f[l].value, net->e[l + 1], (float)setting_real(lane->settings, "alpha_up"));
        learn_down(lane, l, net->f[l + 1].value, state->g[l],
                   (float)setting_real(lane->settings, "alpha_down"));
    }
}

static void readout(Lane *lane) {
    const State *state = lane->state;
    potentials_forward(&state->net);
    if (setting_is(lane->settings, "readout", "forward"))
        return;
    relax(state, 2, lane->L, setting_integer(lane->settings, "test_iterations"));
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
    relax(state, 1, lane->L - 1, setting_integer(lane->settings, "test_iterations"));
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
