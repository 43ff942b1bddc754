#include "learn/learner.h"

#include "learn/optimizer.h"
#include "learn/program.h"

bool learner_plan(Learner *learner, const Rule *rule, const json_t *settings, Error *error) {
    Network *network = &learner->network;
    learner->rule = rule;
    learner->settings = settings;
    learner->hidden = learner->image = setting_choice(settings, "activation", ACTIVATION_NAMES);
    learner->output = setting_choice(settings, "output", ACTIVATION_NAMES);
    learner->classifies = true;
    learner->passes = PLAIN_PASSES;
    network->wiring.biased = setting_flag(settings, "bias");
    optimizer_plan(settings, &network->wiring);
    if (!architecture_read(&network->architecture, setting_text(settings, "layers"), learner->hidden,
                           error) ||
        (rule->plan && !rule->plan(learner, error)))
        return false;
    if (learner->classifies && !architecture_check_classifier(&network->architecture, error))
        return false;
    learner->whole_batches |= learner->updates_itself || network->architecture.couples_samples;
    return !network->wiring.goes_down || plan_needs_linear_links(learner, error);
}

bool learner_fit(Learner *learner, Shape image, Error *error) {
    Network *network = &learner->network;
    if (!network_fit(network, image, error))
        return false;
    learner->needs_labels = learner->classifies;
    learner->shows_activities = learner->rule->infer != NULL;
    const bool biased_down = learner->reconstructs && network->wiring.biased && !learner->unbiased_down;
    for (int l = 1; biased_down && l < network->architecture.layers; l++)
        network_declare(network,
                        channel_parameter("c", l, 1, network->architecture.shapes[l], ROUTE_DOWN, NULL));
    if (learner->rule->fit && !learner->rule->fit(learner, error))
        return false;
    each_parameter (p, network)
        if (p->spec.reshaped && p->spec.stride > 1)
            return bad_input(error,
                             "layers: layer %d has a stride, which feedback = reshape cannot undo; use "
                             "transpose or untied",
                             p->link + 1);
    return true;
}

/* With one value there is no spread to normalise by, and the layers below would never learn. */
static bool check_batch(const Architecture *architecture, int batch, Error *error) {
    for (const Node *node = architecture->nodes + 1; node < architecture->nodes + architecture->node_count;
         node++)
        if (node->op->couples_samples && batch == 1 && node->shape.height * node->shape.width == 1) {
            bad_input(error, "'%s' has one value for each channel, so it needs a batch of 2 or more",
                      node->word);
            return architecture_blame(node, error);
        }
    return true;
}

static Workload workload_of(const Learner *learner, int batch, bool dry) {
    const Architecture *architecture = &learner->network.architecture;
    Workload workload = {batch, architecture->has_maps, learner->whole_batches, .dry = dry};
    workload.passes = learner->updates_itself ? PLAIN_PASSES : learner->passes;
    each_parameter (p, &learner->network)
        if (strcmp(p->sort, "w") == 0) {
            workload.weights += weights_count(&p->spec);
            workload.first_weights += p->spec.reads_image ? weights_count(&p->spec) : 0;
        }
    for (int i = 0; i < architecture->node_count; i++)
        workload.activities += shape_size(architecture->nodes[i].shape);
    return workload;
}

static bool build(Learner *learner, int batch, bool dry, Error *error) {
    if (json_integer_value(json_object_get(learner->settings, "epochs")) > 0 &&
        !check_batch(&learner->network.architecture, batch, error))
        return false;
    Backend *backend = backend_create(learner->settings, workload_of(learner, batch, dry), error);
    if (!backend)
        return false;
    network_create(&learner->network, backend);
    learner->optimizer = optimizer_create(learner);
    learner->lanes = owned(&learner->owner, backend_facts(backend)->lanes, sizeof(Lane));
    for (Lane *lane = learner->lanes; lane < learner->lanes + backend_facts(backend)->lanes; lane++) {
        lane_create(lane, learner);
        lane->state = learner->rule->create ? learner->rule->create(lane) : NULL;
    }
    return true;
}

bool learner_count_bytes(Learner *learner, int batch, double *bytes, Error *error) {
    if (!build(learner, batch, true, error))
        return false;
    *bytes = (double)backend_bytes(learner->network.backend);
    each_parameter (p, &learner->network) /* a checkpoint copies them */
        *bytes += (double)weights_count(&p->spec) * (1 + p->spec.moments) * sizeof(float);
    backend_destroy(learner->network.backend);
    owner_release(&learner->owner);
    learner->network.backend = NULL;
    learner->rates = NULL;
    return true;
}

bool learner_create(Learner *learner, int batch, Error *error) {
    return build(learner, batch, false, error) && network_start(&learner->network, learner->settings, error);
}

void learner_destroy(Learner *learner) {
    recording_release(learner->recording);
    network_destroy(&learner->network);
    owner_release(&learner->owner);
}

bool learner_refresh(Learner *learner, Error *error) {
    rates_refresh(learner);
    return !learner->recording || recording_refresh(learner, error);
}

Lane *learner_lane(const Learner *learner, const Slice *slice) {
    Lane *lane = &learner->lanes[slice->lane];
    lane->slice = *slice;
    return lane;
}

static void step_in(Mode mode, Lane *lane, void (*step)(Lane *)) {
    lane->pass.mode = mode;
    lane->pass.step++;
    step(lane);
    lane->pass.mode = MODE_TEST;
}

void learner_step(Lane *lane) {
    step_in(MODE_TRAIN, lane, lane->learner->rule->step);
}

void learner_end_batch(Learner *learner, int samples) {
    if (!learner->updates_itself)
        optimizer_step(learner, samples);
    if (learner->recording)
        program_keep_states(learner, samples);
}

void learner_trial(Lane *lane, void (*step)(Lane *)) {
    step_in(MODE_TRIAL, lane, step);
}

void learner_readout(Lane *lane) {
    const Rule *rule = lane->learner->rule;
    (rule->readout ? rule->readout : forward)(lane);
}
