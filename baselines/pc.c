/* Standard supervised predictive coding, as benchmarked by Pinchetti et al., arXiv 2407.01163. */
#include "learn/relax.h"
#include "learn/rule.h"

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner->passes = 2 + (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void create(Lane *lane) {
    lane->state = relax_create(lane, true, 1, 0, false);
}

static void step(Lane *lane) {
    forward(lane);
    relax_begin(lane->state, true);
    relax(lane->state);
    for (int l = 1; l < lane->L; l++)
        relax_classify(lane->state, l);
}

const Rule pc_rule = {
    .name = "pc",
    .summary = "standard supervised predictive coding",
    .settings = {relax_settings},
    .plan = plan,
    .create = create,
    .step = step,
};
