#include "run/trial.h"

#include "base/memory.h"
#include "base/setting_lists.h"
#include "learn/optimizer.h"

#include <stdlib.h>

typedef struct {
    Run *run;
    void (*step)(Lane *);
    void (*look)(void *context, const Lane *lane);
    void *context;
} Step;

static void step_slice(void *context, const Slice *slice) {
    const Step *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    feed_training(job->run, lane, job->run->fixed_order, false);
    learner_trial(lane, job->step);
    if (job->look)
        job->look(job->context, lane);
}

void trial_step(Run *run, void (*step)(Lane *), void (*look)(void *context, const Lane *lane),
                void *context) {
    Learner *learner = &run->learner;
    const Clock clock = learner->clock;
    ArrayFile before = {0};
    if (learner->updates_itself)
        network_export(&learner->network, true, &before);
    backend_for_slices(run_backend(run), run->batch, backend_facts(run_backend(run))->capacity, step_slice,
                       &(Step){run, step, look, context});
    if (learner->updates_itself)
        network_import(&learner->network, true, &before, &(Error){0});
    learner->clock = clock;
    array_file_free(&before);
}

bool trial_set_iterations(Run *run, json_t *count) {
    json_object_set_new(run->settings, "iterations", count);
    return learner_refresh(&run->learner, &(Error){0});
}

typedef struct {
    Run *run;
    size_t most;
    Gradient gradient;
} Trial;

/* A prime stride, so that a sample of a matrix follows neither a row nor a column. */
static GradientPart sample_of(const float *values, size_t count, size_t most) {
    const uint64_t stride = 2654435761U;
    GradientPart part = {allocate(most, sizeof(float)), most};
    for (size_t i = 0; i < most; i++)
        part.values[i] = values[i * stride % count];
    return part;
}

/* Takes over, and so clears, whatever the step has added. */
static void take_gradient(void *context) {
    Trial *trial = context;
    const Network *network = &trial->run->learner.network;
    for (int i = 0; i < network->parameter_count; i++)
        for (Route route = 0; (int)route < DIRECTIONS; route++) {
            const Parameter *parameter = &network->parameters[i];
            if (!parameter->spec.learns[route])
                continue;
            GradientPart *part = &trial->gradient.parts[i][route];
            free(part->values);
            const size_t count = weights_count(&parameter->spec);
            float *whole = allocate(count, sizeof(float));
            weights_take_gradient(network->backend, parameter->weights, route, trial->run->batch, whole);
            const bool sampled = trial->most != WHOLE_GRADIENT && count > trial->most;
            *part = sampled ? sample_of(whole, count, trial->most) : (GradientPart){whole, count};
            if (sampled)
                free(whole);
        }
}

Gradient trial_gradient(Run *run, void (*step)(Lane *), size_t most) {
    Learner *learner = &run->learner;
    const int parameters = learner->network.parameter_count;
    Trial trial = {run, most, {allocate(parameters, sizeof *trial.gradient.parts), parameters}};
    optimizer_divert(learner, take_gradient, &trial);
    trial_step(run, step, NULL, NULL);
    optimizer_divert(learner, NULL, NULL);
    if (!learner->updates_itself || step != learner->rule->step)
        take_gradient(&trial);
    return trial.gradient;
}

double take_gradient_squares(Run *run) {
    const int parameters = run->learner.network.parameter_count;
    Trial trial = {run, .gradient = {allocate(parameters, sizeof *trial.gradient.parts), parameters}};
    take_gradient(&trial);
    double squares = 0;
    for (int p = 0; p < parameters; p++) {
        const GradientPart part = trial.gradient.parts[p][ROUTE_UP];
        for (size_t i = 0; i < part.count; i++)
            squares += (double)part.values[i] * part.values[i];
    }
    gradient_free(&trial.gradient);
    return squares;
}

void gradient_free(Gradient *gradient) {
    for (int i = 0; i < gradient->parameters; i++)
        for (int route = 0; route < DIRECTIONS; route++)
            free(gradient->parts[i][route].values);
    free(gradient->parts);
}

int iterations_now(const Run *run) {
    const json_t *given = json_object_get(run->settings, "iterations");
    if (!json_is_integer(given) && !json_is_array(given))
        return 0;
    return (int)setting_at(run->settings, "iterations", run->learner.clock.epoch, 1);
}

bool gradients_after(Run *run, const int *iterations, int count, size_t most, Gradient *gradients) {
    json_t *given = json_incref(json_object_get(run->settings, "iterations"));
    int taken = 0;
    for (; taken < count && trial_set_iterations(run, json_integer(iterations[taken])); taken++)
        gradients[taken] = trial_gradient(run, run->learner.rule->step, most);
    trial_set_iterations(run, given);
    for (int i = 0; taken < count && i < taken; i++)
        gradient_free(&gradients[i]);
    return taken == count;
}
