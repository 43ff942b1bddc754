#include "base/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { LONGEST_WORD = 64 };

static int smaller(int a, int b) {
    return a < b ? a : b;
}

int spelling_distance(const char *typed, const char *valid) {
    const int rows = (int)strnlen(typed, LONGEST_WORD), columns = (int)strnlen(valid, LONGEST_WORD);
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int differs = tolower((unsigned char)typed[i - 1]) != tolower((unsigned char)valid[j - 1]);
            cost[i][j] = smaller(cost[i - 1][j - 1] + differs, 1 + smaller(cost[i - 1][j], cost[i][j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == valid[j - 2] && typed[i - 2] == valid[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

/* One edit in every four letters, so that "dropout" does not give "readout". */
bool spelling_is_near(const char *typed, const char *valid) {
    const int allowed = smaller((int)strnlen(typed, LONGEST_WORD), (int)strnlen(valid, LONGEST_WORD)) / 4;
    return spelling_distance(typed, valid) <= (allowed < 1 ? 1 : smaller(allowed, 3));
}

char *spelling_plain(const char *name, bool loosely) {
    const int loose = loosely ? UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_LUMP : 0;
    uint8_t *mapped;
    const bool is_utf8 = utf8proc_map((const uint8_t *)name, 0, &mapped,
                                      UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_IGNORE | loose) >= 0;
    char *plain = is_utf8 ? (char *)mapped : strdup(name);
    for (char *space; is_utf8 && (space = strstr(plain, "\u00a0"));)
        *(char *)memmove(space, space + 1, strlen(space)) = ' ';
    size_t end = strlen(plain);
    while (end > 0 && (plain[end - 1] == ' ' || (loosely && plain[end - 1] == '.')))
        plain[--end] = '\0';
    const size_t start = strspn(plain, " ");
    return memmove(plain, plain + start, end - start + 1);
}

void suggestion_consider(Suggestion *self, const char *valid) {
    const int distance = spelling_distance(self->typed, valid);
    if (!spelling_is_near(self->typed, valid) || (self->text[0] && distance >= self->distance))
        return;
    self->distance = distance;
    snprintf(self->text, sizeof self->text, "; did you mean '%.64s'?", valid);
}
