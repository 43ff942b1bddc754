/* Splits CSV text into cells, as RFC 4180 has it, in pieces of any size. No C library for this is packaged by
 * both Debian and conda-forge. Blanks around a cell are dropped, and a line ends with CR or LF. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { CSV_BEFORE_ROW, CSV_BEFORE_CELL, CSV_PLAIN, CSV_QUOTED, CSV_AFTER_QUOTE } CsvPlace;

/* Give the first four fields, and leave the rest 0. */
typedef struct {
    char separator;
    void (*take_cell)(const char *text, size_t size, void *context);
    void (*end_row)(char ending, void *context); /* the ending is 0 where the text has none */
    void *context;
    bool reports_empty_rows;

    bool misquoted; /* a quote was left open, or was out of place and so was taken as text */
    CsvPlace place;
    char *cell;
    size_t size, capacity;
    size_t quote; /* where in the cell the quote is that may have closed it */
} CsvSplitter;

void csv_split(CsvSplitter *splitter, const char *text, size_t size);

/* Ends a last row that has no line ending. */
void csv_finish(CsvSplitter *splitter);
void csv_release(CsvSplitter *splitter);

/* All three. Returns whether every quote was in its place. */
bool csv_split_whole(CsvSplitter splitter, const char *text, size_t size);
