#include "learn/stable_rates.h"

#include "learn/passes.h"

#include <math.h>

/* A singular value that stands out from the rest is found at once, and any other is nearly the largest. */
enum { POWER_ITERATIONS = 3 };

struct StableRates {
    Lane *lane;
    const double *lr_y, *lambda_f, *lambda_b;
    double *gains;      /* s^2, by link */
    long long known_at; /* the update for which training last found them, or -1 */
    double *rates;
};

StableRates *stable_rates_create(Lane *lane) {
    Learner *learner = lane->learner;
    return LANE_KEEP(lane, StableRates, lane, .lr_y = rate_named(learner, "lr_y"),
                     .lambda_f = rate_named(learner, "lambda_f"), .lambda_b = rate_named(learner, "lambda_b"),
                     .gains = lane_allocate(lane, lane->L + 1, sizeof(double)), .known_at = -1,
                     .rates = lane_allocate(lane, lane->L + 1, sizeof(double)));
}

/* Power iteration always starts from the same vector, so that nothing has to be stored with the weights. */
static double squared_singular_value(Lane *lane, int l) {
    Tensor *above = lane->relay[l + 1], *below = lane->relay[l];
    tensor_draw_mask(&lane->slice, above, 0.5F, &(uint64_t){1});
    for (int i = 0; i < POWER_ITERATIONS; i++) {
        connection_down(lane->connections[l], above, below, PLAIN);
        send_up(lane, l, below, UNGATED, above);
    }
    double after, before;
    tensor_dot(&lane->slice, above, above, &after);
    tensor_dot(&lane->slice, below, below, &before);
    return before > 0 ? after / before : 0;
}

static void find_gains(const StableRates *self) {
    Lane *lane = self->lane;
    const int samples = lane->slice.samples;
    const double counted = lane->pass.multiply_adds; /* each lane repeats this work, so it is left out */
    lane->slice.samples = 1;
    for (int l = 1; l < lane->L; l++)
        self->gains[l] = squared_singular_value(lane, l);
    lane->slice.samples = samples;
    lane->pass.multiply_adds = counted;
}

/* The largest second derivative by layer l of the errors of the links below and above it. */
static double curvature(const StableRates *self, int l) {
    const double *lambda_f = self->lambda_f, *lambda_b = self->lambda_b, *gains = self->gains;
    const double from_below = lambda_f[l - 1] + lambda_b[l - 1] * gains[l - 1];
    const double from_above = l < self->lane->L ? lambda_b[l] + lambda_f[l] * gains[l] : 0;
    return from_below + from_above;
}

/* One layer alone would be stable up to 2 / curvature. Its neighbours move too, which halves that. */
const double *stable_rates(StableRates *self) {
    const Lane *lane = self->lane;
    const long long update = lane->pass.mode == MODE_TRAIN ? lane->learner->clock.updates : -1;
    if (update < 0 || update != self->known_at)
        find_gains(self);
    self->known_at = update;
    for (int l = 1; l < lane->L; l++)
        self->rates[l] = fmin(self->lr_y[l], 1 / curvature(self, l + 1));
    return self->rates;
}
