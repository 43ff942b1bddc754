/* dbpc net */
#include "cli/command.h"
#include "learn/rule.h"
#include "run/config.h"

#include <stdio.h>
#include <string.h>

static void print_row(const char *layer, Shape shape, long long parameters, double multiply_adds) {
    char size[48] = "";
    if (shape.channels)
        snprintf(size, sizeof size, shape.height * shape.width > 1 ? "%dx%dx%d" : "%d", shape.channels,
                 shape.height, shape.width);
    printf("%5s  %-12s %12lld %14.0f", layer, size, parameters, multiply_adds);
}

static void print_link(const Network *network, int l) {
    const Architecture *architecture = &network->architecture;
    const Link *link = &architecture->links[l];
    long long parameters = 0;
    each_parameter (p, network)
        parameters += p->link == l && !p->statistic ? (long long)weights_count(&p->spec) : 0;
    char number[16];
    snprintf(number, sizeof number, "%d", l + 1);
    print_row(number, architecture->shapes[l + 1], parameters, link->multiply_adds);
    putchar(' ');
    for (const Node *node = architecture->nodes + link->below + 1; node <= architecture->nodes + link->above;
         node++) {
        if (node->op->place != PLACE_ENDS)
            printf(" %s", node->word);
        if (node->op->place == PLACE_ENDS || node->activation != ACTIVATION_LINEAR)
            printf(" %s", activation_name(node->activation));
    }
    putchar('\n');
}

static void print_network(const Network *network, Shape image) {
    double multiply_adds = 0;
    printf("%5s  %-12s %12s %14s  %s\n", "layer", "shape", "parameters", "multiply-adds",
           "operations, in order");
    print_row("1", image, 0, 0);
    puts("  image");
    for (int l = 1; l < network->architecture.layers; l++) {
        print_link(network, l);
        multiply_adds += network->architecture.links[l].multiply_adds;
    }
    print_row("total", (Shape){0}, network->trained_numbers, multiply_adds);
    putchar('\n');
}

/* Bare layers get backpropagation, which takes any network. */
static json_t *given_settings(const Arguments *arguments, Error *error) {
    const char *word = argument_word(arguments, 0);
    if (strchr(word, '/') || strstr(word, ".lua"))
        return arguments_to_script(arguments, "config", "load", error);
    json_t *given = json_pack("{ss so}", "rule", "backprop", "layers", json_string_nocheck(word));
    json_object_update(given, arguments->settings);
    return given;
}

static bool show(const Arguments *arguments, Error *error) {
    json_auto_t *given = given_settings(arguments, error);
    json_auto_t *settings = given ? config_resolve(given, NULL, error) : NULL;
    Shape image;
    Learner learner = {0};
    const bool fitted = settings && dataset_shape(settings, &image, error) &&
                        learner_plan(&learner, rule_find(settings, error), settings, error) &&
                        learner_fit(&learner, image, error);
    if (fitted)
        print_network(&learner.network, image);
    learner_destroy(&learner);
    return fitted;
}

const Command net_command = {.name = "net",
                             .usage = "LAYERS|CONFIG [key=value ...]",
                             .summary = "Show each layer's shape, parameters and multiply-adds.",
                             .least_words = 1,
                             .most_words = 1,
                             .takes_settings = true,
                             .run = show};
