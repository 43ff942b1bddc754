#include "learn/rates.h"

#include "base/setting_lists.h"

#include <math.h>
#include <string.h>

struct Rate {
    Rate *next;
    const char *name;
    double values[];
};

static void read_rate(const Learner *learner, Rate *rate) {
    rate->values[0] = 0;
    for (int l = 1; l < learner->network.architecture.layers; l++) {
        rate->values[l] = setting_at(learner->settings, rate->name, learner->clock.epoch, l);
        rate->values[0] = fabs(rate->values[l]) > fabs(rate->values[0]) ? rate->values[l] : rate->values[0];
    }
}

const double *rate_named(Learner *learner, const char *name) {
    for (const Rate *rate = learner->rates; rate; rate = rate->next)
        if (strcmp(rate->name, name) == 0)
            return rate->values;
    Rate *rate =
        owned(&learner->owner, 1, sizeof *rate + (learner->network.architecture.layers + 1) * sizeof(double));
    rate->next = learner->rates;
    rate->name = name;
    learner->rates = rate;
    read_rate(learner, rate);
    return rate->values;
}

const double *rate_constant(Learner *learner, double value) {
    double *values = owned(&learner->owner, learner->network.architecture.layers + 1, sizeof(double));
    for (int l = 0; l < learner->network.architecture.layers; l++)
        values[l] = value;
    return values;
}

void rates_refresh(const Learner *learner) {
    for (Rate *rate = learner->rates; rate; rate = rate->next)
        read_rate(learner, rate);
}
