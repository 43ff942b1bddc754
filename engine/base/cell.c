#include "base/cell.h"

#include <string.h>

static const char SPACES[] = " \t\n\v\f\r";

bool cell_is_formula(const char *text) {
    const char first = text[strspn(text, SPACES)];
    return first && strchr("=+-@", first);
}

void cell_write(FILE *stream, const char *text) {
    const bool padded = text[0] && (strchr(SPACES, text[0]) || strchr(SPACES, text[strlen(text) - 1]));
    const char *quote = padded || strpbrk(text, "\",;\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, cell_is_formula(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quote, stream);
}
