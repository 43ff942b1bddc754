#include "learn/learner.h"

#include "base/memory.h"
#include "learn/optimizer.h"
#include "learn/rule.h"

#include <math.h>
#include <stdlib.h>

bool learner_plan(Learner *learner, const Rule *rule, const json_t *settings, Error *error) {
    learner->rule = rule;
    learner->settings = settings;
    learner->hidden = learner->image = setting_choice(settings, "activation", ACTIVATION_NAMES);
    learner->output = setting_choice(settings, "output", ACTIVATION_NAMES);
    learner->classifies = true;
    learner->passes = 3;
    if (!layers_parse(setting_text(settings, "layers"), &learner->network.architecture, error))
        return false;

    Wiring *wiring = &learner->network.wiring;
    for (int l = 1; l < learner->network.architecture.layers; l++) {
        wiring->present[l][SLOT_W] = true;
        wiring->present[l][SLOT_BIAS] = setting_flag(settings, "bias");
    }
    wiring->learns[SLOT_W][ROUTE_UP] = wiring->learns[SLOT_BIAS][ROUTE_UP] = true;
    optimizer_plan(settings, wiring);
    return !rule->plan || rule->plan(learner, error);
}

void learner_plan_feedback(Learner *learner, bool untied) {
    Wiring *wiring = &learner->network.wiring;
    for (int l = 1; l < learner->network.architecture.layers; l++) {
        wiring->present[l][SLOT_V] = untied;
        wiring->present[l][SLOT_DOWN_BIAS] = wiring->present[l][SLOT_BIAS];
    }
    wiring->learns[untied ? SLOT_V : SLOT_W][ROUTE_DOWN] = wiring->learns[SLOT_DOWN_BIAS][ROUTE_DOWN] = true;
    learner->reconstructs = 2;
}

void learner_plan_transport(Learner *learner) {
    Wiring *wiring = &learner->network.wiring;
    wiring->v_carries_errors = !setting_is(learner->settings, "feedback", "transpose");
    wiring->v_starts_as_w = setting_is(learner->settings, "feedback", "copied");
    wiring->learns[SLOT_V][ROUTE_UP] =
        wiring->v_starts_as_w || setting_is(learner->settings, "feedback", "learned");
    for (int l = 1; l < learner->network.architecture.layers; l++)
        wiring->present[l][SLOT_V] = wiring->v_carries_errors;
}

bool learner_needs_dense(const Learner *learner, const char *who, Error *error) {
    return learner->network.architecture.links[1].kind == WEIGHTS_DENSE ||
           bad_input(error, "layers: %s needs dense layers only", who);
}

static Workload workload(const Learner *learner, int batch) {
    return (Workload){batch, learner->network.architecture.links[1].kind == WEIGHTS_CONVOLUTION,
                      learner->updates_itself};
}

double learner_bytes(const Learner *learner, int batch) {
    /* A tensor is padded by up to this many channels, and a rule keeps about this many of each layer. */
    const double padding = 15, copies = 12;
    const Network *network = &learner->network;
    const BackendFacts facts = backend_plan(learner->settings, workload(learner, batch));
    double floats = 0;
    for (int l = 1; l <= network->architecture.layers; l++) {
        const Shape shape =
            l == 1 ? network->architecture.shapes[1] : network->architecture.links[l - 1].inner_above;
        floats +=
            copies * facts.lanes * facts.capacity * (shape.channels + padding) * shape.height * shape.width;
    }
    for (const Parameter *p = network->parameters; p < network->parameters + network->parameter_count; p++) {
        const double count = (double)weights_count(&p->spec), routes = p->spec.learns[0] + p->spec.learns[1];
        floats += 2 * count * (1 + p->spec.moments); /* a checkpoint copies them */
        if (p->spec.kind == WEIGHTS_DENSE)
            floats += routes * batch * ((double)shape_size(p->spec.below) + 3.0 * p->spec.above.channels);
        else
            floats += count * (routes * fmin(batch, 32) + 16 + 4.0 * facts.lanes);
    }
    return floats * sizeof(float);
}

bool learner_create(Learner *learner, int batch, Error *error) {
    Backend *backend = backend_create(learner->settings, workload(learner, batch), error);
    if (!backend || !network_create(&learner->network, backend, learner->settings, error))
        return false;
    learner->lanes = allocate(backend_facts(backend)->lanes, sizeof(Lane));
    for (int i = 0; i < backend_facts(backend)->lanes; i++) {
        lane_create(&learner->lanes[i], learner);
        if (learner->rule->create)
            learner->rule->create(&learner->lanes[i]);
    }
    return true;
}

void learner_destroy(Learner *learner) {
    for (int i = 0; learner->lanes && i < backend_facts(learner->network.backend)->lanes; i++)
        lane_destroy(&learner->lanes[i]);
    free(learner->lanes);
    backend_destroy(learner->network.backend);
}

Lane *learner_lane(const Learner *learner, const Slice *slice) {
    Lane *lane = &learner->lanes[slice->lane];
    lane->slice = *slice;
    return lane;
}

void learner_readout(Lane *lane) {
    const Rule *rule = lane->learner->rule;
    (rule->readout ? rule->readout : forward)(lane);
}
