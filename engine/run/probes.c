/* Measurements of the learning rule itself, on one fixed batch. They change no weight. */
#include "run/measure.h"

#include "base/memory.h"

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
    void (*step)(Lane *);
    float *energies; /* [point, layer, direction, sample]; NaN where there is no such error */
    bool *alive;     /* [lane, unit], with all layers in a row */
    int units;
} Probe;

static void add_row(Run *run, const char *name, int layer, double value) {
    if (isfinite(value))
        metrics_add(&run->metrics, run->epochs_done, SPLIT_TRAIN, name, layer, value);
}

static void step_slice(void *context, const Slice *slice) {
    const Probe *job = context;
    Lane *lane = learner_lane(&job->run->learner, slice);
    feed_training(job->run, lane, job->run->fixed_order, false);
    learner_trial(lane, job->step);
}

static void take_step(Probe *job, void (*step)(Lane *)) {
    Backend *backend = run_backend(job->run);
    job->step = step;
    backend_for_slices(backend, job->run->batch, backend_facts(backend)->capacity, step_slice, job);
}

static bool is_first_matrix(const Parameter *parameter) {
    return parameter->ordinal == 1 && strcmp(parameter->sort, "w") == 0;
}

/* Clears every gradient. If `kept` is given, it gets each link's classification gradient, to be freed.
 * Returns the squared length of all that come from the way up. */
double take_gradients(const Run *run, float **kept) {
    double squares = 0;
    const Network *network = &run->learner.network;
    each_parameter (p, network)
        for (Route route = 0; (int)route < DIRECTIONS; route++) {
            if (!p->spec.learns[route])
                continue;
            float *values = allocate(weights_count(&p->spec), sizeof(float));
            weights_take_gradient(network->backend, p->weights, route, run->batch, values);
            for (size_t i = 0, count = route == ROUTE_UP ? weights_count(&p->spec) : 0; i < count; i++)
                squares += (double)values[i] * values[i];
            if (kept && is_first_matrix(p) && route == ROUTE_UP)
                kept[p->link] = values;
            else
                free(values);
        }
    return squares;
}

static void backprop_step(Lane *lane) {
    forward(lane);
    backpropagate(lane);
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

static void probe_angle(Probe *job) {
    Run *run = job->run;
    const Network *network = &run->learner.network;
    float *own[MAX_LINKS + 1] = {0}, *backprop[MAX_LINKS + 1] = {0};
    take_step(job, run->learner.rule->step);
    take_gradients(run, own);
    take_step(job, backprop_step);
    take_gradients(run, backprop);
    each_parameter (p, network)
        if (is_first_matrix(p) && own[p->link] && backprop[p->link])
            add_row(run, "angle", p->link + 1,
                    degrees_between(own[p->link], backprop[p->link], weights_count(&p->spec)));
    for (int l = 0; l < run->plan.layers; l++) {
        free(own[l]);
        free(backprop[l]);
    }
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

static void probe_energy(Probe *job) {
    Run *run = job->run;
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
                add_row(run, name, l, total / run->batch);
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

static void probe_dead(Probe *job, int images) {
    Run *run = job->run;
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
        add_row(run, "dead", l, 100.0 * dead / run_shape(run, l).channels);
    }
    free(job->alive);
}

void probe(Run *run) {
    const int count = run->subsets[SPLIT_TRAIN].count;
    if (count == 0)
        return;
    Probe job = {.run = run};
    if (setting_has_word(run->settings, "probes", "energy"))
        probe_energy(&job);
    if (setting_has_word(run->settings, "probes", "angle"))
        probe_angle(&job);
    if (setting_has_word(run->settings, "probes", "dead"))
        probe_dead(&job, count < PROBED_IMAGES ? count : PROBED_IMAGES);
    if (setting_has_word(run->settings, "probes", "cost")) {
        add_row(run, "seconds", 0, run->tally.seconds);
        add_row(run, "operations", 0, run->tally.operations);
    }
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
     "with probes = energy", .probe = "energy", .by_layer = true, .next_number = next_iteration,
     .applies = above_the_image},
    {"energy_down_#", "feedback energy after # iterations", "", NULL, BETTER_NEITHER, NOT_NEGATIVE,
     "The same for the feedback error.", "with probes = energy", .probe = "energy", .by_layer = true,
     .next_number = next_iteration, .applies = predicted_from_above},
    {"angle", "angle to backpropagation", "°", "%.2f", BETTER_NEITHER, 0, 180,
     "The angle between backpropagation's gradient and the rule's classification gradient, for the weights "
     "into "
     "a layer. There is no value where either is zero.",
     "with probes = angle", .probe = "angle", .by_layer = true, .applies = above_the_image},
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
