#include "learn/optimizer.h"
#include "base/setting_lists.h"

#include <math.h>

#define OPTIMIZER_NAMES "sgd adam adam_split adam_released"
typedef enum { SGD, ADAM, ADAM_SPLIT, ADAM_RELEASED } Optimizer;

const Setting optimizer_settings[] = {
    {"optimizer", SETTING_CHOICE, "adam",
     "adam_split has moments for each gradient; adam_released is the authors'", .choices = OPTIMIZER_NAMES},
    {"lr_w", SETTING_REAL, "0.001", "the weights' learning rate", .high = 1e6},
    {"schedule", SETTING_CHOICE, "constant", "steps divides the rate by 10 at a half and at three quarters",
     .choices = "constant cosine steps"},
    {"warmup", SETTING_INTEGER, "0", "batches over which the rate rises from 0", .high = 1e9},
    {"lr_final", SETTING_REAL, "0", "where the cosine ends, as a fraction of lr_w", .high = 1},
    {"weight_decay", SETTING_REAL, "0", "each update shrinks weights by this times the rate, as in AdamW",
     .high = 1e3},
    {"l2", SETTING_REAL, "0", "this times a weight is added to its gradient", .high = 1e3},
    {"clip", SETTING_REAL, "0", "the limit on each entry of a gradient; 0 for none", .high = 1e9},
    {"sgd_momentum", SETTING_REAL, "0", "momentum for optimizer = sgd", .low = -1, .high = 1},
    {"adam_beta2", SETTING_REAL, "0.999", "Adam's second decay; the first is 0.9", .high = 0.999999},
    {0},
};

void optimizer_plan(const json_t *settings, Wiring *wiring) {
    const Optimizer optimizer = setting_choice(settings, "optimizer", OPTIMIZER_NAMES);
    if (optimizer == SGD)
        wiring->shared_moments = setting_real(settings, "sgd_momentum") != 0;
    else if (optimizer == ADAM)
        wiring->shared_moments = 2;
    else
        wiring->moments_per_route = 2;
}

static double scheduled_rate(const json_t *settings, const Clock *clock) {
    const double done = clock_batches_done(clock), progress = clock_progress(clock);
    const double warmup = (double)setting_integer(settings, "warmup"),
                 final = setting_real(settings, "lr_final");
    double rate = setting_real(settings, "lr_w");
    if (setting_is(settings, "schedule", "cosine"))
        rate *= final + (1 - final) * (1 + cos(M_PI * progress)) / 2;
    if (setting_is(settings, "schedule", "steps"))
        rate *= progress < 0.5 ? 1 : progress < 0.75 ? 0.1 : 0.01;
    return done < warmup ? rate * (done + 1) / warmup : rate;
}

/* beta_c or beta_r. Rules that have neither weigh both routes alike. */
static double route_factor(const json_t *settings, Route route, int link) {
    const char *key = route == ROUTE_UP ? "beta_c" : "beta_r";
    return json_object_get(settings, key) ? setting_at(settings, key, 0, link - 1 + 1) : 1;
}

Update optimizer_update(const Learner *learner, const Parameter *parameter, int samples) {
    const json_t *settings = learner->settings;
    const Clock *clock = &learner->clock;
    const Optimizer optimizer = setting_choice(settings, "optimizer", OPTIMIZER_NAMES);
    const double rate = scheduled_rate(settings, clock), clip = setting_real(settings, "clip");
    const double beta1 = 0.9, beta2 = setting_real(settings, "adam_beta2");
    const bool split = optimizer == ADAM_SPLIT || optimizer == ADAM_RELEASED;
    const bool decays = parameter->slot != SLOT_GAIN && parameter->slot != SLOT_BLEND;

    /* The authors' Adam works on sums, corrects only the second moment, and restarts its count each epoch. */
    double correction = 1, root_scale = 1;
    if (optimizer == ADAM_RELEASED) {
        correction = sqrt(1 - pow(beta2, clock->epoch + clock->batch));
    } else if (optimizer != SGD) {
        correction = 1 / (1 - pow(beta1, (double)clock->updates));
        root_scale = 1 / sqrt(1 - pow(beta2, (double)clock->updates));
    }
    Update update = {
        .kind = split               ? UPDATE_ADAM_SPLIT
                : optimizer == ADAM ? UPDATE_ADAM
                                    : UPDATE_SGD,
        .samples = samples,
        .beta1 = (float)(optimizer == SGD ? setting_real(settings, "sgd_momentum") : beta1),
        .beta2 = (float)beta2,
        .root_scale = (float)root_scale,
        .epsilon = 1e-8F,
        .keep = decays ? (float)(1 - rate * setting_real(settings, "weight_decay")) : 1,
        .l2 = decays ? (float)setting_real(settings, "l2") : 0,
        .clip = clip > 0 ? (float)clip : INFINITY,
    };
    for (Route route = 0; (int)route < DIRECTIONS; route++) {
        const double factor = route_factor(settings, route, parameter->link);
        update.scale[route] = (float)((split ? 1 : factor) / (optimizer == ADAM_RELEASED ? 1 : samples));
        update.rate[route] = (float)(rate * correction * (split ? factor : 1));
    }
    return update;
}

void optimizer_step(Learner *learner, int samples) {
    const Network *network = &learner->network;
    learner->clock.updates++;
    for (int i = 0; i < network->parameter_count; i++) {
        const Parameter *parameter = &network->parameters[i];
        if (!parameter->spec.learns[ROUTE_UP] && !parameter->spec.learns[ROUTE_DOWN])
            continue;
        const Update update = optimizer_update(learner, parameter, samples);
        weights_update(network->backend, parameter->weights, &update);
    }
}
