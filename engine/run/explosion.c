/* Inference can grow without bound and still be finite, and Adam then hides it in steps of the usual size. So
 * the rule takes trial steps with fewer iterations: stable inference changes little, or in proportion. */
#include "run/trial.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* The growth since the first iteration, and over the second half of them, that only an explosion reaches.
 * The presets stay under 7 and 1.4. */
static const double WHOLE_GROWTH = 100, LATE_GROWTH = 5;

static void add_squared_activities(void *context, const Lane *lane) {
    double *squares = context; /* by sample */
    const Slice *slice = &lane->slice;
    auto_free double *sums = allocate(slice->samples, sizeof(double));
    for (int l = 1; l < lane->L; l++) {
        const Tensor *y = l > 1 && lane->y[l] ? lane->y[l] : lane->image;
        tensor_dot(slice, y, y, sums);
        for (int n = 0; n < slice->samples; n++)
            squares[slice->first + n] += sums[n];
    }
}

/* The length of the gradient. A rule that updates its weights itself leaves none, so its activities stand in.
 */
static double size_of_step(Run *run, void (*step)(Lane *), json_int_t iterations) {
    if (!trial_set_iterations(run, json_integer(iterations)))
        return INFINITY; /* a rule in Lua may refuse fewer iterations, and then nothing counts as growth */
    const bool updates_itself = run->learner.updates_itself;
    auto_free double *by_sample = allocate(run->batch, sizeof(double));
    trial_step(run, step, updates_itself ? add_squared_activities : NULL, by_sample);
    double squares = updates_itself ? 0 : take_gradient_squares(run);
    for (int n = 0; n < run->batch; n++)
        squares += by_sample[n];
    return sqrt(squares);
}

/* A gradient of ordinary size, however well the batch has been learnt. */
static void backprop_towards_zero(Lane *lane) {
    MIX(lane, lane->label, UNGATED, {0});
    forward(lane);
    backpropagate(lane);
}

bool inference_explodes(Run *run) {
    const json_int_t iterations = iterations_now(run);
    if (iterations < 2)
        return false;
    json_t *given = json_incref(json_object_get(run->settings, "iterations"));
    void (*const step)(Lane *) = run->learner.rule->step;
    const double whole = size_of_step(run, step, iterations);
    /* What grows from rest, or from a tiny error, up to an ordinary size has not exploded. */
    const bool explodes =
        !isfinite(whole) || (whole > WHOLE_GROWTH * size_of_step(run, step, 1) &&
                             whole > LATE_GROWTH * size_of_step(run, step, iterations / 2) &&
                             (run->learner.updates_itself || run->learner.own_forward ||
                              whole > LATE_GROWTH * size_of_step(run, backprop_towards_zero, 1)));
    trial_set_iterations(run, given);
    return explodes;
}
