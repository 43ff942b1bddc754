/* Text tables as spreadsheets save them: their rows, one at a time, and what their columns are for. */
#pragma once

#include "data/core/names.h"
#include "data/core/reading.h"
#include "data/formats/source.h"

typedef struct {
    const char *text; /* without quotes or surrounding space */
    bool is_number;   /* the whole cell is decimal, with a point or a comma; or it is nan or inf */
    double number;
} Cell;

typedef struct {
    size_t count; /* up to the last cell that is not empty */
    const Cell *cells;
} Row;

/* The row lives until the function returns. Its message gets the line put in front. */
typedef bool (*RowFunction)(void *context, const Row *row, Error *error);

/* Empty rows are skipped. */
bool rows_read(const char *path, RowFunction take, void *context, Error *error);

static inline const Cell *row_cell(const Row *row, size_t column) {
    static const Cell empty = {.text = ""};
    return column < row->count ? &row->cells[column] : &empty;
}

typedef struct {
    size_t *at, count;
} ColumnList;

/* A column whose name suggests that it gives the split. It does if any of its rows names one. */
typedef struct {
    size_t at;
    bool gives_split;
    char stray[51]; /* the first of its values that names no split */
} SplitColumn;

/* Start from {0}. */
typedef struct {
    json_t *header;    /* the columns' names, or NULL */
    size_t count;      /* of all columns */
    ColumnList pixels; /* in the image's order */
    ColumnList labels; /* none, one, or several that are one-hot */
    ColumnList ids;    /* numbers that are left out only because their name ends in id */
    json_t *ids_seen;
    SplitColumn *splits;
    size_t split_count;
    bool has_pixels;
    bool has_words;     /* the header names the pixels, and does not number them */
    bool label_assumed; /* only because nothing says otherwise */
} Columns;

void columns_name(Columns *columns, const Row *header);
const char *column_name(const Columns *columns, size_t column);
void columns_free(Columns *columns);

/* Whether `row`, which lies under the header, gives no better names: only the header names the label. */
bool columns_have_better_names(const Columns *columns, const Row *row, const char *label);

/* Both go by the header and the first row beneath it. A list of pictures has their names in `file_column`. */
bool columns_of_images(Reading *reading, const Row *first, Columns *columns, Error *error);
bool columns_of_list(const Reading *reading, const Row *first, size_t file_column, Columns *columns,
                     Error *error);

/* Puts the pixels in the order of their numbers, or of the names that the training table gave them. */
bool columns_order(Reading *reading, Columns *columns, Error *error);

/* The row's split, if any column states it. Call it for every row. */
bool columns_split(Columns *columns, const Row *row, Use *use, Error *error);

/* An id that repeats, as type_id would, may be a measurement. Call it for every training row. */
bool columns_check_ids(Columns *columns, const Row *row, Error *error);

/* The row's label, from one column or from one-hot ones. */
bool columns_label(const Columns *columns, const Row *row, Cell *label, Error *error);
