/* dbpc presets and dbpc options */
#include "cli/command.h"
#include "learn/rule.h"
#include "run/config.h"

#include <stdio.h>
#include <string.h>

static bool list_presets(const Arguments *arguments, Error *error) {
    json_auto_t *answer = arguments_to_script(arguments, "config", "list_presets", error);
    return answer != NULL;
}

static void print_setting(const Setting *setting) {
    printf("  %-16s %s\n  %-16s ", setting->name, setting->help, "");
    if (setting->type == SETTING_CHOICE || setting->type == SETTING_WORDS)
        printf("%s of: %s", setting->type == SETTING_CHOICE ? "one" : "any", setting->choices);
    else if (setting->type == SETTING_FLAG || setting->type == SETTING_TEXT)
        printf("%s", setting->type == SETTING_FLAG ? "true or false" : "text");
    else
        printf("%.15g to %.15g%s", setting->low, setting->high,
               setting->varies == VARIES_BY_LINK      ? ", or a list by link or by epoch"
               : setting->varies == VARIES_BY_CHANNEL ? ", or a list by channel"
               : setting->varies                      ? ", or a list by epoch"
                                                      : "");
    printf("; default %s\n", setting->default_text[0] ? setting->default_text : "none");
}

static void print_tables(const Setting *const *tables) {
    for (const Setting *const *table = tables; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++)
            if (setting_find(tables, setting->name) == setting)
                print_setting(setting);
}

static bool list_options(const Arguments *arguments, Error *error) {
    const char *wanted = argument_word(arguments, 0);
    RuleNames names = rule_names();
    char *rest = NULL;
    for (const char *name = wanted ? wanted : strtok_r(names.text, " ", &rest); name;
         name = wanted ? NULL : strtok_r(NULL, " ", &rest)) {
        json_auto_t *settings = json_pack("{so}", "rule", json_string_nocheck(name));
        const Rule *rule = rule_find(settings, error);
        if (!rule)
            return false;
        if (wanted || name == names.text) {
            puts("Settings of every rule");
            print_tables(common_settings);
        }
        printf("\nrule=%s: %s\n", rule->name, rule->summary);
        print_tables(rule->settings);
    }
    return true;
}

const Command presets_command = {.name = "presets",
                                 .usage = "[NAME]",
                                 .summary = "List the presets, or every setting of one.",
                                 .most_words = 1,
                                 .run = list_presets};

const Command options_command = {.name = "options",
                                 .usage = "[RULE|FILE.lua]",
                                 .summary = "List the settings with their ranges and defaults.",
                                 .most_words = 1,
                                 .run = list_options};
