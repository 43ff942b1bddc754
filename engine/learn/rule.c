#include "learn/rule.h"

#include <stdio.h>

static const char *further_names = "";
static RuleLoader load_further;

void rules_extend(const char *names, RuleLoader load) {
    further_names = names;
    load_further = load;
}

RuleNames rule_names(void) {
    RuleNames names = {""};
    size_t length = 0;
    for (int i = 0; rules[i]; i++)
        length += snprintf(names.text + length, sizeof names.text - length, i ? " %s" : "%s", rules[i]->name);
    snprintf(names.text + length, sizeof names.text - length, "%s", further_names);
    return names;
}

const Rule *rule_find(const json_t *settings, Error *error) {
    const json_t *given = json_object_get(settings, "rule");
    if (!given)
        return rules[0];
    const char *name = json_string_value(given), *ending = name ? strrchr(name, '.') : NULL;
    const bool is_file = load_further && ending && strcmp(ending, ".lua") == 0;
    const RuleNames names = rule_names();
    json_auto_t *checked = setting_convert(
        &(Setting){"rule", is_file ? SETTING_TEXT : SETTING_CHOICE, .choices = names.text}, given, error);
    for (const Rule *const *rule = rules; checked && *rule; rule++)
        if (setting_is(settings, "rule", (*rule)->name))
            return *rule;
    return checked ? load_further(name, error) : NULL;
}
