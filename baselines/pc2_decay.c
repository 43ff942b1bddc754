/* PC-2 with decay, which generates an image from a label: Sun and Orchard, arXiv 1910.12151. Errors are
 * neurons too, and everything follows differential equations by Euler's method. With time constants tau and
 * gamma, lr_y is dt / tau, lr_w is dt / gamma, and l2 is the weight decay. */
#include "base/memory.h"
#include "learn/optimizer.h"
#include "learn/potentials.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "2500", "Euler steps for each batch", 1, .high = 1000000},
    {"lr_y", SETTING_REAL, "0.01", "dt / tau", .high = 100},
    {"settling", SETTING_REAL, "0.2", "the share of those steps before weights start to learn", .high = 1},
    {"activity_decay", SETTING_REAL, "0", "in training", .high = 100},
    {"generate_iterations", SETTING_INTEGER, "30000", "Euler steps to generate an image", .high = 1000000},
    {"generate_lr", SETTING_REAL, "0.025", "dt / tau when generating", .high = 100},
    {"generate_decay", SETTING_REAL, "0.001", "the activity decay when generating", .high = 100},
    {"feedback", SETTING_CHOICE, "learned", "what carries errors down", .choices = TRANSPORT_NAMES},
    {"output", SETTING_CHOICE, "linear", "the last layer has no f", .choices = "linear"},
    {0},
};

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner_plan_transport(learner);
    learner->updates_itself = true;
    learner->passes = 3 * (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void create(Lane *lane) {
    lane->state = allocate(1, sizeof(Potentials));
    potentials_create(lane->state, lane, lane->learner->hidden);
}

/* Everything at zero but the label. */
static void rest(const Potentials *net) {
    Lane *lane = net->lane;
    for (int l = 1; l <= lane->L; l++) {
        MIX(lane, net->x[l], UNGATED, {1, l == lane->L ? lane->label : NULL});
        MIX(lane, net->e[l], UNGATED, {0});
        potentials_activate(net, l);
    }
}

/* Every derivative comes from the old state. With an image, layer 1 is held to it by an error of its own;
 * without, it is free. */
static void advance(const Potentials *net, const Tensor *image, float rate, float decay) {
    Lane *lane = net->lane;
    Tensor *const *x = net->x, *const *e = net->e;
    for (int l = 1; l <= lane->L; l++) {
        Tensor *heard = NULL, *drift = lane->work[1][l];
        if (l < lane->L && (l > 1 || !image)) {
            connection_up_adjoint(&lane->connections[l], e[l + 1], heard = lane->work[0][l]);
            MIX(lane, heard, slope_of(&net->f[l]), {1, heard});
        }
        MIX(lane, drift, UNGATED, {1, heard}, {-1, e[l]}, {l == 1 ? -decay : -2 * decay, x[l]});
        const Tensor *expected = l == 1 ? image : potentials_up(net, l - 1, lane->work[0][l]);
        if (expected)
            MIX(lane, e[l], UNGATED, {rate, x[l], expected}, {1 - rate, e[l]});
        if (l < lane->L)
            MIX(lane, x[l], UNGATED, {rate, drift}, {1, x[l]});
    }
    for (int l = 1; l < lane->L; l++)
        potentials_activate(net, l);
}

static void step(Lane *lane) {
    const Potentials *net = lane->state;
    const long long steps = setting_integer(lane->settings, "iterations");
    potentials_forward(net);
    rest(net);
    for (long long t = 0; t < steps; t++) {
        const bool learning = (double)t >= setting_real(lane->settings, "settling") * (double)steps;
        for (int l = 1; learning && l < lane->L; l++)
            learn_up(lane, l, net->f[l].value, net->e[l + 1], 1);
        advance(net, lane->image, (float)setting_real(lane->settings, "lr_y"),
                (float)setting_real(lane->settings, "activity_decay"));
        if (learning)
            optimizer_step(lane->learner, lane->slice.samples);
    }
}

static void readout(Lane *lane) {
    potentials_forward(lane->state);
}

static Tensor *generate(Lane *lane) {
    const Potentials *net = lane->state;
    rest(net);
    for (long long left = setting_integer(lane->settings, "generate_iterations"); left > 0; left--)
        advance(net, NULL, (float)setting_real(lane->settings, "generate_lr"),
                (float)setting_real(lane->settings, "generate_decay"));
    return net->x[1];
}

const Rule pc2_decay_rule = {
    .name = "pc2_decay",
    .summary = "PC-2 with decay, which generates images from labels",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
    .readout = readout,
    .generate = generate,
};
