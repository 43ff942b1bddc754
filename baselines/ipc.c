/* Incremental predictive coding: Salvatori et al., arXiv 2212.00720. Weights learn at every iteration. */
#include "learn/optimizer.h"
#include "learn/relax.h"

static const Setting settings[] = {
    {"iterations", SETTING_INTEGER, "8",
     "The number of iterations for each batch. Each moves both the activities and the weights.", 1,
     .high = 100000, BY_EPOCH},
    {0},
};

static bool plan(Learner *learner, Error *error) {
    (void)error;
    learner->updates_itself = true;
    learner->passes = 3 * (double)setting_integer(learner->settings, "iterations");
    return true;
}

static void *create(Lane *lane) {
    return relax_create(lane, true);
}

static void step(Lane *lane) {
    forward(lane);
    relax_begin(lane->state, true, NULL);
    for (int left = relax_iterations(lane->state); left > 0; left--) {
        for (int l = 1; l < lane->L; l++)
            relax_classify(lane->state, l, 1);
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
