/* When a recorded rule is recorded: before training for every epoch, to find its mistakes, and then whenever
 * its settings change. */
#include "learn/program.h"

#include "base/memory.h"
#include "base/setting_lists.h"

#include <stdlib.h>

void recording_free(Recording *recording) {
    if (!recording)
        return;
    json_decref(recording->settings);
    free(recording->step.instructions);
    free(recording->infer.instructions);
    free(recording->readout.instructions);
    free(recording->layers);
    free(recording);
}

static json_t *settings_in(const Learner *learner, int epoch) {
    json_t *values = json_pack("{sO}", "batch", json_object_get(learner->settings, "batch"));
    for (const Setting *setting = learner->rule->settings[0]; setting->name; setting++)
        json_object_set_new(values, setting->name, setting_in_epoch(learner->settings, setting->name, epoch));
    return values;
}

static bool record_for(Learner *learner, int epoch, Error *error) {
    json_auto_t *values = settings_in(learner, epoch);
    if (learner->recording && json_equal(values, learner->recording->settings))
        return true;
    Recording *recording = allocate(1, sizeof *recording);
    recording->settings = json_incref(values);
    const bool recorded = learner->rule->record(learner, recording, error);
    recording_free(recorded ? learner->recording : recording);
    learner->recording = recorded ? recording : learner->recording;
    return recorded;
}

static bool uses(const Program *program, Verb verb) {
    for (int i = 0; i < program->count; i++)
        if (program->instructions[i].verb == verb)
            return true;
    return false;
}

bool program_fit(Learner *learner, Error *error) {
    const int epochs = (int)setting_integer(learner->settings, "epochs");
    for (int epoch = epochs > 0; epoch <= epochs; epoch++) {
        if (!record_for(learner, epoch, error))
            return false;
        const bool updates = uses(&learner->recording->step, VERB_UPDATE);
        if (epoch > 1 && updates != learner->updates_itself)
            return bad_input(error, "%s calls net.update in some epochs and not in others",
                             learner->rule->name);
        learner->updates_itself = updates;
        learner->whole_batches |= updates || uses(&learner->recording->step, VERB_MEAN);
    }
    const Program *step = &learner->recording->step;
    double products = 0;
    for (const Instruction *next = step->instructions; next < step->instructions + step->count; next++)
        products += next->link ? 1.0 / next->every : 0;
    learner->passes = products / (learner->network.architecture.layers - 1);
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
