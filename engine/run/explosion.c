/* Inference can grow without bound and still be finite, and Adam then hides it in steps of the usual size. So
 * the rule takes trial steps with fewer iterations: stable inference changes little, or in proportion. */
#include "run/trial.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The growth since the first iteration, and over the second half of them, that only an explosion reaches.
 * The presets stay under 7 and 1.4. */
static const double WHOLE_GROWTH = 100, LATE_GROWTH = 5;

typedef struct {
    Run *run;
    void (*step)(Lane *);
    double *squares; /* of the activities, by sample */
} Trial;

static void trial_slice(void *context, const Slice *slice) {
    const Trial *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    feed_training(job->run, lane, job->run->fixed_order, false);
    learner_trial(lane, job->step);
    double *sums = allocate(slice->samples, sizeof(double));
    for (int l = 1; job->run->learner.updates_itself && l < lane->L; l++) {
        const Tensor *y = l > 1 && lane->y[l] ? lane->y[l] : lane->image;
        tensor_dot(slice, y, y, sums);
        for (int n = 0; n < slice->samples; n++)
            job->squares[slice->first + n] += sums[n];
    }
    free(sums);
}

/* The length of the gradient. A rule that updates its weights itself leaves none, so its activities stand in,
 * and the update is undone. */
static double size_of_step(Run *run, void (*step)(Lane *), json_int_t iterations) {
    Learner *learner = &run->learner;
    const Clock clock = learner->clock;
    json_object_set_new(run->settings, "iterations", json_integer(iterations));
    if (!learner_refresh(learner, &(Error){0}))
        return INFINITY; /* a rule in Lua may refuse fewer iterations, and then nothing counts as growth */
    ArrayFile before = {0};
    if (learner->updates_itself)
        network_export(&learner->network, true, &before);
    Trial job = {run, step, allocate(run->batch, sizeof(double))};
    backend_for_slices(run_backend(run), run->batch, backend_facts(run_backend(run))->capacity, trial_slice,
                       &job);
    double squares = learner->updates_itself ? 0 : take_gradient_squares(run);
    for (int n = 0; n < run->batch; n++)
        squares += job.squares[n];
    if (learner->updates_itself)
        network_import(&learner->network, true, &before, &(Error){0});
    learner->clock = clock;
    array_file_free(&before);
    free(job.squares);
    return sqrt(squares);
}

/* A gradient of ordinary size, however well the batch has been learnt. */
static void backprop_towards_zero(Lane *lane) {
    MIX(lane, lane->label, UNGATED, {0});
    forward(lane);
    backpropagate(lane);
}

bool inference_explodes(Run *run) {
    json_auto_t *given = json_incref(json_object_get(run->settings, "iterations"));
    const json_int_t iterations = iterations_now(run);
    if (iterations < 2)
        return false;
    void (*const step)(Lane *) = run->learner.rule->step;
    const double whole = size_of_step(run, step, iterations);
    /* What grows from rest, or from a tiny error, up to an ordinary size has not exploded. */
    const bool explodes =
        !isfinite(whole) || (whole > WHOLE_GROWTH * size_of_step(run, step, 1) &&
                             whole > LATE_GROWTH * size_of_step(run, step, iterations / 2) &&
                             (run->learner.updates_itself || run->learner.own_forward ||
                              whole > LATE_GROWTH * size_of_step(run, backprop_towards_zero, 1)));
    json_object_set(run->settings, "iterations", given);
    learner_refresh(&run->learner, &(Error){0});
    return explodes;
}
