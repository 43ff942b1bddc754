/* Standard supervised predictive coding, as benchmarked by Pinchetti et al., arXiv 2407.01163. */
#include "learn/relax.h"

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner->passes = 2 + (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void *create(Lane *lane) {
    return relax_create(lane, true);
}

static void infer(Lane *lane, Watcher *watcher) {
    forward(lane);
    relax_settle(lane->state, true, watcher);
}

static void step(Lane *lane) {
    infer(lane, NULL);
    for (int l = 1; l < lane->L; l++)
        relax_classify(lane->state, l, 1);
}

const Rule pc_rule = {
    .name = "pc",
    .summary = "standard supervised predictive coding",
    .settings = {relax_settings},
    .plan = plan,
    .create = create,
    .step = step,
    .infer = infer,
};
