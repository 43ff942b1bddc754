#include "lua/rule_record.h"

#include "base/memory.h"
#include "learn/program.h"
#include "lua/script.h"

#include <assert.h>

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
    return json_pack("{so so so so so ss sb}", "shapes", shapes, "sizes", sizes, "activations", activations,
                     "links", links, "slopes", slopes_by_name(), "hidden", activation_name(learner->hidden),
                     "goes_down", learner->network.wiring.goes_down);
}

static Instruction instruction_of(json_t *given) {
    Instruction step = {
        .verb = setting_choice(given, "verb", VERB_NAMES), .every = 1, .activation = ACTIVATION_LINEAR};
    json_t *terms = NULL;
    int failed = json_unpack(given, "{s?i s?i s?i s?i s?i s?i s?F s?o}", "link", &step.link, "every",
                             &step.every, "out", &step.out, "slope", &step.slope, "first", &step.first,
                             "second", &step.second, "number", &step.number, "terms", &terms);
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

bool lua_rule_record(const Learner *learner, Recording *recording, Error *error) {
    const json_t *description = ((const LuaRule *)learner->rule)->description;
    json_auto_t *request = json_pack("{sO sO sO so}", "path", json_object_get(description, "path"), "source",
                                     json_object_get(description, "source"), "settings", recording->settings,
                                     "outline", outline_of(learner));
    json_auto_t *answer = script_call("rule", "record", request, error);
    if (!answer)
        return false;
    recording->step = program_of(json_object_get(answer, "step"));
    recording->infer = program_of(json_object_get(answer, "infer"));
    recording->readout = program_of(json_object_get(answer, "readout"));
    const json_t *layers = json_object_get(answer, "layers");
    recording->tensors = (int)json_array_size(layers);
    recording->layers = allocate(recording->tensors + 1, sizeof(int));
    for (int number = 1; number <= recording->tensors; number++)
        recording->layers[number] = (int)json_integer_value(json_array_get(layers, number - 1));
    return true;
}
