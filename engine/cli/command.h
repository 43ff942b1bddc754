/* A command of the program. A new one is a file that defines its Command, and a line in main.c. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* A table ends with {0}. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value; NULL for a switch */
    const char *help;
} Option;

typedef struct {
    json_t *words;    /* a list of the plain arguments */
    json_t *settings; /* each key=value, as text */
    json_t *places;   /* "command line" for each of those keys, as settings_resolve takes it */
    json_t *options;  /* text by name; true for a switch */
} Arguments;

typedef struct {
    const char *name;
    const char *usage;   /* what follows the name */
    const char *summary; /* NULL keeps the command out of the help */
    const Option *options;
    int least_words, most_words;
    bool takes_settings;
    bool (*run)(const Arguments *arguments, Error *error);
} Command;

/* argv[0] is the command's name. Call arguments_free whatever the result. */
bool arguments_parse(const Command *command, int argc, char **argv, Arguments *arguments, Error *error);
void arguments_free(Arguments *arguments);

/* Both are NULL for what was not given. A switch that was given is "". */
const char *argument_word(const Arguments *arguments, int index);
const char *argument_option(const Arguments *arguments, const char *name);

/* Calls a function of the Lua library with {words, settings, options}. */
json_t *arguments_to_script(const Arguments *arguments, const char *module, const char *function,
                            Error *error);

/* Prints a description from the column `indent`, where the cursor stands, and breaks it between words. */
void print_wrapped(const char *text, int indent);
