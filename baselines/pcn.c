/* PCN with tied weights: Wen et al., ICML 2018, arXiv 1802.04762. A forward pass is refined by cycles of
 * predicting down and correcting up, and the whole unrolled computation is trained by backpropagation. */
#include "learn/rule.h"

static const Setting settings[] = {
    {"cycles", SETTING_INTEGER, "1",
     "The number of recurrent cycles, in training and in testing. With 0, the network is a plain CNN.",
     .high = 16, BY_EPOCH, .traits = AT_TEST_TIME, .examples = "0; 1; 2"},
    {"layers", SETTING_TEXT, "conv16 conv16 conv32 pool2 conv32 conv64 pool2 conv64 avg fc10",
     "The network must be convolutions, followed by one dense layer."},
    {"activation", SETTING_CHOICE, "relu", "The activation function of the hidden layers.",
     .choices = "relu"},
    {"output", SETTING_CHOICE, "softmax", "The activation function of the last layer.", .choices = "softmax"},
    {"optimizer", SETTING_CHOICE, "adam", "The optimizer acts on the sum of each kernel's three gradients.",
     .choices = "sgd adam"},
    {"bias", SETTING_FLAG, "true", "Gives the dense layer a bias. The convolutions never have one."},
    {0},
};

/* What one cycle computed, by layer. */
typedef struct {
    Tensor **predicted, **blended; /* on the way down */
    Tensor **surprise, **correction, **r;
    Connection **rising; /* their pooling picks its own maxima */
} Cycle;

typedef struct {
    int top; /* the last convolutional layer */
    const double *cycles;
    Weights **gain, **blend;
    Cycle *cycle; /* cycle 0 is the forward pass, and has only r */

    /* Minus the loss's derivative by each of these. */
    Tensor **by_r, **by_predicted;
    Tensor **gap, **by_change; /* scratch */
} State;

static bool plan(Learner *learner, Error *error) {
    Architecture *architecture = &learner->network.architecture;
    const int top = architecture->layers - 1, last_map = architecture->links[top].below;
    if (top < 2 || architecture->nodes[last_map].flat)
        return bad_input(error, "layers: rule pcn needs convolutions and then one dense layer");
    for (int l = 2; l <= top; l++)
        if (activation_at(learner, l) != ACTIVATION_RELU)
            return bad_input(error, "layers: layer %d: rule pcn needs relu", l);
    for (int i = 1; i <= last_map; i++)
        architecture->nodes[i].unbiased = true;
    learner->network.wiring.goes_down = true;
    learner->network.wiring.stretch = STRETCH_BILINEAR;
    learner->passes = 3 + 6 * setting_real(learner->settings, "cycles");
    return true;
}

static void declare_rate(Network *network, const char *sort, int l, float start) {
    Parameter rate = channel_parameter(sort, l, 1, network->architecture.shapes[l + 1], ROUTE_UP, NULL);
    rate.constant = start;
    rate.decays = false;
    network_declare(network, rate);
}

/* For each channel, g scales the correction from below and a the prediction from above. */
static bool fit(Learner *learner, Error *error) {
    (void)error;
    Network *network = &learner->network;
    for (int l = 1, top = network->architecture.layers - 1; l < top; l++) {
        declare_rate(network, "g", l, 1);
        if (l + 1 < top)
            declare_rate(network, "a", l, 0.5F);
    }
    return true;
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    const int cycles = (int)setting_integer(learner->settings, "cycles"), top = lane->L - 1;
    Cycle *cycle = lane_allocate(lane, cycles + 1, sizeof *cycle);
    cycle[0].r = lane_allocate(lane, top + 1, sizeof(Tensor *));
    for (int l = 1; l <= top; l++)
        cycle[0].r[l] = l == 1 ? lane->image : lane->p[l].value;
    for (int t = 1; t <= cycles; t++) {
        cycle[t] = (Cycle){
            .predicted = lane_tensors(lane, 1, top - 1),
            .blended = lane_tensors(lane, 2, top - 1),
            .surprise = lane_tensors(lane, 1, top - 1),
            .correction = lane_tensors(lane, 2, top),
            .r = lane_tensors(lane, 2, top),
            .rising = connections_create(&learner->network, &lane->pass, &learner->owner),
        };
        cycle[t].blended[top] = cycle[t - 1].r[top];
        cycle[t].r[1] = lane->image;
    }
    return LANE_KEEP(lane, State, top, rate_named(learner, "cycles"), lane_weights(lane, "g"),
                     lane_weights(lane, "a"), cycle, .by_r = lane_tensors(lane, 2, top),
                     .by_predicted = lane_tensors(lane, 1, top - 1), .gap = lane_scratch(lane, 1),
                     .by_change = lane_scratch(lane, 1));
}

/* out = relu(base + rate .* change), with a rate for each channel. */
static void nudge(Lane *lane, const Tensor *base, const Weights *rate, const Tensor *change, Tensor *out) {
    weights_scale(&lane->slice, rate, change, out);
    tensor_finish(&lane->slice, out, out, (Epilogue){.plus = base, .activation = ACTIVATION_RELU});
}

static void run_cycle(Lane *lane, const State *state, const Cycle *now) {
    const int top = state->top;
    Tensor *const *before = now[-1].r;
    for (int l = top - 1; l >= 1; l--) {
        connection_down(lane->connections[l], now->blended[l + 1], now->predicted[l], PLAIN);
        if (l == 1)
            break;
        MIX(lane, state->gap[l], UNGATED, {1, now->predicted[l], before[l]});
        nudge(lane, before[l], state->blend[l - 1], state->gap[l], now->blended[l]);
    }
    for (int l = 1; l < top; l++) {
        MIX(lane, now->surprise[l], UNGATED, {1, now->r[l], now->predicted[l]});
        connection_up(now->rising[l], now->surprise[l], now->correction[l + 1], PLAIN);
        nudge(lane, now->blended[l + 1], state->gain[l], now->correction[l + 1], now->r[l + 1]);
    }
}

static void readout(Lane *lane) {
    const State *state = lane->state;
    for (int l = 1; l < state->top; l++)
        predict_up(lane, l, state->cycle[0].r[l], &lane->p[l + 1]);
    for (int t = 1; t <= *state->cycles; t++)
        run_cycle(lane, state, &state->cycle[t]);
    for (int l = 1; l <= state->top; l++)
        lane->y[l] = state->cycle[(int)*state->cycles].r[l];
    predict_up(lane, state->top, lane->y[state->top], &lane->p[lane->L]);
    guess(lane, lane->y[lane->L] = lane->p[lane->L].value);
}

/* The reverse of nudge. Gates `by_out` in place, and returns the derivative by `change`. */
static Tensor *undo_nudge(Lane *lane, int l, Weights *rate, Tensor *change, const Tensor *out,
                          Tensor *by_out) {
    MIX(lane, by_out, (Gate){.positive = out}, {1, by_out});
    weights_add_gradient(&lane->slice, rate, ROUTE_UP, change, by_out, -1);
    Tensor *by_change = ((const State *)lane->state)->by_change[l];
    weights_scale(&lane->slice, rate, by_out, by_change);
    return by_change;
}

/* Turns by_r from this cycle's into the previous one's. */
static void undo_cycle(Lane *lane, const State *state, const Cycle *now) {
    Tensor *const *by_r = state->by_r, *const *by_predicted = state->by_predicted;
    for (int l = state->top - 1; l >= 1; l--) {
        Tensor *by_correction =
            undo_nudge(lane, l + 1, state->gain[l], now->correction[l + 1], now->r[l + 1], by_r[l + 1]);
        connection_back(now->rising[l], now->surprise[l], by_correction, -1, by_predicted[l], PLAIN);
        if (l > 1)
            MIX(lane, by_r[l], UNGATED, {1, by_r[l]}, {1, by_predicted[l]});
        MIX(lane, by_predicted[l], UNGATED, {-1, by_predicted[l]});
    }
    for (int l = 2; l <= state->top; l++) {
        connection_down_gradient(lane->connections[l - 1], now->blended[l], by_predicted[l - 1], -1);
        const Tensor *from_below = send_up(lane, l - 1, by_predicted[l - 1], UNGATED, state->by_change[l]);
        MIX(lane, by_r[l], UNGATED, {1, by_r[l]}, {1, from_below}); /* now by `blended` */
        if (l == state->top)
            break;
        MIX(lane, state->gap[l], UNGATED, {1, now->predicted[l], now[-1].r[l]});
        Tensor *by_gap = undo_nudge(lane, l, state->blend[l - 1], state->gap[l], now->blended[l], by_r[l]);
        MIX(lane, by_predicted[l], UNGATED, {1, by_predicted[l]}, {1, by_gap});
        MIX(lane, by_r[l], UNGATED, {1, by_r[l], by_gap});
    }
}

static void step(Lane *lane) {
    const State *state = lane->state;
    const int top = state->top;
    Tensor *const *by_r = state->by_r, *error = state->by_change[lane->L];
    readout(lane);
    MIX(lane, error, UNGATED, {1, lane->label, lane->y[lane->L]});
    learn_up(lane, top, lane->y[top], error, 1);
    send_down(lane, top, error, UNGATED, by_r[top]);
    for (int l = 2; l < top; l++)
        MIX(lane, by_r[l], UNGATED, {0});
    for (int t = (int)*state->cycles; t >= 1; t--)
        undo_cycle(lane, state, &state->cycle[t]);
    for (int l = top - 1; l >= 1; l--) {
        MIX(lane, by_r[l + 1], slope_of(&lane->p[l + 1]), {1, by_r[l + 1]});
        learn_up(lane, l, state->cycle[0].r[l], by_r[l + 1], 1);
        if (l == 1)
            break;
        MIX(lane, by_r[l], UNGATED, {1, by_r[l]},
            {1, send_down(lane, l, by_r[l + 1], UNGATED, state->by_change[l])});
    }
}

const Rule pcn_rule = {
    .name = "pcn",
    .summary = "PCN with tied weights and recurrent cycles, trained by backpropagation",
    .settings = {settings},
    .plan = plan,
    .fit = fit,
    .create = create,
    .step = step,
    .readout = readout,
};
