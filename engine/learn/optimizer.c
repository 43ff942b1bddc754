#include "learn/optimizer.h"

#include "learn/rates.h"
#include "learn/schedule.h"

#include <math.h>

typedef enum { SGD, ADAM, ADAM_SPLIT, ADAM_RELEASED } Method;

#define SCHEDULE_NAMES "constant cosine steps"
typedef enum { CONSTANT, COSINE, STEPS, BY_POINTS } ScheduleKind;

struct Optimizer {
    Method method;
    ScheduleKind schedule;
    Schedule points;
    Span span;
    const double *lr_w, *warmup, *lr_final, *weight_decay, *l2, *clip, *sgd_momentum, *adam_beta2;
    const double *factors[DIRECTIONS];

    void (*instead)(void *context);
    void *context;

    /* A rule that updates itself does so once in each iteration, and a schedule of points moves on each time.
     */
    const double *updates_per_batch;
    double batch_of_last_update;
    int earlier_updates; /* in that batch */

    /* Room for one step's work. */
    Weights **weights;
    Update *updates;
};

const Setting optimizer_settings[] = {
    {"optimizer", SETTING_CHOICE, "adam", OPTIMIZER_HELP, .choices = OPTIMIZER_NAMES,
     .value_labels = "adam=Adam; sgd=SGD; adam_split=split Adam; adam_released=authors' Adam",
     .needs = "training"},
    {"lr_w", SETTING_REAL, "0.001", "The learning rate of the weights.", .high = 1e6, BY_LINK,
     .label = "Weight learning rate", .symbol = "η_w", .traits = BETWEEN_EPOCHS, .needs = "training",
     .examples = "0.01; 0.02"},
    {"schedule", SETTING_CHOICE, "constant",
     "How `lr_w` changes over the run. `steps` divides it by 10 at a half and at three quarters. You may "
     "also list points as SHARE:FACTOR, as in \"0:1 0.1:1.1 cosine 1:0.1\".",
     .choices = SCHEDULE_NAMES, .convert_other = schedule_convert, .needs = "training",
     .spans_run = "schedule!=constant", .examples = "constant; cosine; steps; 0:1 0.2:1.5 cosine 1:0.1"},
    {"warmup", SETTING_INTEGER, "0", "The number of batches over which the learning rate rises from 0.",
     .high = 1e9, BY_LINK, .label = "Warm-up batches", .needs = "training", .examples = "0; 3"},
    {"lr_final", SETTING_REAL, "0", "The rate at which `schedule=cosine` ends, as a share of `lr_w`.",
     .high = 1, BY_LINK, .label = "Final share of the rate", .needs = "training schedule=cosine",
     .examples = "0; 0.5"},
    {"weight_decay", SETTING_REAL, "0",
     "Each update shrinks the weights by this times the learning rate, as in AdamW.", .high = 1e3, BY_LINK,
     .traits = BETWEEN_EPOCHS, .needs = "training", .examples = "0; 0.1"},
    {"l2", SETTING_REAL, "0", "Each weight's gradient gains this times the weight.", .high = 1e3, BY_LINK,
     .label = "Weight penalty", .symbol = "L2", .traits = BETWEEN_EPOCHS, .needs = "training",
     .examples = "0; 0.1"},
    {"clip", SETTING_REAL, "0",
     "The largest size that an entry of a gradient may have. With 0, there is no limit.", .high = 1e9,
     BY_LINK, .label = "Gradient limit", .needs = "training", .examples = "0; 0.001"},
    {"sgd_momentum", SETTING_REAL, "0", "The momentum of `optimizer=sgd`.", .low = -1, .high = 1, BY_LINK,
     .label = "SGD momentum", .symbol = "μ", .needs = "training optimizer=sgd", .examples = "0; 0.5"},
    {"adam_beta2", SETTING_REAL, "0.999", "The decay of Adam's second moment. That of the first is 0.9.",
     .high = 0.999999, BY_LINK, .label = "Adam's decay", .symbol = "β_2", .needs = "training optimizer!=sgd",
     .examples = "0.9; 0.99"},
    {0},
};

void optimizer_plan(const json_t *settings, Wiring *wiring) {
    const Method method = setting_choice(settings, "optimizer", OPTIMIZER_NAMES);
    if (method == SGD)
        wiring->shared_moments = setting_real(settings, "sgd_momentum") != 0;
    else if (method == ADAM)
        wiring->shared_moments = 2;
    else
        wiring->moments_per_route = 2;
}

Optimizer *optimizer_create(Learner *learner) {
    Optimizer *self = owned(&learner->owner, 1, sizeof *self);
    const char *schedule = setting_text(learner->settings, "schedule");
    const bool is_named = words_have(SCHEDULE_NAMES, schedule);
    const bool iterates = learner->updates_itself && json_object_get(learner->settings, "iterations");
    *self = (Optimizer){
        .method = setting_choice(learner->settings, "optimizer", OPTIMIZER_NAMES),
        .schedule = is_named ? setting_choice(learner->settings, "schedule", SCHEDULE_NAMES) : BY_POINTS,
        .updates_per_batch = iterates ? rate_named(learner, "iterations") : rate_constant(learner, 1),
        .batch_of_last_update = -1,
        .lr_w = rate_named(learner, "lr_w"),
        .warmup = rate_named(learner, "warmup"),
        .lr_final = rate_named(learner, "lr_final"),
        .weight_decay = rate_named(learner, "weight_decay"),
        .l2 = rate_named(learner, "l2"),
        .clip = rate_named(learner, "clip"),
        .sgd_momentum = rate_named(learner, "sgd_momentum"),
        .adam_beta2 = rate_named(learner, "adam_beta2"),
        .weights = owned(&learner->owner, learner->network.parameter_count, sizeof(Weights *)),
        .updates = owned(&learner->owner, learner->network.parameter_count, sizeof(Update)),
    };
    if (!is_named)
        schedule_read(schedule, &self->points, &(Error){0}); /* it was checked as a setting */
    for (int route = 0; route < DIRECTIONS; route++)
        self->factors[route] = learner->factors[route] ? rate_named(learner, learner->factors[route])
                                                       : rate_constant(learner, 1);
    return self;
}

void optimizer_set_span(Learner *learner, Span span) {
    learner->optimizer->span = span;
}

static double share_of_span(const Optimizer *self, const Clock *clock) {
    const Span span = self->span.epochs ? self->span : (Span){1, clock->epochs, clock->batches};
    double batches = (double)(clock->epoch - span.first_epoch) * span.batches + clock->batch - 1;
    if (self->schedule == BY_POINTS && self->earlier_updates > 0)
        batches += fmin(1, self->earlier_updates / *self->updates_per_batch);
    return batches / ((double)span.epochs * span.batches);
}

static double scheduled_rate(const Optimizer *self, const Clock *clock, int l) {
    const double done = clock_batches_done(clock), progress = share_of_span(self, clock);
    double rate = self->lr_w[l];
    if (self->schedule == BY_POINTS)
        rate *= schedule_factor(&self->points, progress);
    if (self->schedule == COSINE)
        rate *= self->lr_final[l] + (1 - self->lr_final[l]) * (1 + cos(M_PI * progress)) / 2;
    if (self->schedule == STEPS)
        rate *= progress < 0.5 ? 1 : progress < 0.75 ? 0.1 : 0.01;
    return done < self->warmup[l] ? rate * (done + 1) / self->warmup[l] : rate;
}

Update optimizer_update(const Learner *learner, const Parameter *parameter, int samples) {
    const Optimizer *self = learner->optimizer;
    const Clock *clock = &learner->clock;
    const Method method = self->method;
    const int l = parameter->link;
    const double rate = scheduled_rate(self, clock, l), beta1 = 0.9, beta2 = self->adam_beta2[l];
    const bool split = method == ADAM_SPLIT || method == ADAM_RELEASED;

    /* The authors' Adam works on sums, corrects only the second moment, and restarts its count each epoch. */
    double correction = 1, root_scale = 1;
    if (method == ADAM_RELEASED) {
        correction = sqrt(1 - pow(beta2, clock->epoch + clock->batch));
    } else if (method != SGD) {
        correction = 1 / (1 - pow(beta1, (double)clock->updates));
        root_scale = 1 / sqrt(1 - pow(beta2, (double)clock->updates));
    }
    Update update = {
        .kind = split            ? UPDATE_ADAM_SPLIT
                : method == ADAM ? UPDATE_ADAM
                                 : UPDATE_SGD,
        .samples = samples,
        .beta1 = (float)(method == SGD ? self->sgd_momentum[l] : beta1),
        .beta2 = (float)beta2,
        .root_scale = (float)root_scale,
        .epsilon = 1e-8F,
        .keep = parameter->decays ? (float)(1 - rate * self->weight_decay[l]) : 1,
        .l2 = parameter->decays ? (float)self->l2[l] : 0,
        .clip = self->clip[l] > 0 ? (float)self->clip[l] : INFINITY,
    };
    for (Route route = 0; (int)route < DIRECTIONS; route++) {
        const double factor = self->factors[route][l];
        update.scale[route] = (float)((split ? 1 : factor) / (method == ADAM_RELEASED ? 1 : samples));
        update.rate[route] = (float)(rate * correction * (split ? factor : 1));
    }
    return update;
}

void optimizer_divert(Learner *learner, void (*instead)(void *context), void *context) {
    learner->optimizer->instead = instead;
    learner->optimizer->context = context;
}

void optimizer_step(Learner *learner, int samples) {
    Optimizer *self = learner->optimizer;
    if (self->instead) {
        self->instead(self->context);
        return;
    }
    const double batch = clock_batches_done(&learner->clock);
    self->earlier_updates = batch == self->batch_of_last_update ? self->earlier_updates + 1 : 0;
    self->batch_of_last_update = batch;
    int count = 0;
    learner->clock.updates++;
    each_parameter (p, &learner->network)
        if (!p->frozen && (p->spec.learns[ROUTE_UP] || p->spec.learns[ROUTE_DOWN])) {
            self->weights[count] = p->weights;
            self->updates[count++] = optimizer_update(learner, p, samples);
        }
    weights_update_all(learner->network.backend, self->weights, self->updates, count);
}
