/* "Did you mean", for every kind of name. */
#pragma once

#include <stdbool.h>

/* How many single edits or swaps turn one word into the other, ignoring case. */
int spelling_distance(const char *typed, const char *valid);

/* Whether a slip of the fingers could have made `typed` from `valid`. */
bool spelling_is_near(const char *typed, const char *valid);

/* Start from {typed}, and consider each valid name. */
typedef struct {
    const char *typed;
    int distance;
    char text[96]; /* "; did you mean 'NAME'?" for the nearest, or empty if none is near */
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *valid);
