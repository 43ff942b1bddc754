#include "lua/rule_record.h"

#include "base/memory.h"
#include "learn/program.h"
#include "lua/script.h"
#include "run/config.h"

#include <assert.h>
#include <stdlib.h>

static json_t *slopes_by_name(void) {
    json_t *slopes = json_object();
    for (Activation f = 0; f < ACTIVATION_COUNT; f++) {
        const char *where = keeps_slope(f) ? "tensor" : value_shows_slope(f) ? "value" : "none";
        json_object_set_new(slopes, activation_name(f), json_string(where));
    }
    return slopes;
}

/* The Outline of library/rule/net.lua. */
static json_t *outline_of(const Learner *learner) {
    const Architecture *architecture = &learner->network.architecture;
    json_t *shapes = json_array(), *sizes = json_array(), *activations = json_array(), *links = json_array();
    for (int l = 1; l <= architecture->layers; l++) {
        const Shape shape = shape_at(learner, l);
        json_array_append_new(shapes,
                              shape.height * shape.width > 1
                                  ? json_sprintf("%dx%dx%d", shape.channels, shape.height, shape.width)
                                  : json_sprintf("%d units", shape.channels));
        json_array_append_new(sizes, json_integer((json_int_t)shape_size(shape)));
        json_array_append_new(activations, json_string(activation_name(activation_at(learner, l))));
    }
    for (const Link *link = architecture->links + 1; link < architecture->links + architecture->layers;
         link++) {
        const Node *last = &architecture->nodes[link->above];
        const bool skips =
            last->inputs == 2 && last->in[1] == link->below && architecture->nodes[last->in[0]].residual;
        json_array_append_new(
            links, json_pack("{sb sb}", "skips", skips, "remembers", link->above > link->below + 1));
    }
    json_t *arrays = json_object();
    each_parameter (p, &learner->network)
        if (strcmp(p->sort, "own") != 0)
            json_object_set_new(arrays, p->name, json_true());
    const Wiring *wiring = &learner->network.wiring;
    return json_pack("{so so so so so so ss sb sb sb}", "shapes", shapes, "sizes", sizes, "activations",
                     activations, "links", links, "slopes", slopes_by_name(), "arrays", arrays, "hidden",
                     activation_name(learner->hidden), "goes_up", !wiring->down_only, "goes_down",
                     wiring->goes_down, "latent",
                     setting_flag(((const LuaRule *)learner->rule)->description, "latent"));
}

#define X(verb, name) " " #name
static const char *const VERB_NAMES = &(VERBS(X))[1];
#undef X

/* In the order of Map. */
#define MAP_NAMES "abs sign above power exp log clip offset sqrt reciprocal softplus at_least"

static Instruction instruction_of(json_t *given) {
    Instruction step = {
        .verb = setting_choice(given, "verb", VERB_NAMES), .every = 1, .activation = ACTIVATION_LINEAR};
    json_t *terms = NULL;
    int failed = json_unpack(given, "{s?i s?i s?i s?i s?i s?i s?i s?i s?F s?o}", "link", &step.link, "array",
                             &step.array, "every", &step.every, "out", &step.out, "slope", &step.slope,
                             "first", &step.first, "second", &step.second, "third", &step.third, "number",
                             &step.number, "terms", &terms);
    if (json_object_get(given, "activation"))
        step.activation = setting_choice(given, "activation", ACTIVATION_NAMES);
    if (json_object_get(given, "map"))
        step.map = setting_choice(given, "map", MAP_NAMES);
    step.term_count = (int)json_array_size(terms);
    for (int i = 0; i < step.term_count; i++)
        failed |= json_unpack(json_array_get(terms, i), "[Fii]", &step.terms[i].scale, &step.terms[i].tensor,
                              &step.terms[i].minus);
    assert(!failed);
    return step;
}

static Program program_of(const json_t *list) {
    const Program program = {allocate(json_array_size(list), sizeof(Instruction)),
                             (int)json_array_size(list)};
    for (int i = 0; i < program.count; i++)
        program.instructions[i] = instruction_of(json_array_get(list, i));
    return program;
}

static Recording *recording_of(const json_t *answer, json_t *settings) {
    const json_t *shapes = json_object_get(answer, "shapes");
    Recording *recording = allocate(1, sizeof *recording);
    *recording = (Recording){
        .users = 1,
        .settings = json_incref(settings),
        .step = program_of(json_object_get(answer, "step")),
        .infer = program_of(json_object_get(answer, "infer")),
        .readout = program_of(json_object_get(answer, "readout")),
        .generate = program_of(json_object_get(answer, "generate")),
        .backprop = program_of(json_object_get(answer, "backprop")),
        .tensors = (int)json_array_size(shapes),
        .shapes = allocate(json_array_size(shapes) + 1, sizeof(int)),
        .arrays = json_incref(json_object_get(answer, "arrays")),
        .gradients = json_incref(json_object_get(answer, "gradients")),
        .needs_labels = setting_flag(answer, "needs_labels"),
        .own_forward = setting_flag(answer, "own_forward"),
        .infers = setting_flag(answer, "infers"),
    };
    for (int number = 1; number <= recording->tensors; number++)
        recording->shapes[number] = (int)json_integer_value(json_array_get(shapes, number - 1));
    return recording;
}

static json_t *common_among(const Setting *settings) {
    json_t *common = json_object();
    for (const Setting *setting = settings; setting->name; setting++)
        if (setting_find(common_settings, setting->name))
            json_object_set_new(common, setting->name, json_true());
    return common;
}

/* The latest recordings, newest first. A study plans many runs that differ in nothing that the rule can see,
 * and the probes ask for the same few counts of iterations after every epoch. */
typedef struct Remembered {
    json_t *request;
    json_t *unread; /* by name: the settings that the recording does not depend on */
    Recording *recording;
    struct Remembered *next;
} Remembered;

static Remembered *remembered;

static void forget_the_oldest(void) {
    enum { MOST_RECORDINGS = 32, MOST_INSTRUCTIONS = 500000 };
    Remembered **end = &remembered;
    for (int count = 0, instructions = 0; *end && count < MOST_RECORDINGS && instructions < MOST_INSTRUCTIONS;
         count++, end = &(*end)->next)
        instructions += (*end)->recording->step.count + (*end)->recording->infer.count;
    while (*end) {
        Remembered *old = *end;
        *end = old->next;
        json_decref(old->request);
        json_decref(old->unread);
        recording_release(old->recording);
        free(old);
    }
}

static bool serves(const Remembered *known, json_t *request) {
    json_auto_t *as_if = json_copy(request);
    json_t *settings = json_copy(json_object_get(request, "settings")), *flag;
    const char *name;
    json_object_foreach(known->unread, name, flag)
        json_object_set(settings, name, json_object_get(known->recording->settings, name));
    json_object_set_new(as_if, "settings", settings);
    return json_equal(as_if, known->request);
}

Recording *lua_rule_record(const Learner *learner, json_t *settings, Error *error) {
    const LuaRule *self = (const LuaRule *)learner->rule;
    json_auto_t *request =
        json_pack("{sO sO sO so so}", "path", json_object_get(self->description, "path"), "source",
                  json_object_get(self->description, "source"), "settings", settings, "common",
                  common_among(self->settings), "outline", outline_of(learner));
    Remembered *known = remembered;
    while (known && !serves(known, request))
        known = known->next;
    if (!known) {
        json_auto_t *answer = script_call("rule", "record", request, error);
        if (!answer)
            return NULL;
        known = allocate(1, sizeof *known);
        *known = (Remembered){json_incref(request), json_incref(json_object_get(answer, "unread")),
                              recording_of(answer, settings), remembered};
        remembered = known;
        forget_the_oldest();
    }
    known->recording->users++;
    return known->recording;
}
