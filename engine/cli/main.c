#include "base/spelling.h"
#include "cli/command.h"
#include "cli/own_output.h"
#include "data/dataset.h"
#include "lua/rules.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

extern const Command train_command;
extern const Command eval_command;
extern const Command data_command;
extern const Command run_command;
extern const Command report_command;
extern const Command regress_command;
extern const Command runs_command;
extern const Command worker_command;
extern const Command presets_command;
extern const Command options_command;
extern const Command metrics_command;
extern const Command items_command;
extern const Command net_command;
extern const Command bench_command;

// clang-format off
static const Command *const commands[] = {
    &train_command,
    &eval_command,
    &data_command,
    &run_command,
    &report_command,
    &regress_command,
    &runs_command,
    &presets_command,
    &options_command,
    &metrics_command,
    &items_command,
    &net_command,
    &bench_command,
    &worker_command,
    NULL,
};
// clang-format on

static void print_help(void) {
    puts("dbpc: reproduce, ablate and improve Deep Bi-directional Predictive Coding\n");
    for (const Command *const *command = commands; *command; command++)
        if ((*command)->summary)
            printf("  dbpc %s %s\n      %s\n", (*command)->name, (*command)->usage, (*command)->summary);
    puts("  dbpc COMMAND --help | --version\n\n"
         "Try: dbpc train tuned/fcn-mnist epochs=1 --out first-run\n"
         "Repeating a command resumes it. Exit status: 0 success, 2 bad input, 1 any other failure.");
}

static void print_command_help(const Command *command) {
    printf("usage: dbpc %s %s\n\n%s\n", command->name, command->usage,
           command->summary ? command->summary : "");
    for (const Option *option = command->options; option && option->name; option++)
        printf("%s  --%s %-*s %s\n", option == command->options ? "\n" : "", option->name,
               21 - (int)strlen(option->name), option->value ? option->value : "", option->help);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static const Command *find_command(const char *name, Error *error) {
    Suggestion nearest = {.typed = name};
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return *command;
        if ((*command)->summary)
            suggestion_consider(&nearest, (*command)->name);
    }
    bad_input(error, "there is no command '%s'%s", name,
              nearest.text[0] ? nearest.text : "; `dbpc --help` lists them");
    return NULL;
}

static bool dispatch(int argc, char **argv, Error *error) {
    if (argc == 0)
        return bad_input(error, "name a command; `dbpc --help` lists them");
    if (asks_for_help(argv[0]) || strcmp(argv[0], "help") == 0) {
        print_help();
        return true;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("dbpc " DBPC_VERSION);
        return true;
    }
    const Command *command = find_command(argv[0], error);
    if (!command)
        return false;
    for (int i = 1; i < argc; i++)
        if (asks_for_help(argv[i])) {
            print_command_help(command);
            return true;
        }
    Arguments arguments;
    const bool ok =
        arguments_parse(command, argc, argv, &arguments, error) && command->run(&arguments, error);
    arguments_free(&arguments);
    return ok;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write, like a full disk */
    lua_rules_install();
    dataset_ignore(is_own_output);
    Error error = {0};
    bool ok = dispatch(argc - 1, argv + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = failure(&error, "cannot write to standard output: %s", strerror(errno));
    if (ok)
        return 0;
    fprintf(stderr, "dbpc: %s\n", error.message);
    return error.kind == ERROR_INPUT ? ERROR_INPUT : ERROR_FAILURE;
}
