#include "cli/command.h"

#include "base/spelling.h"
#include "lua/script.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { MOST_OPTIONS = 32, FIRST_OPTION = 256, PLAIN_WORD = 1 };
static const char NAME_LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

static bool add_word(const Command *command, const char *word, Arguments *arguments, Error *error) {
    const size_t length = strspn(word, NAME_LETTERS);
    if (length == 0 || word[length] != '=' || !command->takes_settings) {
        if ((int)json_array_size(arguments->words) == command->most_words)
            return bad_input(error, "unexpected '%s'; usage: dbpc %s %s", word, command->name,
                             command->usage);
        return json_array_append_new(arguments->words, json_string_nocheck(word)) == 0;
    }
    json_object_setn_new(arguments->settings, word, length, json_string_nocheck(word + length + 1));
    json_object_setn_new(arguments->places, word, length, json_string("command line"));
    return true;
}

static bool unknown_option(const Command *command, const char *typed, Error *error) {
    char bare[64];
    const char *name = typed + strspn(typed, "-");
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(name, "="), name);
    Suggestion nearest = {.typed = bare};
    for (const Option *option = command->options; option && option->name; option++)
        suggestion_consider(&nearest, option->name);
    return bad_input(error, "dbpc %s has no option %s%s%s", command->name, typed,
                     nearest.text[0] ? nearest.text : "; --help lists them.",
                     command->takes_settings ? " Settings are written key=value." : "");
}

/* The shell makes key=1 key=2 of a list key={1,2}. Further apart, a later value replaces an earlier one,
 * which lets a script put its caller's settings after its own. */
static bool check_unsplit(int argc, char **argv, Error *error) {
    for (int i = 2; i < argc; i++) {
        const char *first = argv[i - 1], *second = argv[i];
        const int length = (int)strspn(first, NAME_LETTERS);
        const bool same_key = length > 0 && first[length] == '=' && strncmp(first, second, length + 1) == 0;
        if (same_key && strcmp(first, second) != 0)
            return bad_input(
                error,
                "%.*s is given two values, %s and %s. If you meant a list, put it in quotes, as in "
                "'beta_r={1,0.2}', or the shell splits it",
                length, first, first + length + 1, second + length + 1);
    }
    return true;
}

bool arguments_parse(const Command *command, int argc, char **argv, Arguments *arguments, Error *error) {
    *arguments = (Arguments){json_array(), json_object(), json_object(), json_object()};
    if (!check_unsplit(argc, argv, error))
        return false;
    struct option table[MOST_OPTIONS + 1] = {{0}};
    for (int i = 0; command->options && command->options[i].name; i++) {
        assert(i < MOST_OPTIONS);
        const Option *option = &command->options[i];
        table[i] = (struct option){option->name, option->value != NULL, NULL, FIRST_OPTION + i};
    }
    for (int at = 1, found; (found = getopt_long(argc, argv, "-:", table, NULL)) != -1; at = optind) {
        if (found == ':' || (found >= FIRST_OPTION && optarg && !optarg[0]))
            return bad_input(error, "%s needs a value", argv[at]);
        if (found >= FIRST_OPTION)
            json_object_set_new(arguments->options, table[found - FIRST_OPTION].name,
                                optarg ? json_string_nocheck(optarg) : json_true());
        else if (found != PLAIN_WORD)
            return unknown_option(command, argv[at], error);
        else if (!add_word(command, argv[at], arguments, error))
            return false;
    }
    for (; optind < argc; optind++)
        if (!add_word(command, argv[optind], arguments, error))
            return false;
    if ((int)json_array_size(arguments->words) < command->least_words)
        return bad_input(error, "usage: dbpc %s %s", command->name, command->usage);
    return true;
}

void arguments_free(Arguments *arguments) {
    json_decref(arguments->words);
    json_decref(arguments->settings);
    json_decref(arguments->places);
    json_decref(arguments->options);
}

const char *argument_word(const Arguments *arguments, int index) {
    return json_string_value(json_array_get(arguments->words, index));
}

const char *argument_option(const Arguments *arguments, const char *name) {
    const json_t *value = json_object_get(arguments->options, name);
    return json_is_true(value) ? "" : json_string_value(value);
}

json_t *arguments_to_script(const Arguments *arguments, const char *module, const char *function,
                            Error *error) {
    json_auto_t *request = json_pack("{sOsOsO}", "words", arguments->words, "settings", arguments->settings,
                                     "options", arguments->options);
    return script_call(module, function, request, error);
}
