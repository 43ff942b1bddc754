/* Fast inference predictive coding: Song, Zhang, Shi and Liu, IEEE TNNLS 30(4), 2019. Local pre-training of
 * regression (w) and generation (v), then backpropagation through w alone. */
#include "learn/optimizer.h"
#include "learn/rule.h"

#include <math.h>

static const Setting settings[] = {
    {"pretrain_share", SETTING_REAL, "0.1",
     "The share of all batches that pre-train. `epochs` counts both phases.", .high = 1, .examples = "0; 0.5",
     .spans_run = "pretrain_share"},
    {"pretrain_batch", SETTING_INTEGER, "1", "The number of images in each update of pre-training.", 1,
     .high = 1 << 20, BY_EPOCH, .needs = "pretrain_share", .examples = "5; 10"},
    {"iterations", SETTING_INTEGER, "10",
     "The number of pre-training passes over each such batch, which the paper calls K.", .high = 100000,
     BY_EPOCH, .needs = "pretrain_share"},
    {"lr_y", SETTING_REAL, "0.1", "The learning rate of the activities.", .high = 100, BY_LINK,
     .needs = "pretrain_share"},
    {"alpha", SETTING_REAL, "0.4", "The weight of the prediction from the layer above.", .high = 100, BY_LINK,
     .label = "Weight from above", .symbol = "α", .needs = "pretrain_share", .examples = "0.2; 0.4"},
    {"beta", SETTING_REAL, "1", "The weight of the regression from the layer below.", .high = 100, BY_LINK,
     .needs = "pretrain_share", .examples = "0.5; 1"},
    {"lr_regression", SETTING_REAL, "0.05", "The learning rate of the upward weights in pre-training.",
     .high = 100, BY_LINK, .needs = "pretrain_share", .examples = "0.01; 0.05"},
    {"lr_generation", SETTING_REAL, "0.005", "The learning rate of the downward weights in pre-training.",
     .high = 100, BY_LINK, .needs = "pretrain_share", .examples = "0.005; 0.01"},
    {"lr_classifier", SETTING_REAL, "0.005", "The learning rate of the last link in pre-training.",
     .high = 100, BY_EPOCH, .needs = "pretrain_share", .examples = "0.005; 0.01"},
    {"pretrain_momentum", SETTING_REAL, "-0.5",
     "The momentum of pre-training. It is negative in the authors' code.", -1, .high = 1, BY_LINK,
     .needs = "pretrain_share", .examples = "0; 0.5"},
    {"lr_w", SETTING_REAL, "10", "The learning rate of fine-tuning. The last link gets half of it.",
     .high = 1e6, BY_LINK},
    {"optimizer", SETTING_CHOICE, "sgd", "The optimizer of fine-tuning.", .choices = "sgd"},
    {"activation", SETTING_CHOICE, "sigmoid", "The activation function of the hidden layers.",
     .choices = "sigmoid"},
    {"output", SETTING_CHOICE, "sigmoid", "The activation function of the last layer.", .choices = "sigmoid"},
    {0},
};

typedef struct {
    const double *pretrain_share, *pretrain_batch, *iterations, *lr_y, *alpha, *beta, *lr_regression,
        *lr_generation, *lr_classifier, *pretrain_momentum;
    Weights **matrices[DIRECTIONS], **biases[DIRECTIONS];
    Lane *group; /* pre-training takes a batch a few images at a time */
    Tensor **y, **from_above;
    Prediction *generated;                   /* scratch */
    Tensor **regression_error, **from_below; /* scratch */
} State;

static bool plan(Learner *learner, Error *error) {
    plan_feedback(learner, true);
    learner->updates_itself = learner->skips_optimizer = true;
    learner->network.wiring.shared_moments = 1;
    learner->passes = 3 + 6 * setting_real(learner->settings, "pretrain_share") *
                              (double)setting_integer(learner->settings, "iterations");
    return plan_needs_dense_links(learner, "rule fipc3", error);
}

static void *create(Lane *lane) {
    Learner *learner = lane->learner;
    Lane *group = lane_allocate(lane, 1, sizeof *group);
    lane_create(group, learner);
    Tensor **y = lane_tensors(lane, 2, lane->L - 1);
    y[1] = group->image;
    return LANE_KEEP(lane, State, .pretrain_share = rate_named(learner, "pretrain_share"),
                     .pretrain_batch = rate_named(learner, "pretrain_batch"),
                     .iterations = rate_named(learner, "iterations"), .lr_y = rate_named(learner, "lr_y"),
                     .alpha = rate_named(learner, "alpha"), .beta = rate_named(learner, "beta"),
                     .lr_regression = rate_named(learner, "lr_regression"),
                     .lr_generation = rate_named(learner, "lr_generation"),
                     .lr_classifier = rate_named(learner, "lr_classifier"),
                     .pretrain_momentum = rate_named(learner, "pretrain_momentum"),
                     .matrices = {lane_weights(lane, "w"), lane_weights(lane, "v")},
                     .biases = {lane_weights(lane, "b"), lane->down_biases}, .group = group, .y = y,
                     .from_above = lane_tensors(lane, 2, lane->L - 1),
                     .generated = lane_predictions_down(lane, true),
                     .regression_error = lane_scratch(lane, 1), .from_below = lane_scratch(lane, 1));
}

/* Updates one direction of link l: its matrix and its bias. */
static void pretrain_update(const State *self, int l, Route route, const double *rate) {
    const Slice *slice = &self->group->slice;
    const Update update = {
        .kind = UPDATE_SGD,
        .samples = slice->samples,
        .scale = {1 / (float)slice->samples, 1 / (float)slice->samples},
        .rate = {(float)rate[l]},
        .beta1 = (float)self->pretrain_momentum[l],
        .keep = 1,
        .clip = INFINITY,
    };
    Weights *const weights[] = {self->matrices[route][l], self->biases[route][l]};
    weights_update_all(slice->backend, weights, (Update[]){update, update}, weights[1] ? 2 : 1);
}

/* (target - prediction) .* f' for the prediction of layer l from `above`, and from `below`. */

static Tensor *generation_error(const State *self, int l, Tensor *above, const Tensor *target) {
    const Prediction *generated = &self->generated[l];
    predict_down(self->group, l, above, generated);
    MIX(self->group, generated->value, slope_of(generated), {1, target, generated->value});
    return generated->value;
}

static Tensor *regression_error(const State *self, int l, Tensor *below, const Tensor *target) {
    Lane *lane = self->group;
    predict_up(lane, l - 1, below, &lane->p[l]);
    MIX(lane, self->regression_error[l], slope_of(&lane->p[l]), {1, target, lane->p[l].value});
    return self->regression_error[l];
}

static void tell_below(const State *self, int l, Tensor *activity) {
    if (l > 2)
        predict_down(self->group, l - 1, activity,
                     &(Prediction){self->generated[l - 1].activation, self->from_above[l - 1]});
}

/* y_l descends 1/2 |y_(l-1) - generated|^2 + alpha/2 |y_l - from_above|^2 + beta/2 |y_l - regressed|^2. */
static void pretrain_stage(const State *self, int l) {
    Lane *lane = self->group;
    const float rate = (float)self->lr_y[l - 1], alpha = (float)self->alpha[l - 1],
                beta = (float)self->beta[l - 1];
    Tensor *below = self->y[l - 1], *y = self->y[l];
    Tensor *error_below = generation_error(self, l - 1, y, below);
    const Tensor *from_below = send_up(lane, l - 1, error_below, UNGATED, self->from_below[l]);
    learn_down(lane, l - 1, y, error_below, 1);
    learn_up(lane, l - 1, below, regression_error(self, l, below, y), beta);
    pretrain_update(self, l - 1, ROUTE_UP, self->lr_regression);
    pretrain_update(self, l - 1, ROUTE_DOWN, self->lr_generation);
    MIX(lane, y, UNGATED, {rate, from_below}, {-rate * alpha, y, self->from_above[l]},
        {-rate * beta, y, lane->p[l].value}, {1, y});
    tell_below(self, l, y);
}

static void pretrain_classifier(const State *self) {
    Lane *lane = self->group;
    const int L = lane->L;
    Tensor *top = self->y[L - 1], *output = lane->p[L].value;
    learn_up(lane, L - 1, top, regression_error(self, L, top, lane->label), 1);
    Tensor *error_below = generation_error(self, L - 1, output, top);
    pretrain_update(self, L - 1, ROUTE_UP, self->lr_classifier);
    predict_up(lane, L - 1, top, &lane->p[L]);
    learn_down(lane, L - 1, output, error_below, 1);
    pretrain_update(self, L - 1, ROUTE_DOWN, self->lr_classifier);
    tell_below(self, L, output);
}

static void pretrain_group(const State *self) {
    Lane *lane = self->group;
    for (int l = 2; l < lane->L; l++) {
        MIX(lane, self->y[l], UNGATED, {0});
        MIX(lane, self->from_above[l], UNGATED, {0});
    }
    for (int t = 0; t < *self->iterations; t++) {
        for (int l = 2; l < lane->L; l++)
            pretrain_stage(self, l);
        pretrain_classifier(self);
    }
}

static void pretrain(Lane *lane, const State *self) {
    Lane *group = self->group;
    group->pass.multiply_adds = 0;
    for (int first = 0; first < lane->slice.samples; first += group->slice.samples) {
        group->slice = (Slice){lane->slice.backend, lane->slice.lane,
                               .samples = (int)fmin(*self->pretrain_batch, lane->slice.samples - first)};
        tensor_copy_samples(&group->slice, lane->image, first, group->image);
        tensor_copy_samples(&group->slice, lane->label, first, group->label);
        pretrain_group(self);
    }
    lane->pass.multiply_adds += group->pass.multiply_adds;
}

static void fine_tune(Lane *lane) {
    backpropagate(lane);
    each_parameter (p, &lane->learner->network)
        if (p->spec.learns[ROUTE_UP]) {
            Update update = optimizer_update(lane->learner, p, lane->slice.samples);
            update.rate[0] *= p->link == lane->L - 1 ? 0.5F : 1;
            weights_update_all(lane->slice.backend, &p->weights, &update, 1);
        }
}

static void step(Lane *lane) {
    const State *self = lane->state;
    forward(lane);
    if (clock_progress(&lane->learner->clock) < *self->pretrain_share)
        pretrain(lane, self);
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
