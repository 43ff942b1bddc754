/* Text as a cell of a CSV file. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Whether a spreadsheet would compute it, unless ' comes first. */
bool cell_is_formula(const char *text);

/* With that ' and with quotes, each only where it is needed. */
void cell_write(FILE *stream, const char *text);
