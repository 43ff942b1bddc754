/* PC-2 without decay: Sun and Orchard's classifier (arXiv 1910.12151), after Whittington and Bogacz. */
#include "base/memory.h"
#include "base/setting_lists.h"
#include "learn/potentials.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "20", "steps of inference", .high = 100000},
    {"lr_y", SETTING_REAL, "0.2", "the activities' learning rate", .high = 100},
    {"feedback", SETTING_CHOICE, "copied", "what carries errors down", .choices = TRANSPORT_NAMES},
    {"variance", SETTING_REAL, "1", "divides each layer's error during inference", 1e-6, .high = 1e6,
     .varies = VARIES_BY_LINK},
    {"target_margin", SETTING_REAL, "0.03", "targets are this and 1 minus this", .high = 0.5},
    {"output", SETTING_CHOICE, "linear", "the last layer has no f", .choices = "linear"},
    {0},
};

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner_plan_transport(learner);
    learner->passes = 3 + (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void create(Lane *lane) {
    lane->state = allocate(1, sizeof(Potentials));
    potentials_create(lane->state, lane, ACTIVATION_LINEAR);
}

static float softened(float target, float margin) {
    return margin + (1 - 2 * margin) * target;
}

static float precision(const Lane *lane, int l) {
    return (float)(1 / setting_at(lane->settings, "variance", 0, l - 2 + 1));
}

static void step(Lane *lane) {
    const Potentials *net = lane->state;
    const float rate = (float)setting_real(lane->settings, "lr_y");
    Tensor *const *x = net->x, *const *e = net->e;
    potentials_forward(net);
    for (int l = 2; l <= lane->L; l++)
        MIX(lane, lane->p[l].value, UNGATED, {1, x[l]});
    map_values(lane, lane->L, lane->label, x[lane->L], softened,
               (float)setting_real(lane->settings, "target_margin"));
    for (long long left = setting_integer(lane->settings, "iterations");; left--) {
        for (int l = 2; l <= lane->L; l++)
            MIX(lane, e[l], UNGATED, {1, x[l], lane->p[l].value});
        if (left == 0)
            break;
        for (int l = 2; l < lane->L; l++) {
            Tensor *heard = lane->work[0][l];
            connection_up_adjoint(&lane->connections[l], e[l + 1], heard);
            MIX(lane, heard, slope_of(&net->f[l]), {precision(lane, l + 1), heard});
            MIX(lane, x[l], UNGATED, {rate, heard}, {-rate * precision(lane, l), e[l]}, {1, x[l]});
            potentials_activate(net, l);
            potentials_up(net, l, lane->p[l + 1].value);
        }
    }
    for (int l = 1; l < lane->L; l++)
        learn_up(lane, l, net->f[l].value, e[l + 1], 1);
}

static void readout(Lane *lane) {
    potentials_forward(lane->state);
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
