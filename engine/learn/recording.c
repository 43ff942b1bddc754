/* When a recorded rule is recorded: before training for every epoch, to find its mistakes and what it asks of
 * the network, and then whenever its settings change. */
#include "learn/program.h"

#include "base/random.h"
#include "base/setting_lists.h"

#include <stdio.h>
#include <stdlib.h>

void recording_release(Recording *recording) {
    if (!recording || --recording->users > 0)
        return;
    json_decref(recording->settings);
    json_decref(recording->arrays);
    json_decref(recording->gradients);
    free(recording->step.instructions);
    free(recording->infer.instructions);
    free(recording->readout.instructions);
    free(recording->generate.instructions);
    free(recording->backprop.instructions);
    free(recording->shapes);
    free(recording);
}

static json_t *settings_in(const Learner *learner, int epoch) {
    json_t *values = json_pack("{sO}", "batch", json_object_get(learner->settings, "batch"));
    for (const Setting *setting = learner->rule->settings[0]; setting->name; setting++)
        json_object_set_new(values, setting->name, setting_in_epoch(learner->settings, setting->name, epoch));
    return values;
}

static const char OWN[] = "own";

static Parameter *own_array(const Learner *learner, const json_t *array) {
    each_parameter (p, &learner->network)
        if (p->sort == OWN && strcmp(p->name, setting_text(array, "name")) == 0)
            return p;
    return NULL;
}

Parameter *recording_array(const Learner *learner, int array) {
    return own_array(learner, json_array_get(learner->recording->arrays, array - 1));
}

/* A matrix is drawn by its name, whatever else the rule has. The network's own streams are 0 and 1. */
static int stream_of(const char *name) {
    uint64_t bits = 0;
    for (; *name; name++)
        bits = random_bits(&(Random){bits ^ (unsigned char)*name});
    return 2 + (int)(bits >> 34);
}

/* It takes the rates of the link that leads to its layer. */
static Parameter parameter_for(const Learner *learner, const json_t *array) {
    const int l = (int)setting_integer(array, "layer"), from = (int)setting_integer(array, "from");
    const Shape flat = {(int)shape_size(shape_at(learner, l)), 1, 1};
    Parameter parameter = channel_parameter(OWN, l > 1 ? l - 1 : 1, 1, flat, ROUTE_UP, NULL);
    snprintf(parameter.name, sizeof parameter.name, "%s", setting_text(array, "name"));
    parameter.frozen = true;
    parameter.statistic = setting_is(array, "kind", "state");
    if (from) {
        parameter.spec.kind = WEIGHTS_DENSE;
        parameter.spec.below = shape_at(learner, from);
        parameter.start = START_DRAWN;
        parameter.stream = stream_of(parameter.name);
    } else {
        parameter.units = shape_at(learner, l);
        parameter.constant = (float)setting_real(array, "start");
    }
    return parameter;
}

static bool same_shape(Shape a, Shape b) {
    return a.channels == b.channels && a.height == b.height && a.width == b.width;
}

/* Arrays can be added only until the network exists. */
static bool declare_arrays(Learner *learner, const Recording *recording, Error *error) {
    for (size_t i = 0; i < json_array_size(recording->arrays); i++) {
        const json_t *array = json_array_get(recording->arrays, i);
        const Parameter wanted = parameter_for(learner, array), *found = own_array(learner, array);
        if (!found && learner->network.backend)
            return bad_input(error, "with these settings %s uses '%s', which it was not trained with",
                             learner->rule->name, wanted.name);
        if (!found)
            network_declare(&learner->network, wanted);
        else if (found->statistic != wanted.statistic || !same_shape(found->units, wanted.units) ||
                 !same_shape(found->spec.above, wanted.spec.above) ||
                 !same_shape(found->spec.below, wanted.spec.below))
            return bad_input(error, "%s gives the name '%s' to different arrays in different epochs",
                             learner->rule->name, wanted.name);
    }
    return true;
}

/* How many gradients a parameter gets on a route between two updates; -1 if it does not learn there. */
static int gradients_of(const Recording *recording, const Parameter *parameter, Route route) {
    char way[32];
    snprintf(way, sizeof way, "%s %d", route == ROUTE_UP ? "up" : "down", parameter->link);
    const json_t *count =
        json_object_get(recording->gradients, parameter->sort == OWN ? parameter->name : way);
    return count && parameter->spec.learns[route] ? (int)json_integer_value(count) : -1;
}

/* Lets what the recording learns be learnt, with room for its gradients. */
static bool admit_gradients(Learner *learner, const Recording *recording, Error *error) {
    each_parameter (p, &learner->network)
        for (Route route = 0; (int)route < DIRECTIONS; route++) {
            const int count = gradients_of(recording, p, route);
            if (count > 1 && count > p->spec.turns && learner->network.backend)
                return bad_input(error, "with these settings %s learns %s more often than at the start",
                                 learner->rule->name, p->name);
            p->frozen &= count < 0;
            p->spec.turns = count > p->spec.turns ? count : p->spec.turns;
        }
    return true;
}

static bool record_for(Learner *learner, int epoch, Error *error) {
    json_auto_t *values = settings_in(learner, epoch);
    if (learner->recording && json_equal(values, learner->recording->settings))
        return true;
    Recording *recording = learner->rule->record(learner, values, error);
    const bool suits =
        recording && declare_arrays(learner, recording, error) && admit_gradients(learner, recording, error);
    recording_release(suits ? learner->recording : recording);
    learner->recording = suits ? recording : learner->recording;
    return suits;
}

static bool uses(const Program *program, Verb verb) {
    for (int i = 0; i < program->count; i++)
        if (program->instructions[i].verb == verb)
            return true;
    return false;
}

/* The crossings of links up to the end of a block, which it returns. A loop that may stop early is taken to
 * stop soon. */
static const Instruction *count_crossings(const Instruction *step, const Instruction *end, double *count) {
    const double SOON = 100;
    for (; step < end && step->verb != VERB_REPEAT; step++) {
        *count += step->link ? 1.0 / step->every : 0;
        if (step->verb != VERB_LOOP)
            continue;
        const double limit = step->number;
        double in_a_pass = 0;
        step = count_crossings(step + 1, end, &in_a_pass);
        *count += in_a_pass * (step->first && limit > SOON ? SOON : limit);
    }
    return step;
}

/* Released versions let decay shrink the weights that a rule never learns. A bias starts at 0, and stays. */
static bool spares_from_decay(const Learner *learner) {
    const json_t *settings = learner->settings;
    if (setting_real(settings, "l2") == 0 && setting_real(settings, "weight_decay") == 0)
        return false;
    const bool from_file = *setting_text(settings, "init_from");
    each_parameter (p, &learner->network) {
        const bool may_move = from_file || p->start != START_CONSTANT || p->constant != 0;
        if (p->frozen && !p->statistic && p->sort != OWN && may_move)
            return true;
    }
    return false;
}

bool program_fit(Learner *learner, Error *error) {
    /* Stored weights are measured with the arrays and the way down that any epoch of their training had. */
    const int trained = (int)setting_integer(learner->settings, "epochs");
    const int epochs = trained > 0 ? trained : settings_listed_epochs(learner->settings);
    bool learns_to_image = false;
    each_parameter (p, &learner->network)
        p->frozen = true;
    learner->needs_labels = false;
    for (int epoch = 1; epoch <= epochs; epoch++) {
        if (!record_for(learner, epoch, error))
            return false;
        const Recording *recording = learner->recording;
        const bool updates = uses(&recording->step, VERB_UPDATE);
        if (epoch > 1 && updates != learner->updates_itself)
            return bad_input(error, "%s calls net.update in some epochs and not in others",
                             learner->rule->name);
        learner->updates_itself = updates;
        learner->whole_batches |= updates || uses(&recording->step, VERB_MEAN);
        learner->own_forward |= recording->own_forward;
        learner->hides_gradient |= recording->own_forward && recording->backprop.count == 0;
        learner->needs_labels |= recording->needs_labels;
        learner->shows_activities = recording->infers;
        learner->fills = uses(&recording->readout, VERB_KNOWN);
        learns_to_image |= json_object_get(recording->gradients, "down 1") != NULL;
    }
    if (trained > 0 && spares_from_decay(learner))
        mends_note(&learner->mends, "decay of unlearnt weights");
    if (learner->reconstructs && !learns_to_image) {
        mends_note(&learner->mends, "reconstructions without a way down");
        learner->reconstructs = 0;
    }
    if (!learner->needs_labels && setting_is(learner->settings, "data_label", "none"))
        learner->classifies = false;
    const Program *step = &learner->recording->step;
    double crossings = 0;
    count_crossings(step->instructions, step->instructions + step->count, &crossings);
    learner->passes = crossings / (learner->network.architecture.layers - 1);
    return true;
}

bool recording_refresh(Learner *learner, Error *error) {
    json_auto_t *before = json_incref(learner->recording->settings);
    if (!record_for(learner, learner->clock.epoch, error))
        return false;
    for (int i = 0;
         learner->recording->settings != before && i < backend_facts(learner->network.backend)->lanes; i++)
        program_provide(&learner->lanes[i]);
    return true;
}
