/* PCN with tied weights: Wen et al., ICML 2018, arXiv 1802.04762. A forward pass is refined by cycles of
 * predicting down and correcting up, and the whole unrolled computation is trained by backpropagation. */
#include "base/memory.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"cycles", SETTING_INTEGER, "1", "recurrent cycles, in training and in testing; 0 is the plain CNN",
     .high = 16},
    {"layers", SETTING_TEXT, "conv16 conv16 conv32 pool2 conv32 conv64 pool2 conv64 avg fc10",
     "convolutions, then one dense layer"},
    {"activation", SETTING_CHOICE, "relu", "f of the hidden layers", .choices = "relu"},
    {"output", SETTING_CHOICE, "softmax", "f of the last layer", .choices = "softmax"},
    {"optimizer", SETTING_CHOICE, "adam", "the three gradients of a kernel are summed",
     .choices = "sgd adam"},
    {"bias", SETTING_FLAG, "true", "give the classifier a bias; convolutions have none"},
    {0},
};

/* What one cycle computed, by layer. */
typedef struct {
    Tensor *predicted[LAYER_SLOTS], *blended[LAYER_SLOTS]; /* on the way down */
    Tensor *surprise[LAYER_SLOTS], *correction[LAYER_SLOTS], *r[LAYER_SLOTS];
    Connection rising[LAYER_SLOTS]; /* their pooling picks its own maxima */
} Cycle;

typedef struct {
    int top, cycles; /* top is the last convolutional layer */
    /* Minus the loss's derivative by each of these. */
    Tensor *by_r[LAYER_SLOTS], *by_predicted[LAYER_SLOTS];
    Cycle cycle[]; /* cycle 0 is the forward pass, and has only r */
} State;

static bool plan(Learner *learner, Error *error) {
    const Architecture *architecture = &learner->network.architecture;
    Wiring *wiring = &learner->network.wiring;
    const int top = architecture->layers - 1;
    if (top < 2 || architecture->links[top - 1].kind != WEIGHTS_CONVOLUTION)
        return bad_input(error, "layers: rule pcn needs convolutions and then one dense layer");
    for (int l = 1; l < top; l++) {
        wiring->present[l][SLOT_BIAS] = false;
        wiring->present[l][SLOT_GAIN] = true;
        wiring->present[l][SLOT_BLEND] = l + 1 < top;
    }
    wiring->learns[SLOT_W][ROUTE_DOWN] = wiring->learns[SLOT_GAIN][ROUTE_UP] =
        wiring->learns[SLOT_BLEND][ROUTE_UP] = true;
    wiring->stretch = STRETCH_BILINEAR;
    learner->passes = 3 + 6 * (double)setting_integer(learner->settings, "cycles");
    return true;
}

static void create(Lane *lane) {
    const int cycles = (int)setting_integer(lane->settings, "cycles"), top = lane->L - 1;
    State *state = lane->state = allocate(1, sizeof *state + (cycles + 1) * sizeof(Cycle));
    state->top = top;
    state->cycles = cycles;
    for (int l = 2; l <= top; l++) {
        state->by_r[l] = lane_tensor(lane, l, false);
        state->by_predicted[l - 1] = lane_tensor(lane, l - 1, false);
        state->cycle[0].r[l] = lane->p[l].value;
        for (Cycle *cycle = state->cycle + 1; cycle <= state->cycle + cycles; cycle++) {
            cycle->predicted[l - 1] = lane_tensor(lane, l - 1, false);
            cycle->surprise[l - 1] = lane_tensor(lane, l - 1, true);
            cycle->blended[l] = l == top ? cycle[-1].r[l] : lane_tensor(lane, l, true);
            cycle->correction[l] = lane_tensor(lane, l, false);
            cycle->r[l] = lane_tensor(lane, l, false);
            cycle->rising[l - 1] =
                connection_create(&lane->learner->network, l - 1, &lane->slice, &lane->operations);
        }
    }
    for (int t = 0; t <= cycles; t++)
        state->cycle[t].r[1] = lane->image;
}

/* out = relu(base + rate .* change), with a rate for each channel. */
static void nudge(Lane *lane, const Tensor *base, const Weights *rate, const Tensor *change, Tensor *out) {
    weights_scale(&lane->slice, rate, change, out);
    MIX(lane, out, UNGATED, {1, base}, {1, out});
    tensor_activate(&lane->slice, ACTIVATION_RELU, out, NULL);
}

static void run_cycle(Lane *lane, const Cycle *now, int top) {
    Tensor *const *before = now[-1].r;
    for (int l = top - 1; l >= 1; l--) {
        connection_down(&lane->connections[l], now->blended[l + 1], now->predicted[l], false);
        if (l == 1)
            break;
        MIX(lane, lane->work[0][l], UNGATED, {1, now->predicted[l], before[l]});
        nudge(lane, before[l], slot_at(lane, l - 1, SLOT_BLEND), lane->work[0][l], now->blended[l]);
    }
    for (int l = 1; l < top; l++) {
        MIX(lane, now->surprise[l], UNGATED, {1, now->r[l], now->predicted[l]});
        connection_up(&now->rising[l], now->surprise[l], now->correction[l + 1], false);
        nudge(lane, now->blended[l + 1], slot_at(lane, l, SLOT_GAIN), now->correction[l + 1], now->r[l + 1]);
    }
}

static void readout(Lane *lane) {
    const State *state = lane->state;
    for (int l = 1; l < state->top; l++)
        predict_up(lane, l, state->cycle[0].r[l], &lane->p[l + 1]);
    for (int t = 1; t <= state->cycles; t++)
        run_cycle(lane, &state->cycle[t], state->top);
    for (int l = 1; l <= state->top; l++)
        lane->y[l] = state->cycle[state->cycles].r[l];
    predict_up(lane, state->top, lane->y[state->top], &lane->p[lane->L]);
    guess(lane, lane->y[lane->L] = lane->p[lane->L].value);
}

/* The reverse of nudge. Gates `by_out` in place, and returns the derivative by `change`, in work[1]. */
static Tensor *undo_nudge(Lane *lane, int l, Weights *rate, Tensor *change, const Tensor *out,
                          Tensor *by_out) {
    MIX(lane, by_out, (Gate){.positive = out}, {1, by_out});
    weights_add_gradient(&lane->slice, rate, ROUTE_UP, change, by_out, -1);
    weights_scale(&lane->slice, rate, by_out, lane->work[1][l]);
    return lane->work[1][l];
}

/* Turns by_r from this cycle's into the previous one's. */
static void undo_cycle(Lane *lane, const State *state, const Cycle *now) {
    Tensor *const *by_r = state->by_r, *const *by_predicted = state->by_predicted;
    for (int l = state->top - 1; l >= 1; l--) {
        Tensor *by_correction = undo_nudge(lane, l + 1, slot_at(lane, l, SLOT_GAIN), now->correction[l + 1],
                                           now->r[l + 1], by_r[l + 1]);
        connection_up_gradient(&now->rising[l], now->surprise[l], by_correction, -1);
        connection_up_adjoint(&now->rising[l], by_correction, by_predicted[l]);
        if (l > 1)
            MIX(lane, by_r[l], UNGATED, {1, by_r[l]}, {1, by_predicted[l]});
        MIX(lane, by_predicted[l], UNGATED, {-1, by_predicted[l]});
    }
    for (int l = 2; l <= state->top; l++) {
        connection_down_gradient(&lane->connections[l - 1], now->blended[l], by_predicted[l - 1], -1);
        connection_down_adjoint(&lane->connections[l - 1], by_predicted[l - 1], lane->work[0][l]);
        MIX(lane, by_r[l], UNGATED, {1, by_r[l]}, {1, lane->work[0][l]}); /* now by `blended` */
        if (l == state->top)
            break;
        MIX(lane, lane->work[0][l], UNGATED, {1, now->predicted[l], now[-1].r[l]});
        Tensor *by_gap =
            undo_nudge(lane, l, slot_at(lane, l - 1, SLOT_BLEND), lane->work[0][l], now->blended[l], by_r[l]);
        MIX(lane, by_predicted[l], UNGATED, {1, by_predicted[l]}, {1, by_gap});
        MIX(lane, by_r[l], UNGATED, {1, by_r[l], by_gap});
    }
}

static void step(Lane *lane) {
    const State *state = lane->state;
    const int top = state->top;
    Tensor *const *by_r = state->by_r, *error = lane->work[0][lane->L];
    readout(lane);
    MIX(lane, error, UNGATED, {1, lane->label, lane->y[lane->L]});
    learn_up(lane, top, lane->y[top], error, 1);
    connection_up_adjoint(&lane->connections[top], error, by_r[top]);
    for (int l = 2; l < top; l++)
        MIX(lane, by_r[l], UNGATED, {0});
    for (int t = state->cycles; t >= 1; t--)
        undo_cycle(lane, state, &state->cycle[t]);
    for (int l = top - 1; l >= 1; l--) {
        MIX(lane, by_r[l + 1], slope_of(&lane->p[l + 1]), {1, by_r[l + 1]});
        learn_up(lane, l, state->cycle[0].r[l], by_r[l + 1], 1);
        if (l == 1)
            break;
        connection_up_adjoint(&lane->connections[l], by_r[l + 1], lane->work[0][l]);
        MIX(lane, by_r[l], UNGATED, {1, by_r[l]}, {1, lane->work[0][l]});
    }
}

const Rule pcn_rule = {
    .name = "pcn",
    .summary = "PCN with tied weights and recurrent cycles, trained by backpropagation",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
    .readout = readout,
};
