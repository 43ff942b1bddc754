/* PC-1: predictive coding with frozen predictions and relaxed constraints. Millidge, Tschantz, Seth and
 * Buckley, arXiv 2010.01047. */
#include "learn/relax.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "500", "The number of iterations of inference for each batch.",
     .high = 100000, BY_EPOCH},
    {"lr_y", SETTING_REAL, "0.02", "The learning rate of the activities.", .high = 100, BY_LINK,
     .needs = "iterations"},
    {"feedback", SETTING_CHOICE, "learned", TRANSPORT_HELP, .choices = TRANSPORT_NAMES},
    {"backward_slope", SETTING_FLAG, "true",
     "Multiplies errors by the activation's slope on their way down."},
    {"error_connections", SETTING_FLAG, "false",
     "Puts a learned square matrix between each layer's predictions and its errors."},
    {"sweep", SETTING_FLAG, "true",
     "Computes all the iterations at once, by their closed form, where there is one."},
    {0},
};

typedef struct {
    const double *iterations, *lr_y, *unweighted;
    bool sweeps, backward_slope;
    Weights **lateral;
    double *gain;
    Tensor **e;
    Tensor **gated, **from_above; /* scratch */
} State;

static bool has_closed_form(const json_t *given) {
    return setting_flag(given, "sweep") && !setting_flag(given, "error_connections");
}

static bool plan(Learner *learner, Error *error) {
    plan_transport(learner);
    learner->passes =
        has_closed_form(learner->settings) ? 4 : 3 + setting_real(learner->settings, "iterations");
    return !setting_flag(learner->settings, "error_connections") ||
           plan_needs_dense_links(learner, "error_connections", error);
}

/* p: a square matrix on each hidden layer. */
static bool fit(Learner *learner, Error *error) {
    (void)error;
    Network *network = &learner->network;
    for (int l = 1;
         setting_flag(learner->settings, "error_connections") && l < network->architecture.layers - 1; l++) {
        const Shape shape = network->architecture.shapes[l + 1];
        const WeightsSpec spec = {WEIGHTS_DENSE, shape, shape, .learns = {[ROUTE_UP] = true}};
        network_declare(network, (Parameter){"p", l, 1, spec, START_POSITIVE, .stream = 6, .decays = true});
    }
    return true;
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    return LANE_KEEP(
        lane, State, .iterations = rate_named(learner, "iterations"), .lr_y = rate_named(learner, "lr_y"),
        .unweighted = rate_constant(learner, 1), .sweeps = has_closed_form(learner->settings),
        .backward_slope = setting_flag(learner->settings, "backward_slope"),
        .lateral = lane_weights(lane, "p"), .gain = lane_allocate(lane, lane->L + 1, sizeof(double)),
        .e = lane_tensors(lane, 2, lane->L), .gated = lane_scratch(lane, 1),
        .from_above = lane_scratch(lane, 1));
}

/* What layer l gets from the error above it. */
static Tensor *message(Lane *lane, const State *self, int l, Tensor *out) {
    MIX(lane, self->gated[l + 1], self->backward_slope ? slope_of(&lane->p[l + 1]) : UNGATED,
        {1, self->e[l + 1]});
    return send_down(lane, l, self->gated[l + 1], UNGATED, out);
}

static void iterate(Lane *lane, const State *self) {
    Tensor *const *e = self->e;
    for (int l = 2; l < lane->L; l++) {
        Tensor *expected = lane->y[l];
        if (self->lateral[l - 1])
            weights_map(&lane->slice, self->lateral[l - 1], ROUTE_UP, lane->y[l], expected = e[l], PLAIN);
        MIX(lane, e[l], UNGATED, {1, lane->y[l], expected});
    }
    for (int t = 0; t < *self->iterations; t++)
        for (int l = 2; l < lane->L; l++)
            MIX(lane, e[l], UNGATED, {1, e[l]},
                {(float)self->lr_y[l - 1], message(lane, self, l, self->from_above[l]), e[l]});
}

static void sweep(Lane *lane, const State *self) {
    relax_gains(lane->L, (int)*self->iterations, self->lr_y, self->unweighted, self->gain);
    for (int l = lane->L - 1; l >= 2; l--)
        message(lane, self, l, self->e[l]);
    for (int l = 2; l < lane->L; l++)
        MIX(lane, self->e[l], UNGATED, {(float)self->gain[l], self->e[l]});
}

static void step(Lane *lane) {
    const State *self = lane->state;
    Tensor *const *e = self->e;
    forward(lane);
    MIX(lane, e[lane->L], UNGATED, {1, lane->label, lane->y[lane->L]});
    (self->sweeps ? sweep : iterate)(lane, self);
    for (int l = 1; l < lane->L; l++) {
        MIX(lane, self->gated[l + 1], slope_of(&lane->p[l + 1]), {1, e[l + 1]});
        learn_up(lane, l, lane->y[l], self->gated[l + 1], 1);
        /* As in the authors' code, this runs at half the rate and raises the error. */
        if (self->lateral[l])
            weights_add_gradient(&lane->slice, self->lateral[l], ROUTE_UP, lane->y[l + 1], e[l + 1], 0.5F);
    }
}

const Rule pc1_rule = {
    .name = "pc1",
    .summary = "PC-1: predictive coding with relaxed constraints",
    .settings = {settings},
    .plan = plan,
    .fit = fit,
    .create = create,
    .step = step,
};
