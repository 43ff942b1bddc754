/* PC-2 with decay, which generates an image from a label: Sun and Orchard, arXiv 1910.12151. Errors are
 * neurons too, and everything follows differential equations by Euler's method. With time constants tau and
 * gamma, lr_y is dt / tau, lr_w is dt / gamma, and l2 is the weight decay. */
#include "learn/optimizer.h"
#include "learn/potentials.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "2500", "The number of Euler steps for each batch.", 1, .high = 1000000,
     BY_EPOCH},
    {"lr_y", SETTING_REAL, "0.01",
     "The size of an Euler step for the activities, which is dt / tau in the paper.", .high = 100, BY_LINK},
    {"settling", SETTING_REAL, "0.2",
     "The share of a batch's steps that pass before the weights start to learn.", .high = 1, BY_EPOCH},
    {"activity_decay", SETTING_REAL, "0", "The decay of the activities during training.", .high = 100,
     BY_LINK},
    {"generate_iterations", SETTING_INTEGER, "30000", "The number of Euler steps that generate an image.",
     .high = 1000000},
    {"generate_lr", SETTING_REAL, "0.025", "The size of an Euler step while an image is generated.",
     .high = 100, BY_LINK},
    {"generate_decay", SETTING_REAL, "0.001", "The decay of the activities while an image is generated.",
     .high = 100, BY_LINK},
    {"feedback", SETTING_CHOICE, "learned", TRANSPORT_HELP, .choices = TRANSPORT_NAMES},
    {"output", SETTING_CHOICE, "linear", "The last layer has no activation function.", .choices = "linear"},
    {0},
};

typedef struct {
    Potentials net;
    const double *iterations, *lr_y, *settling, *activity_decay, *generate_iterations, *generate_lr,
        *generate_decay;
    Tensor **drift, **expected; /* scratch */
} State;

static bool plan(Learner *learner, Error *error) {
    plan_transport(learner);
    learner->updates_itself = true;
    learner->passes = 3 * (double)setting_integer(learner->settings, "iterations");
    return plan_needs_linear_links(learner, error);
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    return LANE_KEEP(lane, State, .net = potentials_create(lane, learner->hidden),
                     .iterations = rate_named(learner, "iterations"), .lr_y = rate_named(learner, "lr_y"),
                     .settling = rate_named(learner, "settling"),
                     .activity_decay = rate_named(learner, "activity_decay"),
                     .generate_iterations = rate_named(learner, "generate_iterations"),
                     .generate_lr = rate_named(learner, "generate_lr"),
                     .generate_decay = rate_named(learner, "generate_decay"), .drift = lane_scratch(lane, 1),
                     .expected = lane_scratch(lane, 1));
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
static void advance(const State *self, const Tensor *image, const double *rates, const double *decays) {
    const Potentials *net = &self->net;
    Lane *lane = net->lane;
    Tensor *const *x = net->x, *const *e = net->e;
    for (int l = 1; l <= lane->L; l++) {
        const float rate = (float)rates[l > 1 ? l - 1 : 1],
                    decay = (float)(l > 1 ? 2 * decays[l - 1] : decays[1]);
        Tensor *drift = self->drift[l];
        const bool pulled = l < lane->L && (l > 1 || !image);
        MIX(lane, drift, UNGATED,
            {1, pulled ? send_down(lane, l, e[l + 1], slope_of(&net->f[l]), drift) : NULL}, {-1, e[l]},
            {-decay, x[l]});
        const Tensor *expected = l == 1 ? image : potentials_up(net, l - 1, self->expected[l]);
        if (expected)
            MIX(lane, e[l], UNGATED, {rate, x[l], expected}, {1 - rate, e[l]});
        if (l < lane->L)
            MIX(lane, x[l], UNGATED, {rate, drift}, {1, x[l]});
    }
    for (int l = 1; l < lane->L; l++)
        potentials_activate(net, l);
}

static void learn(const State *self, int l) {
    const Potentials *net = &self->net;
    const Link *link = &net->lane->learner->network.architecture.links[l];
    if (link->highest_trained > link->below + 1) /* its weights read a value inside it, which is a step old */
        potentials_up(net, l, self->expected[l + 1]);
    learn_up(net->lane, l, net->f[l].value, net->e[l + 1], 1);
}

static void step(Lane *lane) {
    const State *self = lane->state;
    potentials_forward(&self->net);
    rest(&self->net);
    for (int t = 0; t < *self->iterations; t++) {
        const bool learning = t >= *self->settling * *self->iterations;
        for (int l = 1; learning && l < lane->L; l++)
            learn(self, l);
        advance(self, lane->image, self->lr_y, self->activity_decay);
        if (learning)
            optimizer_step(lane->learner, lane->slice.samples);
    }
}

static void readout(Lane *lane) {
    potentials_forward(&((const State *)lane->state)->net);
}

static Tensor *generate(Lane *lane) {
    const State *self = lane->state;
    rest(&self->net);
    for (int t = 0; t < *self->generate_iterations; t++)
        advance(self, NULL, self->generate_lr, self->generate_decay);
    return self->net.x[1];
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
