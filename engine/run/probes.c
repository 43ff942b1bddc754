/* Measurements of the learning rule itself, on one fixed batch. They change no weight. */
#include "run/measure.h"

#include "base/memory.h"
#include "learn/program.h"
#include "run/trial.h"

#include <math.h>
#include <stdlib.h>

/* Long relaxations are sampled at no more than this many iterations, besides the first. */
enum { ENERGY_POINTS = 32 };

typedef struct {
    int iterations, stride, points;
} Sampling;

static Sampling energy_sampling(const json_t *settings) {
    const int iterations = (int)setting_integer(settings, "iterations");
    const int stride = iterations / (ENERGY_POINTS + 1) + 1;
    return (Sampling){iterations, stride, (iterations + stride - 1) / stride + 1};
}

static void name_energy(char name[32], Sampling sampling, Route route, int point) {
    snprintf(name, 32, "energy_%s_%d", route == ROUTE_UP ? "up" : "down",
             point == sampling.points - 1 ? sampling.iterations : point * sampling.stride);
}

typedef struct {
    Watcher watcher; /* first, so that it leads back to the rest */
    Run *run;
    Sampling sampling;
    float *energies; /* [point, layer, direction, sample]; NaN where there is no such error */
    bool *alive;     /* [lane, unit], with all layers in a row */
    int units;
} Probe;

void add_probed(Run *run, const char *name, int layer, double value) {
    if (isfinite(value))
        metrics_add(&run->metrics, run->epochs_done, SPLIT_TRAIN, name, layer, value);
}

static bool is_first_matrix(const Parameter *parameter) {
    return parameter->ordinal == 1 && strcmp(parameter->sort, "w") == 0;
}

/* An image without a label has a row of zeros for one, and gives backpropagation no error. */
static void backprop_step(Lane *lane) {
    const Prediction *output = &lane->p[lane->L];
    const size_t units = shape_size(shape_at(lane->learner, lane->L));
    auto_free double *labelled = allocate(lane->slice.samples, sizeof(double));
    auto_free float *mask = allocate(lane->slice.samples * units, sizeof(float));
    Tensor *error = lane->relay[lane->L];
    forward(lane);
    MIX(lane, error, slope_of(output), {1, lane->label, output->value});
    tensor_dot(&lane->slice, lane->label, lane->label, labelled);
    for (size_t i = 0; i < lane->slice.samples * units; i++)
        mask[i] = (float)labelled[i / units];
    tensor_write(&lane->slice, lane->label, mask);
    MIX(lane, error, (Gate){.times = lane->label}, {1, error});
    backpropagate_from(lane, error);
}

/* NaN if either is zero, as where too few iterations leave a layer without error. */
static double degrees_between(const float *a, const float *b, size_t count) {
    double aa = 0, bb = 0, apart = 0, together = 0;
    for (size_t i = 0; i < count; i++) {
        aa += (double)a[i] * a[i];
        bb += (double)b[i] * b[i];
    }
    const double to_unit_a = 1 / sqrt(aa), to_unit_b = 1 / sqrt(bb);
    for (size_t i = 0; i < count; i++) {
        const double x = a[i] * to_unit_a, y = b[i] * to_unit_b;
        apart += (x - y) * (x - y);
        together += (x + y) * (x + y);
    }
    return 2 * atan2(sqrt(apart), sqrt(together)) * 180 / M_PI; /* acos would lose small angles */
}

static void probe_angle(Run *run) {
    Network *network = &run->learner.network;
    Gradient own = trial_gradient(run, run->learner.rule->step, WHOLE_GRADIENT);
    const bool has_backward_weights = network->wiring.v_carries_errors;
    network->wiring.v_carries_errors =
        false; /* backpropagation takes the transpose, whatever the rule does */
    const bool is_recorded = run->learner.recording && run->learner.recording->own_forward;
    Gradient backprop = trial_gradient(run, is_recorded ? program_backprop : backprop_step, WHOLE_GRADIENT);
    network->wiring.v_carries_errors = has_backward_weights;
    for (int i = 0; i < network->parameter_count; i++) {
        const GradientPart a = own.parts[i][ROUTE_UP], b = backprop.parts[i][ROUTE_UP];
        if (is_first_matrix(&network->parameters[i]) && a.values && b.values)
            add_probed(run, "angle", network->parameters[i].link + 1,
                       degrees_between(a.values, b.values, a.count));
    }
    gradient_free(&own);
    gradient_free(&backprop);
}

static float *energies_at(const Probe *job, int point, int l, Route route) {
    return job->energies +
           (((size_t)point * job->run->plan.layers + l - 1) * DIRECTIONS + route) * job->run->batch;
}

static void record_energy(Lane *lane, int l, const Term *terms, int count, float *energies) {
    double *sums = allocate(lane->slice.samples, sizeof(double));
    tensor_mix(&lane->slice, lane->relay[l], UNGATED, terms, count);
    tensor_dot(&lane->slice, lane->relay[l], lane->relay[l], sums);
    for (int n = 0; n < lane->slice.samples; n++)
        energies[lane->slice.first + n] = (float)(sums[n] / 2);
    free(sums);
}

static void watch_energy(Watcher *watcher, Lane *lane, int iteration, int l, Term up, const Term *down) {
    const Probe *job = (const Probe *)watcher;
    const int point = (iteration + job->sampling.stride - 1) / job->sampling.stride;
    if (iteration % job->sampling.stride != 0 && iteration != job->sampling.iterations)
        return;
    if (l > 1)
        record_energy(lane, l, &up, 1, energies_at(job, point, l, ROUTE_UP));
    if (down)
        record_energy(lane, l, down, 2, energies_at(job, point, l, ROUTE_DOWN));
}

static void energy_slice(void *context, const Slice *slice) {
    Probe *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    feed_training(job->run, lane, job->run->fixed_order, false);
    job->run->learner.rule->infer(lane, &job->watcher);
}

static void probe_energy(Run *run) {
    Probe *job = &(Probe){.run = run};
    job->sampling = energy_sampling(run->settings);
    const int points = job->sampling.points;
    const size_t count = (size_t)points * run->plan.layers * DIRECTIONS * run->batch;
    job->energies = allocate(count, sizeof(float));
    for (size_t i = 0; i < count; i++)
        job->energies[i] = NAN;
    job->watcher.see = watch_energy;
    for_images(run, run->batch, energy_slice, job);
    for (Route route = 0; (int)route < DIRECTIONS; route++)
        for (int point = 0; point < points; point++)
            for (int l = 1; l <= run->plan.layers; l++) {
                char name[32];
                name_energy(name, job->sampling, route, point);
                double total = 0;
                for (int n = 0; n < run->batch; n++)
                    total += energies_at(job, point, l, route)[n];
                add_probed(run, name, l, total / run->batch);
            }
    free(job->energies);
}

static void mark_alive(Lane *lane, int l, float *values, bool *alive) {
    const Shape shape = lane->learner->network.architecture.shapes[l];
    const size_t pixels = (size_t)shape.height * shape.width;
    tensor_read(&lane->slice, lane->y[l], values);
    for (size_t i = 0; i < lane->slice.samples * shape_size(shape); i++)
        alive[i / pixels % shape.channels] |= values[i] != 0;
}

static void dead_slice(void *context, const Slice *slice) {
    const Probe *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    feed_training(job->run, lane, job->run->fixed_order, false);
    learner_readout(lane);
    bool *alive = job->alive + (size_t)slice->lane * job->units;
    for (int l = 2; l <= lane->L; alive += run_shape(job->run, l++).channels)
        mark_alive(lane, l, host_of(job->run, lane), alive);
}

static void probe_dead(Run *run) {
    Probe *job = &(Probe){.run = run};
    const int images = (int)fmin(run->plan.train_images, PROBED_IMAGES);
    const BackendFacts *facts = backend_facts(run_backend(run));
    for (int l = 2; l <= run->plan.layers; l++)
        job->units += run_shape(run, l).channels;
    job->alive = allocate((size_t)facts->lanes * job->units, sizeof(bool));
    for_images(run, images, dead_slice, job);
    for (int l = 2, unit = 0; l <= run->plan.layers; l++) {
        int dead = 0;
        for (int c = 0; c < run_shape(run, l).channels; c++, unit++) {
            bool alive = false;
            for (int lane = 0; lane < facts->lanes; lane++)
                alive |= job->alive[(size_t)lane * job->units + unit];
            dead += !alive;
        }
        add_probed(run, "dead", l, 100.0 * dead / run_shape(run, l).channels);
    }
    free(job->alive);
}

static void probe_cost(Run *run) {
    add_probed(run, "seconds", 0, run->tally.seconds);
    add_probed(run, "operations", 0, run->tally.operations);
}

static bool iterates(const json_t *settings) {
    return json_object_get(settings, "iterations") != NULL;
}

static const char *no_iterations(const Learner *learner) {
    return iterates(learner->settings) ? NULL : "has no setting named iterations";
}

static const char *no_errors_to_watch(const Learner *learner) {
    return learner->rule->infer ? no_iterations(learner) : "does not show the errors of its inference";
}

static const char *no_gradient(const Learner *learner) {
    return learner->skips_optimizer ? "changes its weights by itself, and leaves no gradient to look at"
                                    : NULL;
}

static const char *no_gradient_to_settle(const Learner *learner) {
    return no_iterations(learner) ? no_iterations(learner) : no_gradient(learner);
}

/* A readout with no inference beside it is another forward pass. */
static const char *no_backprop_to_compare(const Learner *learner) {
    if (!learner->classifies)
        return "does not classify";
    if (learner->recording)
        return learner->hides_gradient
                   ? "has a forward pass through which backpropagation cannot reach every link"
                   : NULL;
    const bool own_forward = learner->own_forward || (learner->rule->readout && !learner->rule->infer);
    return own_forward ? "has a forward pass of its own, and the angle probe needs the layers'"
                       : no_gradient(learner);
}

/* Each word of the setting `probes`. */
static const struct {
    const char *word;
    void (*add_rows)(Run *run);
    const char *(*obstacle)(const Learner *learner); /* what the rule lacks for it, or NULL */
} probes[] = {
    {"energy", probe_energy, no_errors_to_watch},
    {"angle", probe_angle, no_backprop_to_compare},
    {"equilibrium", probe_equilibrium, no_gradient_to_settle},
    {"dead", probe_dead},
    {"cost", probe_cost},
};

bool probes_check(const Learner *learner, Error *error) {
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        const bool asked = setting_has_word(learner->settings, "probes", probes[i].word);
        const char *obstacle = asked && probes[i].obstacle ? probes[i].obstacle(learner) : NULL;
        if (obstacle)
            return bad_input(error, "probes = %s, but rule %s %s", probes[i].word, learner->rule->name,
                             obstacle);
    }
    return true;
}

static bool trains_by_iterating(const MetricPlace *at) {
    return at->split == SPLIT_TRAIN && iterates(at->settings) &&
           setting_integer(at->settings, "iterations") >= 2 && setting_integer(at->settings, "epochs") > 0;
}

void probe(Run *run) {
    if (run->plan.train_images == 0)
        return;
    if (trains_by_iterating(&(MetricPlace){run->settings, &run->plan, SPLIT_TRAIN}))
        probe_stability(run);
    for (size_t i = 0; i < COUNT_OF(probes); i++)
        if (setting_has_word(run->settings, "probes", probes[i].word))
            probes[i].add_rows(run);
}

static int next_iteration(const json_t *settings, int after) {
    const Sampling sampling = energy_sampling(settings);
    if (after >= sampling.iterations)
        return -1;
    return after < 0 ? 0 : (int)fmin(after + sampling.stride, sampling.iterations);
}

static bool above_the_image(const MetricPlace *at) {
    return at->layer > 1;
}

static bool predicted_from_above(const MetricPlace *at) {
    return at->plan->reconstructs && at->layer < at->plan->layers;
}

const MetricKind probe_metrics[] = {
    {"energy_up_#", "feedforward energy after # iterations", "", NULL, BETTER_NEITHER, NOT_NEGATIVE,
     "Half the squared feedforward error of an image after N iterations, for at most 33 values of N.",
     "with probes = energy", .probe = "energy", .may_be_void = true, .by_layer = true,
     .next_number = next_iteration, .applies = above_the_image},
    {"energy_down_#", "feedback energy after # iterations", "", NULL, BETTER_NEITHER, NOT_NEGATIVE,
     "Half the squared feedback error of an image after N iterations.", "with probes = energy",
     .probe = "energy", .may_be_void = true, .by_layer = true, .next_number = next_iteration,
     .applies = predicted_from_above},
    {"angle", "angle to backpropagation", "°", "%.2f", BETTER_NEITHER, 0, 180,
     "The angle between backpropagation's gradient and the rule's classification gradient, for the weights "
     "into "
     "a layer. There is no value where either is zero.",
     "with probes = angle", .probe = "angle", .may_be_void = true, .by_layer = true,
     .applies = above_the_image},
    {"equilibrium", "distance from equilibrium", "%", "%.1f", BETTER_NEITHER, NOT_NEGATIVE,
     "How far the rule's gradient lies from the one that settled inference would give, for the weights into "
     "a layer. The distance is a share of the settled gradient's length. So it is 0 at equilibrium, and near "
     "100 if inference has hardly begun. Settled inference takes 32 times the rule's iterations, and at "
     "least 500. If a rule has two gradients, the larger distance counts.",
     "with probes = equilibrium", .probe = "equilibrium", .may_be_void = true, .by_layer = true,
     .applies = above_the_image},
    {"unstable", "swing", "%", "%.1f", BETTER_NEITHER, NOT_NEGATIVE,
     "This is 0 while inference is stable. Inference is unstable if its iterations undo each other without "
     "dying down, or go ever further. The value is then how much one iteration changes the gradient.",
     "after each epoch, if the rule takes two iterations or more",
     .warning = "Inference was unstable: lower lr_y, or hold the weights down with weight_decay",
     .one_split = true, .may_be_void = true, .applies = trains_by_iterating},
    {"dead", "dead units", "%", "%.1f", BETTER_NEITHER, PERCENT,
     "The share of units, or of a convolution's channels, that are zero for each of 1,000 training images.",
     "with probes = dead", .probe = "dead", .by_layer = true, .applies = above_the_image},
    {"seconds", "training time of an epoch", "s", NULL, BETTER_LOW, NOT_NEGATIVE,
     "The time that the epoch's training took, without measuring.", "with probes = cost", .cost = true,
     .probe = "cost"},
    {"operations", "multiply-adds of an epoch", "", NULL, BETTER_LOW, NOT_NEGATIVE,
     "The multiply-adds of the epoch's training, counted as for direct convolution.", "with probes = cost",
     .cost = true, .probe = "cost"},
    {0},
};
