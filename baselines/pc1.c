/* PC-1: predictive coding with frozen predictions and relaxed constraints. Millidge, Tschantz, Seth and
 * Buckley, arXiv 2010.01047. */
#include "base/memory.h"
#include "learn/relax.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "500", "steps of inference", .high = 100000},
    {"lr_y", SETTING_REAL, "0.02", "the activities' learning rate", .high = 100},
    {"feedback", SETTING_CHOICE, "learned", "what carries errors down", .choices = TRANSPORT_NAMES},
    {"backward_slope", SETTING_FLAG, "true", "whether errors are multiplied by f' on their way down"},
    {"error_connections", SETTING_FLAG, "false", "a learned square matrix between predictions and errors"},
    {"sweep", SETTING_FLAG, "true", "use the closed form of the iterations where there is one",
     .role = ROLE_ADDITION},
    {"probes", SETTING_WORDS, "", "further measurements after each epoch", .choices = "angle dead cost"},
    {0},
};

typedef struct {
    Tensor *e[LAYER_SLOTS];
} Errors;

static bool has_closed_form(const json_t *given) {
    return setting_flag(given, "sweep") && !setting_flag(given, "error_connections");
}

static bool plan(Learner *learner, Error *error) {
    const bool lateral = setting_flag(learner->settings, "error_connections");
    learner_plan_transport(learner);
    for (int l = 1; l < learner->network.architecture.layers - 1; l++)
        learner->network.wiring.present[l][SLOT_LATERAL] = lateral;
    learner->network.wiring.learns[SLOT_LATERAL][ROUTE_UP] = true;
    learner->passes =
        has_closed_form(learner->settings) ? 4 : 3 + (double)setting_integer(learner->settings, "iterations");
    return !lateral || learner_needs_dense(learner, "error_connections", error);
}

static void create(Lane *lane) {
    Errors *errors = lane->state = allocate(1, sizeof *errors);
    for (int l = 2; l <= lane->L; l++)
        errors->e[l] = lane_tensor(lane, l, false);
}

/* What layer l hears from the error above it. */
static Tensor *message(Lane *lane, int l, Tensor *const *e, Tensor *out) {
    const Gate gate = setting_flag(lane->settings, "backward_slope") ? slope_of(&lane->p[l + 1]) : UNGATED;
    MIX(lane, lane->work[0][l + 1], gate, {1, e[l + 1]});
    connection_up_adjoint(&lane->connections[l], lane->work[0][l + 1], out);
    return out;
}

static void iterate(Lane *lane, Tensor *const *e) {
    const float rate = (float)setting_real(lane->settings, "lr_y");
    for (int l = 2; l < lane->L; l++) {
        Tensor *expected = lane->y[l];
        if (slot_at(lane, l - 1, SLOT_LATERAL))
            weights_apply(&lane->slice, slot_at(lane, l - 1, SLOT_LATERAL), ROUTE_UP, lane->y[l],
                          expected = e[l], false);
        MIX(lane, e[l], UNGATED, {1, lane->y[l], expected});
    }
    for (long long left = setting_integer(lane->settings, "iterations"); left > 0; left--)
        for (int l = 2; l < lane->L; l++)
            MIX(lane, e[l], UNGATED, {1, e[l]}, {rate, message(lane, l, e, lane->work[1][l]), e[l]});
}

static void sweep(Lane *lane, Tensor *const *e) {
    double gain[LAYER_SLOTS];
    relax_gains(lane->L, (int)setting_integer(lane->settings, "iterations"),
                setting_real(lane->settings, "lr_y"), gain);
    for (int l = lane->L - 1; l >= 2; l--)
        message(lane, l, e, e[l]);
    for (int l = 2; l < lane->L; l++)
        MIX(lane, e[l], UNGATED, {(float)gain[l], e[l]});
}

static void step(Lane *lane) {
    Tensor *const *e = ((Errors *)lane->state)->e;
    forward(lane);
    MIX(lane, e[lane->L], UNGATED, {1, lane->label, lane->y[lane->L]});
    (has_closed_form(lane->settings) ? sweep : iterate)(lane, e);
    for (int l = 1; l < lane->L; l++) {
        MIX(lane, lane->work[0][l + 1], slope_of(&lane->p[l + 1]), {1, e[l + 1]});
        learn_up(lane, l, lane->y[l], lane->work[0][l + 1], 1);
        /* As in the authors' code, this runs at half the rate and raises the error. */
        if (slot_at(lane, l, SLOT_LATERAL))
            weights_add_gradient(&lane->slice, slot_at(lane, l, SLOT_LATERAL), ROUTE_UP, lane->y[l + 1],
                                 e[l + 1], 0.5F);
    }
}

const Rule pc1_rule = {
    .name = "pc1",
    .summary = "PC-1: predictive coding with relaxed constraints",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
};
