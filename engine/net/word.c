#include "net/word.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Moves the cursor past the number, if it is there. */
static bool take_number(const char **cursor, const Number *number, double *value) {
    const size_t prefix = strlen(number->prefix);
    if (strncasecmp(*cursor, number->prefix, prefix) != 0)
        return false;
    const char *start = *cursor + prefix;
    if (number->high == 0) {
        *cursor = start;
        *value = 1;
        return true;
    }
    start += *start == '-';
    char digits[MAX_WORD], *end;
    snprintf(digits, sizeof digits, "%.*s",
             (int)strspn(start, number->fractional ? "0123456789.eE-" : "0123456789"), start);
    *value = strtod(digits, &end);
    if (end == digits)
        return false;
    *cursor = start + (end - digits);
    return true;
}

/* Numbers with a prefix come in any order. Those not given stay NAN. */
static bool take_numbers(const char *rest, const Op *op, double *values) {
    for (int i = 0; i < MAX_NUMBERS; i++)
        values[i] = NAN;
    for (bool first = true; *rest; first = false) {
        int i = 0;
        double value = 0;
        while (i < MAX_NUMBERS && !(op->numbers[i].prefix && (first || op->numbers[i].prefix[0]) &&
                                    isnan(values[i]) && take_number(&rest, &op->numbers[i], &value)))
            i++;
        if (i == MAX_NUMBERS)
            return false;
        values[i] = value;
    }
    return true;
}

static bool is_written_as(Node *node, const Op *op) {
    const char *name = op->names;
    for (node->variant = 0; *name; node->variant++) {
        const size_t length = strcspn(name, " ");
        if (strncasecmp(node->word, name, length) == 0 &&
            take_numbers(node->word + length, op, node->numbers))
            return true;
        name += length + (name[length] == ' ');
    }
    return false;
}

static bool check_numbers(Node *node, Error *error) {
    for (int i = 0; i < MAX_NUMBERS; i++) {
        const Number *number = &node->op->numbers[i];
        const double value = node->numbers[i];
        if (isnan(value) && !isnan(number->default_value))
            node->numbers[i] = number->default_value;
        else if (number->high != 0 && !(value >= number->low && value <= number->high))
            return bad_input(error, "'%s' needs %s from %g to %g", node->word, number->meaning, number->low,
                             number->high);
    }
    return true;
}

bool word_read(Node *node, Error *error) {
    for (const Op *const *op = ops; *op; op++)
        if (is_written_as(node, *op)) {
            node->op = *op;
            return check_numbers(node, error) && (!node->op->read || node->op->read(node, error));
        }
    char usages[1024] = "";
    for (const Op *const *op = ops; *op; op++)
        snprintf(usages + strlen(usages), sizeof usages - strlen(usages), "%s, ", (*op)->usage);
    return bad_input(error, "'%s' is not a layer; write %sor 3*fc100", node->word, usages);
}
