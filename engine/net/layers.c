#include "net/layers.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Takes a name and its number, such as "conv16" or the paper's "Conv-16". */
static bool take(const char **cursor, const char *name, long *number) {
    if (strncasecmp(*cursor, name, strlen(name)) != 0)
        return false;
    const char *digits = *cursor + strlen(name);
    digits += *digits == '-';
    if (!isdigit((unsigned char)*digits))
        return false;
    char *end;
    *number = strtol(digits, &end, 10);
    *cursor = end;
    return true;
}

static bool in_range(const char *word, const char *what, long number, int low, int high, Error *error) {
    return (number >= low && number <= high) ||
           bad_input(error, "'%s' needs %s from %d to %d", word, what, low, high);
}

static bool add_link(Architecture *architecture, LinkPlan link, Error *error) {
    if (architecture->layers > MAX_LINKS)
        return bad_input(error, "the limit is %d weight matrices", MAX_LINKS);
    architecture->links[architecture->layers++] = link;
    return true;
}

static bool parse_word(const char *word, Architecture *architecture, bool *averaging, Error *error) {
    LinkPlan *last = architecture->layers > 1 ? &architecture->links[architecture->layers - 1] : NULL;
    const bool after_maps = last && last->kind == WEIGHTS_CONVOLUTION && !*averaging;
    const char *rest = word;
    long size = 0, kernel = 3;
    if (take(&rest, "fc", &size) && !*rest) {
        const LinkPlan link = {WEIGHTS_DENSE, (int)size, .averaged = *averaging};
        *averaging = false;
        return in_range(word, "a number of units", size, 1, MAX_UNITS, error) &&
               add_link(architecture, link, error);
    }
    rest = word;
    if (take(&rest, "conv", &size) && (!*rest || (take(&rest, "k", &kernel) && !*rest))) {
        if (last && !after_maps)
            return bad_input(error, "'%s' cannot follow a dense layer or avg, which have no rows and columns",
                             word);
        if (kernel % 2 == 0)
            return bad_input(error, "'%s' needs an odd kernel, to keep the image's size", word);
        return in_range(word, "a number of channels", size, 1, MAX_CHANNELS, error) &&
               in_range(word, "a kernel", kernel, 1, MAX_KERNEL, error) &&
               add_link(architecture, (LinkPlan){WEIGHTS_CONVOLUTION, (int)size, .kernel = (int)kernel},
                        error);
    }
    rest = word;
    if (take(&rest, "pool", &size) && !*rest) {
        if (!after_maps || last->pool)
            return bad_input(error, "'%s' must come straight after a convolution", word);
        last->pool = (int)size;
        return in_range(word, "a side", size, 2, MAX_POOL, error);
    }
    if (strcasecmp(word, "avg") == 0) {
        *averaging = true;
        return after_maps || bad_input(error, "'avg' must come after a convolution");
    }
    return bad_input(error, "'%s' is not a layer; write fc100, conv16, conv16k5, pool2 or avg", word);
}

static bool parse_words(const char *notation, Architecture *architecture, Error *error) {
    static const char separators[] = " \t\r\n,";
    bool averaging = false;
    for (notation += strspn(notation, separators); *notation; notation += strspn(notation, separators)) {
        char word[40];
        const size_t length = strcspn(notation, separators);
        if (length >= sizeof word)
            return bad_input(error, "a word of %zu bytes is not a layer", length);
        snprintf(word, sizeof word, "%.*s", (int)length, notation);
        if (!parse_word(word, architecture, &averaging, error))
            return false;
        notation += length;
    }
    const bool ends_dense =
        architecture->layers > 1 && architecture->links[architecture->layers - 1].kind == WEIGHTS_DENSE;
    return ends_dense || bad_input(error, "the last layer must be a dense one, such as fc10");
}

bool layers_parse(const char *notation, Architecture *architecture, Error *error) {
    *architecture = (Architecture){.layers = 1};
    if (parse_words(notation, architecture, error))
        return true;
    error_place(error, "layers");
    return false;
}

bool layers_fit(Architecture *architecture, Shape image, Error *error) {
    const bool flat = architecture->links[1].kind == WEIGHTS_DENSE;
    architecture->shapes[1] = flat ? (Shape){(int)shape_size(image), 1, 1} : image;
    for (int l = 1; l < architecture->layers; l++) {
        LinkPlan *link = &architecture->links[l];
        const Shape below = architecture->shapes[l];
        Shape above = {link->outputs, 1, 1};
        if (link->kind == WEIGHTS_CONVOLUTION)
            above = (Shape){link->outputs, below.height, below.width};
        link->inner_below = link->averaged ? (Shape){below.channels, 1, 1} : below;
        link->inner_above = above;
        if (link->pool > above.height || link->pool > above.width)
            return bad_input(error, "layers: pool%d does not fit the %dx%d maps of layer %d", link->pool,
                             above.height, above.width, l + 1);
        if (link->pool)
            above = (Shape){above.channels, above.height / link->pool, above.width / link->pool};
        architecture->shapes[l + 1] = above;
    }
    return true;
}

double link_operations(const LinkPlan *link) {
    const double per_output = link->kind == WEIGHTS_DENSE
                                  ? (double)shape_size(link->inner_below)
                                  : (double)link->inner_below.channels * link->kernel * link->kernel;
    return per_output * (double)shape_size(link->inner_above);
}
