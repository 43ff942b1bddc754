/* Incremental predictive coding: Salvatori et al., arXiv 2212.00720. Weights learn at every iteration. */
#include "learn/optimizer.h"
#include "learn/relax.h"
#include "learn/rule.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "8", "steps of both activities and weights", 1, .high = 100000},
    /* The other probes take a step, which here would change the weights. */
    {"probes", SETTING_WORDS, "", "further measurements after each epoch", .choices = "dead cost"},
    {0},
};

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner->updates_itself = true;
    learner->passes = 3 * (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void create(Lane *lane) {
    lane->state = relax_create(lane, true, 1, 0, false);
}

static void step(Lane *lane) {
    forward(lane);
    relax_begin(lane->state, true);
    for (long long left = setting_integer(lane->settings, "iterations"); left > 0; left--) {
        for (int l = 1; l < lane->L; l++)
            relax_classify(lane->state, l);
        relax_move(lane->state);
        optimizer_step(lane->learner, lane->slice.samples);
        if (left > 1)
            relax_predict(lane->state, true);
    }
}

const Rule ipc_rule = {
    .name = "ipc",
    .summary = "incremental predictive coding",
    .settings = {settings, relax_settings},
    .plan = plan,
    .create = create,
    .step = step,
};
