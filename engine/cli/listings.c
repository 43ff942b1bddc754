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

static void print_values(const Setting *setting) {
    static const char *const lists[] = {
        [VARIES_NOT] = "",
        [VARIES_BY_EPOCH] = ", or a list by epoch",
        [VARIES_BY_LINK] = ", or a list by link or by epoch",
        [VARIES_BY_CHANNEL] = ", or a list by channel",
    };
    if (setting->type == SETTING_CHOICE || setting->type == SETTING_WORDS)
        printf("%s of: %s", setting->type == SETTING_CHOICE ? "one" : "any", setting->choices);
    else if (setting->type == SETTING_FLAG || setting->type == SETTING_TEXT)
        printf("%s", setting->type == SETTING_FLAG ? "true or false" : "text");
    else
        printf("%.15g to %.15g%s", setting->low, setting->high, lists[setting->varies]);
    if (setting->convert_other)
        printf(", or as described");
}

static void print_plain(const Setting *setting) {
    printf("  %-16s %s\n  %-16s ", setting->name, setting->help, "");
    print_values(setting);
    printf("; default %s%s\n", setting->default_text[0] ? setting->default_text : "none",
           setting->traits & AT_TEST_TIME ? "; may change at test time" : "");
}

/* Outside `code`, these letters would end a cell or start emphasis. */
static void print_cell(const char *text) {
    for (bool in_code = false; *text; text++) {
        in_code ^= *text == '`';
        if (*text == '|' || (!in_code && strchr("*<", *text)))
            putchar('\\');
        putchar(*text);
    }
}

static void print_markdown(const Setting *setting) {
    printf("| `%s` | ", setting->name);
    if (setting->default_text[0])
        printf("`%s`", setting->default_text);
    printf(" | ");
    print_values(setting);
    printf(" | %s | ", setting->traits & AT_TEST_TIME ? "yes" : "");
    print_cell(setting->help);
    puts(" |");
}

/* Of the rule, or with NULL, those that every rule has. */
static void print_settings(const Rule *rule, bool markdown) {
    const Setting *const *tables = rule ? rule->settings : common_settings;
    if (rule)
        printf(markdown ? "\n## `rule = %s`: %s\n" : "\nrule=%s: %s\n", rule->name, rule->summary);
    else
        puts(markdown ? "## Settings of every rule" : "Settings of every rule");
    if (markdown && *tables && (*tables)->name)
        puts("\n| Setting | Default | Values | At test time | Meaning |\n|---|---|---|---|---|");
    for (const Setting *const *table = tables; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++)
            if (setting_find(tables, setting->name) == setting) {
                const Setting row = rule ? config_row(rule, setting->name) : *setting;
                (markdown ? print_markdown : print_plain)(&row);
            }
}

static bool list_options(const Arguments *arguments, Error *error) {
    if (argument_option(arguments, "json")) {
        json_auto_t *answer = arguments_to_script(arguments, "config", "list_rows", error);
        return answer != NULL;
    }
    const char *wanted = argument_word(arguments, 0);
    const bool markdown = argument_option(arguments, "markdown") != NULL;
    RuleNames names = rule_names();
    char *rest = NULL;
    for (const char *name = wanted ? wanted : strtok_r(names.text, " ", &rest); name;
         name = wanted ? NULL : strtok_r(NULL, " ", &rest)) {
        json_auto_t *settings = json_pack("{so}", "rule", json_string_nocheck(name));
        const Rule *rule = rule_find(settings, error);
        if (!rule)
            return false;
        if (wanted || name == names.text)
            print_settings(NULL, markdown);
        print_settings(rule, markdown);
    }
    return true;
}

const Command presets_command = {.name = "presets",
                                 .usage = "[NAME]",
                                 .summary = "List the presets, or every setting of one.",
                                 .most_words = 1,
                                 .run = list_presets};

static const Option options[] = {{"markdown", NULL, "print Markdown tables"},
                                 {"json", NULL, "print each rule's rows as JSON, with example values"},
                                 {0}};

const Command options_command = {.name = "options",
                                 .usage = "[RULE|FILE.lua] [--markdown | --json]",
                                 .options = options,
                                 .summary = "List the settings with their ranges and defaults.",
                                 .most_words = 1,
                                 .run = list_options};
