#include "lua/rules.h"

#include "base/memory.h"
#include "learn/program.h"
#include "learn/rule.h"
#include "lua/embedded.h"
#include "lua/rule_record.h"
#include "lua/script.h"
#include "run/config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Each file is read once, so that all of a process's runs see the same text. */
static LuaRule *loaded;

static const char *text_in(const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

static double number_in(const json_t *object, const char *key, double otherwise) {
    return json_object_get(object, key) ? setting_real(object, key) : otherwise;
}

static Setting own_setting(const json_t *declared, bool reads_out) {
    const bool whole = json_is_true(json_object_get(declared, "whole")),
               numeric = setting_is(declared, "kind", "number");
    const json_t *at_test_time = json_object_get(declared, "at_test_time");
    return (Setting){
        .name = setting_text(declared, "name"),
        .type = numeric                                   ? (whole ? SETTING_INTEGER : SETTING_REAL)
                : setting_is(declared, "kind", "boolean") ? SETTING_FLAG
                : json_object_get(declared, "choices")    ? SETTING_CHOICE
                                                          : SETTING_TEXT,
        .help = "",
        .role = ROLE_ALWAYS,
        .traits = (at_test_time ? json_is_true(at_test_time) : reads_out) ? AT_TEST_TIME : 0,
        .low = number_in(declared, "low", -1e15),
        .high = number_in(declared, "high", 1e15),
        .choices = text_in(declared, "choices", NULL),
        .varies = !numeric                                                        ? VARIES_NOT
                  : whole || json_is_false(json_object_get(declared, "by_layer")) ? VARIES_BY_EPOCH
                                                                                  : VARIES_BY_LINK,
    };
}

/* With a default, only these of DBPC's names keep their meaning, so that a new one changes no rule. */
#define SHARED_NAMES                                                                                   \
    "iterations lr_y momentum_y probes lambda_f lambda_b beta_c beta_r reconstruct_every predictions " \
    "feedback readout optimizer sweep"

/* Whether `feedback` says what carries errors down, and not what predicts the layer below. */
static bool names_transport(const char *default_text, const char *choices) {
    static const char *const words[] = {"learned", "copied", "random"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words_have(default_text, words[i]) || words_have(choices, words[i]))
            return true;
    return false;
}

static bool are_among(const char *words, const char *choices) {
    char word[64];
    for (int length; sscanf(words, "%63s%n", word, &length) == 1; words += length)
        if (!words_have(choices, word))
            return false;
    return true;
}

/* A rule may serve only some of the values of a setting that every rule has. */
static void narrow(Setting *setting, const json_t *declared) {
    const char *choices = text_in(declared, "choices", NULL);
    if (choices && setting->choices && are_among(choices, setting->choices))
        setting->choices = choices;
    const double low = fmax(setting->low, number_in(declared, "low", -INFINITY));
    const double high = fmin(setting->high, number_in(declared, "high", INFINITY));
    if (low != setting->low || high != setting->high)
        setting->examples = text_in(declared, "examples", setting->default_text);
    setting->low = low;
    setting->high = high;
}

/* A name that DBPC or every rule has keeps its meaning, and may get another default. */
static bool declare_setting(const json_t *declared, bool reads_out, Setting *setting, Error *error) {
    const char *name = setting_text(declared, "name"), *default_text = text_in(declared, "default", NULL);
    const Setting *common = setting_find(common_settings, name);
    const bool may_be_dbpcs = !default_text || words_have(SHARED_NAMES, name);
    const Setting *known = may_be_dbpcs ? setting_find(rules[0]->settings, name) : NULL;
    known = known ? known : common;
    *setting = known ? *known : own_setting(declared, reads_out);
    setting->needs = common ? common->needs : NULL; /* when DBPC ignores a setting, another rule need not */
    setting->default_text = default_text ? default_text : setting->default_text;
    setting->help = text_in(declared, "help", setting->help);
    setting->label = text_in(declared, "label", setting->label);
    setting->symbol = text_in(declared, "symbol", setting->symbol);
    setting->examples = text_in(declared, "examples", setting->examples);
    if (common)
        narrow(setting, declared);
    if (strcmp(name, "feedback") == 0 &&
        names_transport(setting->default_text, text_in(declared, "choices", ""))) {
        setting->choices = TRANSPORT_NAMES;
        setting->help = text_in(declared, "help", TRANSPORT_HELP);
    }
    json_auto_t *text = json_string(setting->default_text),
                *standard = text ? setting_convert(setting, text, error) : NULL;
    if (!text)
        bad_input(error, "'%s' is not one of DBPC's settings, so it needs a default: write %s = VALUE", name,
                  name);
    if (!standard)
        error_place(error, "%s", setting_text(declared, "place"));
    return standard != NULL;
}

static bool declare_settings(LuaRule *self, Error *error) {
    const json_t *declared = json_object_get(self->description, "settings");
    const size_t count = json_array_size(declared);
    self->settings = allocate(count + 2, sizeof(Setting));
    self->rule.settings[0] = self->settings;
    for (size_t i = 0; i < count; i++)
        if (!declare_setting(json_array_get(declared, i), self->rule.readout || self->rule.generate,
                             &self->settings[i], error))
            return false;
    self->settings[count] = *setting_find(common_settings, "probes"); /* the recorder checks net.watch */
    return true;
}

static bool plan_image(Learner *learner, const json_t *named, Error *error) {
    const Setting row = {"image", SETTING_CHOICE, .choices = HIDDEN_ACTIVATION_NAMES};
    json_auto_t *name = setting_convert(&row, named, error);
    json_auto_t *chosen = name ? json_pack("{sO}", "image", name) : NULL;
    if (chosen)
        learner->image = setting_choice(chosen, "image", ACTIVATION_NAMES);
    else
        error_place(error, "%s", learner->rule->name);
    return chosen != NULL;
}

static bool plan(Learner *learner, Error *error) {
    const json_t *description = ((const LuaRule *)learner->rule)->description;
    const Setting *feedback = setting_find(learner->rule->settings, "feedback");
    const bool down_only = setting_flag(description, "down_only");
    const char *fixed_feedback = text_in(description, "feedback", NULL);
    if ((feedback != NULL) + (fixed_feedback != NULL) + down_only > 1)
        return bad_input(error, "%s may have only one of down_only, the field feedback and that setting",
                         learner->rule->name);
    plan_factors(learner);
    if (feedback && strcmp(feedback->choices, TRANSPORT_NAMES) == 0)
        plan_transport(learner);
    else if (feedback)
        plan_as_dbpc(learner);
    else if (down_only || fixed_feedback)
        plan_feedback(learner, fixed_feedback && strcmp(fixed_feedback, "untied") == 0);
    learner->network.wiring.down_only = down_only;
    learner->classifies = !setting_flag(description, "latent");
    learner->unbiased_down = !setting_flag(description, "feedback_bias");
    if (learner->reconstructs && setting_flag(description, "from_top"))
        learner->reconstructs = learner->network.architecture.layers;
    const json_t *image = json_object_get(description, "image");
    return !image || plan_image(learner, image, error);
}

/* The name of a file in baselines/, without its ending, or "". */
static const char *carried_name(const EmbeddedFile *file, char name[static 64]) {
    char ending[8];
    return sscanf(file->name, "baselines/%63[^.].%7s", name, ending) == 2 ? name : "";
}

static json_t *request_for(const char *name) {
    char carried[64];
    for (const EmbeddedFile *file = embedded_files; file->name; file++)
        if (strcmp(carried_name(file, carried), name) == 0)
            return json_pack("{ss ss%}", "path", file->name, "source", file->bytes, file->size);
    return json_pack("{ss}", "path", name);
}

static const Rule *load(const char *name, Error *error) {
    for (const LuaRule *known = loaded; known; known = known->next)
        if (strcmp(known->rule.name, name) == 0)
            return &known->rule;
    json_auto_t *request = request_for(name);
    json_auto_t *description = script_call("rule", "describe", request, error);
    if (!description)
        return NULL;
    json_object_set(description, "path", json_object_get(request, "path"));
    json_object_set_new(description, "name", json_string(name));
    LuaRule *self = allocate(1, sizeof *self);
    const bool carried = json_object_get(request, "source") != NULL;
    self->description = description;
    self->rule = (Rule){
        .name = setting_text(description, "name"),
        .summary = setting_text(description, "summary"),
        .source = carried ? NULL : setting_text(description, "source"),
        .essence = carried ? NULL : setting_text(description, "essence"),
        .plan = plan,
        .fit = program_fit,
        .record = lua_rule_record,
        .create = program_create,
        .step = program_step,
        .infer = program_infer,
        .readout = setting_flag(description, "reads_out") ? program_readout : NULL,
        .generate = setting_flag(description, "generates") ? program_generate : NULL,
    };
    if (!declare_settings(self, error)) {
        free(self->settings);
        free(self);
        return NULL;
    }
    json_incref(description);
    self->next = loaded;
    loaded = self;
    return &self->rule;
}

void lua_rules_install(void) {
    static char names[1024];
    char name[64];
    size_t length = 0;
    for (const EmbeddedFile *file = embedded_files; file->name; file++)
        if (*carried_name(file, name))
            length += snprintf(names + length, sizeof names - length, " %s", name);
    rules_extend(names, load);
}
