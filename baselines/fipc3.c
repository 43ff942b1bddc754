/* Fast inference predictive coding: Song, Zhang, Shi and Liu, IEEE TNNLS 30(4), 2019. Local pre-training of
 * regression (w) and generation (v), then backpropagation through w alone. */
#include "base/memory.h"
#include "learn/optimizer.h"
#include "learn/rule.h"

#include <math.h>

static const Setting settings[] = {
    {"pretrain_share", SETTING_REAL, "0.1",
     "the part of all batches that pre-train; epochs counts both phases", .high = 1},
    {"pretrain_batch", SETTING_INTEGER, "1", "images for each pre-training update", 1, .high = 1 << 20},
    {"iterations", SETTING_INTEGER, "10", "K: pre-training passes over those images", .high = 100000},
    {"lr_y", SETTING_REAL, "0.1", "the activities' learning rate", .high = 100},
    {"alpha", SETTING_REAL, "0.4", "the weight of the prediction from above", .high = 100},
    {"beta", SETTING_REAL, "1", "the weight of the regression from below", .high = 100},
    {"lr_regression", SETTING_REAL, "0.05", "pre-training rate of w", .high = 100},
    {"lr_generation", SETTING_REAL, "0.005", "pre-training rate of v", .high = 100},
    {"lr_classifier", SETTING_REAL, "0.005", "pre-training rate of the last link", .high = 100},
    {"pretrain_momentum", SETTING_REAL, "-0.5", "negative, as in the authors' code", -1, .high = 1},
    {"lr_w", SETTING_REAL, "10", "the fine-tuning rate; the last link gets half", .high = 1e6},
    {"optimizer", SETTING_CHOICE, "sgd", "for fine-tuning", .choices = "sgd"},
    {"activation", SETTING_CHOICE, "sigmoid", "f of the hidden layers", .choices = "sigmoid"},
    {"output", SETTING_CHOICE, "sigmoid", "f of the last layer", .choices = "sigmoid"},
    {0},
};

typedef struct {
    Tensor *y[LAYER_SLOTS], *from_above[LAYER_SLOTS];
    float batch[]; /* the images, then the labels, to be fed a few at a time */
} State;

static bool plan(Learner *learner, Error *error) {
    learner_plan_feedback(learner, true);
    learner->updates_itself = true;
    learner->network.wiring.shared_moments = 1;
    learner->passes = 3 + 6 * setting_real(learner->settings, "pretrain_share") *
                              (double)setting_integer(learner->settings, "iterations");
    return learner_needs_dense(learner, "rule fipc3", error);
}

static size_t units(const Lane *lane, int l) {
    return lane->learner->network.architecture.shapes[l].channels;
}

static void create(Lane *lane) {
    const size_t floats =
        backend_facts(lane->learner->network.backend)->capacity * (units(lane, 1) + units(lane, lane->L));
    State *state = lane->state = allocate(1, sizeof *state + floats * sizeof(float));
    state->y[1] = lane->image;
    for (int l = 2; l < lane->L; l++) {
        state->y[l] = lane_tensor(lane, l, false);
        state->from_above[l] = lane_tensor(lane, l, false);
    }
}

/* Updates one direction of link l: its matrix and its bias. */
static void pretrain_update(Lane *lane, int l, Route route, const char *rate) {
    const Update update = {
        .kind = UPDATE_SGD,
        .samples = lane->slice.samples,
        .scale = {1 / (float)lane->slice.samples, 1 / (float)lane->slice.samples},
        .rate = {(float)setting_real(lane->settings, rate)},
        .beta1 = (float)setting_real(lane->settings, "pretrain_momentum"),
        .keep = 1,
        .clip = INFINITY,
    };
    Weights *bias = slot_at(lane, l, route == ROUTE_UP ? SLOT_BIAS : SLOT_DOWN_BIAS);
    weights_update(lane->slice.backend, slot_at(lane, l, route == ROUTE_UP ? SLOT_W : SLOT_V), &update);
    if (bias)
        weights_update(lane->slice.backend, bias, &update);
}

/* (target - prediction) .* f' for the prediction of layer l from `above`, and from `below`. */

static Tensor *generation_error(Lane *lane, int l, Tensor *above, const Tensor *target) {
    const Prediction generated = work_prediction(lane, l, 0);
    predict_down(lane, l, above, &generated);
    MIX(lane, generated.value, slope_of(&generated), {1, target, generated.value});
    return generated.value;
}

static Tensor *regression_error(Lane *lane, int l, Tensor *below, const Tensor *target) {
    predict_up(lane, l - 1, below, &lane->p[l]);
    MIX(lane, lane->work[2][l], slope_of(&lane->p[l]), {1, target, lane->p[l].value});
    return lane->work[2][l];
}

static void tell_below(Lane *lane, int l, Tensor *activity) {
    const State *state = lane->state;
    if (l > 2)
        predict_down(lane, l - 1, activity, &(Prediction){ACTIVATION_SIGMOID, state->from_above[l - 1]});
}

/* y_l descends 1/2 |y_(l-1) - generated|^2 + alpha/2 |y_l - from_above|^2 + beta/2 |y_l - regressed|^2. */
static void pretrain_stage(Lane *lane, int l) {
    const State *state = lane->state;
    const float rate = (float)setting_real(lane->settings, "lr_y");
    const float alpha = (float)setting_real(lane->settings, "alpha"),
                beta = (float)setting_real(lane->settings, "beta");
    Tensor *below = state->y[l - 1], *y = state->y[l], *heard = lane->work[3][l];
    Tensor *error_below = generation_error(lane, l - 1, y, below);
    connection_down_adjoint(&lane->connections[l - 1], error_below, heard);
    learn_down(lane, l - 1, y, error_below, 1);
    learn_up(lane, l - 1, below, regression_error(lane, l, below, y), beta);
    pretrain_update(lane, l - 1, ROUTE_UP, "lr_regression");
    pretrain_update(lane, l - 1, ROUTE_DOWN, "lr_generation");
    MIX(lane, y, UNGATED, {rate, heard}, {-rate * alpha, y, state->from_above[l]},
        {-rate * beta, y, lane->p[l].value}, {1, y});
    tell_below(lane, l, y);
}

static void pretrain_classifier(Lane *lane) {
    const int L = lane->L;
    Tensor *top = ((const State *)lane->state)->y[L - 1], *output = lane->p[L].value;
    learn_up(lane, L - 1, top, regression_error(lane, L, top, lane->label), 1);
    Tensor *error_below = generation_error(lane, L - 1, output, top);
    pretrain_update(lane, L - 1, ROUTE_UP, "lr_classifier");
    predict_up(lane, L - 1, top, &lane->p[L]);
    learn_down(lane, L - 1, output, error_below, 1);
    pretrain_update(lane, L - 1, ROUTE_DOWN, "lr_classifier");
    tell_below(lane, L, output);
}

static void pretrain(Lane *lane) {
    State *state = lane->state;
    const int samples = lane->slice.samples, group = (int)setting_integer(lane->settings, "pretrain_batch");
    float *images = state->batch, *labels = images + samples * units(lane, 1);
    tensor_read(&lane->slice, lane->image, images);
    tensor_read(&lane->slice, lane->label, labels);
    for (int first = 0; first < samples; first += group) {
        lane->slice.samples = samples - first < group ? samples - first : group;
        tensor_write(&lane->slice, lane->image, images + first * units(lane, 1));
        tensor_write(&lane->slice, lane->label, labels + first * units(lane, lane->L));
        for (int l = 2; l < lane->L; l++) {
            MIX(lane, state->y[l], UNGATED, {0});
            MIX(lane, state->from_above[l], UNGATED, {0});
        }
        for (long long left = setting_integer(lane->settings, "iterations"); left > 0; left--) {
            for (int l = 2; l < lane->L; l++)
                pretrain_stage(lane, l);
            pretrain_classifier(lane);
        }
    }
    lane->slice.samples = samples;
}

static void fine_tune(Lane *lane) {
    const Network *network = &lane->learner->network;
    backpropagate(lane);
    for (const Parameter *p = network->parameters; p < network->parameters + network->parameter_count; p++)
        if (p->spec.learns[ROUTE_UP]) {
            Update update = optimizer_update(lane->learner, p, lane->slice.samples);
            update.rate[0] *= p->link == lane->L - 1 ? 0.5F : 1;
            weights_update(network->backend, p->weights, &update);
        }
}

static void step(Lane *lane) {
    forward(lane);
    if (clock_progress(&lane->learner->clock) < setting_real(lane->settings, "pretrain_share"))
        pretrain(lane);
    else
        fine_tune(lane);
}

const Rule fipc3_rule = {
    .name = "fipc3",
    .summary = "FIPC3: local pre-training, then backpropagation",
    .settings = {settings},
    .plan = plan,
    .create = create,
    .step = step,
};
