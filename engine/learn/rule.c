#include "learn/rule.h"

#include <stdio.h>

const Rule *rule_find(const json_t *settings, Error *error) {
    char names[512] = "";
    for (int i = 0, length = 0; rules[i]; i++)
        length += snprintf(names + length, sizeof names - length, i ? " %s" : "%s", rules[i]->name);
    const json_t *given = json_object_get(settings, "rule");
    if (!given)
        return rules[0];
    json_auto_t *name = setting_convert(&(Setting){"rule", SETTING_CHOICE, .choices = names}, given, error);
    return name ? rules[setting_choice(settings, "rule", names)] : NULL;
}
