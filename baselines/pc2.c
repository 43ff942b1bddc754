/* PC-2 without decay: Sun and Orchard's classifier (arXiv 1910.12151), after Whittington and Bogacz. */
#include "learn/potentials.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "20", "steps of inference", .high = 100000, BY_EPOCH},
    {"lr_y", SETTING_REAL, "0.2", "the activities' learning rate", .high = 100, BY_LINK,
     .needs = "iterations"},
    {"feedback", SETTING_CHOICE, "copied", "what carries errors down", .choices = TRANSPORT_NAMES},
    {"variance", SETTING_REAL, "1", "divides each layer's error during inference", 1e-6, .high = 1e6, BY_LINK,
     .examples = "1; 2"},
    {"target_margin", SETTING_REAL, "0.03", "targets are this and 1 minus this", .high = 0.5, BY_EPOCH,
     .examples = "0; 0.03"},
    {"output", SETTING_CHOICE, "linear", "the last layer has no f", .choices = "linear"},
    {0},
};

typedef struct {
    Potentials net;
    const double *iterations, *lr_y, *variance, *target_margin;
    Tensor **from_above; /* scratch */
} State;

static bool plan(Learner *learner, Error *error) {
    (void)error;
    plan_transport(learner);
    learner->passes = 3 + (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    return LANE_KEEP(lane, State, .net = potentials_create(lane, ACTIVATION_LINEAR),
                     .iterations = rate_named(learner, "iterations"), .lr_y = rate_named(learner, "lr_y"),
                     .variance = rate_named(learner, "variance"),
                     .target_margin = rate_named(learner, "target_margin"),
                     .from_above = lane_scratch(lane, 1));
}

static void step(Lane *lane) {
    const State *self = lane->state;
    const Potentials *net = &self->net;
    const int L = lane->L;
    Tensor *const *x = net->x, *const *e = net->e;
    potentials_forward(net);
    for (int l = 2; l <= L; l++)
        MIX(lane, lane->p[l].value, UNGATED, {1, x[l]});
    MIX(lane, x[L], UNGATED, {(float)(1 - 2 * *self->target_margin), lane->label});
    tensor_map(&lane->slice, MAP_OFFSET, (float)*self->target_margin, x[L], x[L]);
    for (int left = (int)*self->iterations;; left--) {
        for (int l = 2; l <= L; l++)
            MIX(lane, e[l], UNGATED, {1, x[l], lane->p[l].value});
        if (left == 0)
            break;
        for (int l = 2; l < L; l++) {
            const double rate = self->lr_y[l - 1];
            const Tensor *from_above =
                send_down(lane, l, e[l + 1], slope_of(&net->f[l]), self->from_above[l]);
            MIX(lane, x[l], UNGATED, {(float)(rate / self->variance[l]), from_above},
                {(float)(-rate / self->variance[l - 1]), e[l]}, {1, x[l]});
            potentials_activate(net, l);
            potentials_up(net, l, lane->p[l + 1].value);
        }
    }
    for (int l = 1; l < L; l++)
        learn_up(lane, l, net->f[l].value, e[l + 1], 1);
}

static void readout(Lane *lane) {
    potentials_forward(&((const State *)lane->state)->net);
}

const Rule pc2_rule = {
    .name = "pc2",
    .summary = "PC-2: Sun and Orchard's network without decay",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
    .readout = readout,
};
