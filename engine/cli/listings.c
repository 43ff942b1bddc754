/* dbpc presets and dbpc options */
#include "cli/command.h"
#include "learn/rule.h"
#include "run/config.h"

#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 19, LINE_WIDTH = 110 };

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

void print_wrapped(const char *text, int indent) {
    int column = indent;
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

static void print_plain(const Setting *setting) {
    printf("  %-*s ", NAME_WIDTH, setting->name);
    print_wrapped(setting->help, NAME_WIDTH + 3);
    printf("  %-*s ", NAME_WIDTH, "");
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

#define MARKDOWN_HEADER "\n| Setting | Default | Values | At test time | Meaning |\n|---|---|---|---|---|"

static void print_common_settings(bool markdown) {
    if (!markdown)
        puts("Settings of every rule");
    for (int i = 0; common_settings[i]; i++) {
        printf(markdown ? "\n## %s\n" MARKDOWN_HEADER "\n" : "\n%s\n", common_setting_titles[i]);
        for (const Setting *setting = common_settings[i]; setting->name; setting++)
            (markdown ? print_markdown : print_plain)(setting);
    }
}

/* Whether a rule's row says no more than the row that every rule has. */
static bool repeats_common_row(const Setting *row) {
    const Setting *common = setting_find(common_settings, row->name);
    return common && row->help == common->help && row->default_text == common->default_text &&
           row->choices == common->choices && row->low == common->low && row->high == common->high;
}

static void print_rule_settings(const Rule *rule, bool markdown) {
    printf(markdown ? "\n## `rule = %s`: %s\n" MARKDOWN_HEADER "\n" : "\nrule=%s: %s\n", rule->name,
           rule->summary);
    for (const Setting *const *table = rule->settings; *table; table++)
        for (const Setting *setting = *table; setting->name; setting++)
            if (setting_find(rule->settings, setting->name) == setting && !repeats_common_row(setting)) {
                const Setting row = config_row(rule, setting->name);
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
            print_common_settings(markdown);
        print_rule_settings(rule, markdown);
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
