/* The rows of a text table as spreadsheets save it, one at a time, in little memory. */
#pragma once

#include "data/source.h"

typedef struct {
    const char *text; /* without quotes or surrounding space */
    bool is_number;   /* the whole cell is decimal, with a point or a comma; or it is nan or inf */
    double number;
} Cell;

typedef struct {
    long line;
    size_t count; /* up to the last cell that is not empty */
    const Cell *cells;
} Row;

/* The row lives until the function returns. Its message gets the line put in front. */
typedef bool (*RowFunction)(void *context, const Row *row, Error *error);

/* Empty rows are skipped. */
bool rows_read(Source *source, RowFunction take, void *context, Error *error);
