/* Names that are alike, and "did you mean" for every kind of name. */
#pragma once

#include <stdbool.h>

/* How many single edits or swaps turn one word into the other, ignoring case. */
int spelling_distance(const char *typed, const char *valid);

/* Whether a slip of the fingers could have made `typed` from `valid`. */
bool spelling_is_near(const char *typed, const char *valid);

/* Equal for names that look the same: é in one character or two, and with or without invisible marks or
 * spaces around them. `loosely` also ignores case, width, kinds of dash and a final full stop. To be freed.
 */
char *spelling_plain(const char *name, bool loosely);

/* Start from {typed}, and consider each valid name. */
typedef struct {
    const char *typed;
    int distance;
    char text[96]; /* "; did you mean 'NAME'?" for the nearest, or empty if none is near */
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *valid);
