/* Settings that have no effect given the others. tests/run/test_ineffective.c holds each claim to the bit.
 *
 * A row's `needs` has clauses with spaces between them, all of which must hold. A clause has alternatives
 * with | between them. Each is one of the facts below, KEY (it is not 0, false or empty), !KEY, KEY=VALUE or
 * KEY!=VALUE. So "training optimizer=sgd" is the need of sgd_momentum. */
#include "run/state.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const json_t *settings;
    json_t *facts;
    json_t *unmet;   /* by ineffective setting, the clause that fails */
    json_t *grounds; /* the settings on whose values those claims rest */
} Search;

static json_t *facts_of(const json_t *settings, const RunPlan *plan) {
    const bool probes = setting_text(settings, "probes")[0]; /* they take trial steps */
    /* clang-format off */
    return json_pack("{sb sb sb sb sb sb sb sb}",
        "training", setting_integer(settings, "epochs") > 0 || probes,
        "classifying", plan->classifies,
        "reconstructing", plan->reconstructs,
        "generating", plan->generates,
        "filling", hides_pixels(settings) && setting_is(settings, "fill", "settle"),
        "convolving", plan->has_kernels,
        "train_limited", plan->train_limited,
        "test_limited", plan->test_limited);
    /* clang-format on */
}

static bool is_set(const json_t *value) {
    bool set = json_is_true(value) || json_number_value(value) != 0 || json_string_length(value) > 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        set |= is_set(json_array_get(value, i));
    return set;
}

static bool equals(const json_t *value, const char *text) {
    return json_is_string(value) ? strcmp(json_string_value(value), text) == 0
                                 : json_number_value(value) == strtod(text, NULL);
}

/* An ineffective setting's value proves nothing, since another run with the same effect has any other. */
static bool may_hold(const Search *search, const char *condition, json_t *grounds) {
    const bool negated = strchr(condition, '!');
    const char *key = condition + (condition[0] == '!'), *sign = strchr(condition, '=');
    const size_t length = strcspn(key, "!=");
    const json_t *fact = json_object_getn(search->facts, key, length);
    const json_t *value = fact ? fact : json_object_getn(search->settings, key, length);
    if (!value || json_object_getn(search->unmet, key, length) || (sign && json_is_array(value)))
        return true;
    json_object_setn_new(grounds, key, length, json_true());
    return (sign ? equals(value, sign + 1) : is_set(value)) != negated;
}

static char *copy_of(const char *text) {
    const size_t size = strlen(text) + 1;
    return memcpy(allocate(size, 1), text, size);
}

static bool fails(Search *search, const char *clause) {
    auto_free char *conditions = copy_of(clause);
    json_auto_t *grounds = json_object();
    for (char *rest = conditions; rest;)
        if (may_hold(search, strsep(&rest, "|"), grounds))
            return false;
    json_object_update(search->grounds, grounds);
    return true;
}

static void examine(Search *search, const char *name, const char *needs) {
    auto_free char *clauses = copy_of(needs);
    const bool others_rest_on_it = json_object_get(search->grounds, name);
    for (char *rest = clauses; rest && !others_rest_on_it && !json_object_get(search->unmet, name);) {
        const char *clause = strsep(&rest, " ");
        if (fails(search, clause))
            json_object_set_new(search->unmet, name, json_string(clause));
    }
}

bool config_meets(const json_t *settings, const char *needs) {
    json_auto_t *unmet = json_object(), *grounds = json_object();
    examine(&(Search){settings, NULL, unmet, grounds}, "", needs);
    return json_object_size(unmet) == 0;
}

json_t *config_ineffective(const json_t *settings, const RunPlan *plan) {
    json_auto_t *facts = facts_of(settings, plan), *grounds = json_object();
    Search search = {settings, facts, json_object(), grounds};
    const Rule *rule = rule_find(settings, &(Error){0});
    auto_free Setting *rows = config_rows(rule);
    for (const Setting *row = rows; row->name; row++) {
        /* A rule in Lua that declares one of every rule's settings can read it, whatever else is set. */
        const bool is_common = setting_find(common_settings, row->name);
        if (is_common && rule->record && setting_find(rule->settings, row->name))
            continue;
        if (row->needs)
            examine(&search, row->name, row->needs);
        /* With no readout of its own, a rule's inference runs only to train or to generate. */
        if (!plan->reads_out && (row->traits & AT_TEST_TIME) && !is_common)
            examine(&search, row->name, "training|generating");
    }
    return search.unmet;
}
