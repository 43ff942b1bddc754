#include "data/table.h"

#include "base/memory.h"
#include "data/columns.h"
#include "data/labels.h"
#include "data/limits.h"
#include "data/names.h"
#include "data/pixels.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TITLE_ROWS = 100, FEWEST_NUMBERS = 3, TALLY_SIZE = 256 };

/* How often each value occurs in a column. */
typedef struct {
    int counts[TALLY_SIZE];
} Tally;

typedef struct {
    Reading *reading;
    json_t *header; /* the widest row of words above the numbers */
    int title_rows;
    Columns columns;
    Folding folding;
    double *values; /* of one row; NULL until the first row of numbers */
    Pixels pixels;
    int *labels;
    int count, capacity;
    bool labels_are_names;
    char first_label[50];
    Tally first_column, last_column;
} Table;

typedef struct {
    size_t numbers, words;
    bool counting; /* the numbers are 0, 1, 2, ... or 1, 2, 3, ... */
} Census;

static Census census_of(const Row *row) {
    Census census = {.counting = true};
    double previous = 0;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        census.words += !cell->is_number && cell->text[0];
        if (!cell->is_number)
            continue;
        census.counting &=
            census.numbers++ ? cell->number == previous + 1 : cell->number == 0 || cell->number == 1;
        previous = cell->number;
    }
    return census;
}

/* pandas numbers the columns that have no name. A short run of numbers might be a real image. */
static bool is_heading(const Table *table, const Row *row) {
    const Census census = census_of(row);
    const bool named = census.words > 0 || !row->cells[0].text[0];
    if (census.counting && json_array_size(table->header) < row->count && (named || census.numbers > 17))
        return true;
    return census.numbers < FEWEST_NUMBERS || census.numbers <= census.words;
}

static bool take_heading(Table *table, const Row *row, Error *error) {
    if (++table->title_rows > MOST_TITLE_ROWS)
        return bad_input(error,
                         "there is still no row of pixels; each row must hold one image, a number to a cell");
    if (2 * row->count <= json_array_size(table->header))
        return true;
    json_decref(table->header);
    table->header = json_array();
    for (size_t i = 0; i < row->count; i++)
        json_array_append_new(table->header, json_string_nocheck(row->cells[i].text));
    return true;
}

static bool start_images(Table *table, const Row *row, Error *error) {
    const size_t named = json_array_size(table->header);
    const bool only_title = 2 * named <= row->count;
    if (!only_title && named < row->count)
        return bad_input(error, "it has %zu cells, and the header has %zu", row->count, named);
    if (!columns_choose(table->reading, only_title ? NULL : table->header, row, &table->columns, error) ||
        !folding_choose(table->reading, 1, &table->columns.pixel_count, &table->folding, error))
        return false;
    table->values = allocate(table->columns.pixel_count, sizeof(double));
    return true;
}

static void tally_add(Tally *tally, double value) {
    tally->counts[value >= 0 && value < TALLY_SIZE ? (int)value : TALLY_SIZE - 1]++;
}

static bool take_label(Table *table, const Cell *cell, int *label, Error *error) {
    if (!cell->text[0] ||
        (!cell->is_number && strlen(cell->text) <= 4 && name_has_any(cell->text, "na null")))
        return bad_input(error, "the label is missing");
    if (table->count == 0) {
        table->labels_are_names = !cell->is_number;
        snprintf(table->first_label, sizeof table->first_label, "%s", cell->text);
    }
    if (table->labels_are_names == cell->is_number)
        return bad_input(error,
                         "the label is '%.50s', and the first image's is '%s'; use all numbers or all names",
                         cell->text, table->first_label);
    if (table->labels_are_names)
        return label_from_name(table->reading, cell->text, label, error);
    if (!label_from_number(cell->number, label, error)) {
        if (table->columns.label_assumed)
            error_place(error, "taking the first column as the label (data_label)");
        return false;
    }
    tally_add(&table->first_column, cell->number);
    tally_add(&table->last_column, table->values[table->columns.pixel_count - 1]);
    return true;
}

static const Cell *cell_at(const Row *row, size_t column) {
    static const Cell empty = {.text = ""};
    return column < row->count ? &row->cells[column] : &empty;
}

static bool take_pixels(Table *table, const Row *row, Error *error) {
    const Columns *columns = &table->columns;
    for (size_t i = 0; i < columns->pixel_count; i++) {
        const size_t column = columns->pixels[i];
        const Cell *cell = cell_at(row, column);
        if (column >= row->count || row->count > columns->count)
            return bad_input(error, "%s: it has %zu cells, not %zu",
                             column >= row->count ? "cut short" : "too long", row->count, columns->count);
        if (!cell->is_number)
            return bad_input(error, "column %zu holds '%.50s', which is not a number", column + 1,
                             cell->text);
        table->values[i] = cell->number;
    }
    return pixels_reserve(table->reading, &table->pixels, columns->pixel_count, error) &&
           pixels_add(table->reading, &table->pixels, table->values, columns->pixel_count, error);
}

static bool take_image(Table *table, const Row *row, Error *error) {
    if (table->count == MOST_IMAGES)
        return bad_input(error, "there are more than the limit of %d images", MOST_IMAGES);
    if (!take_pixels(table, row, error) || !reading_reserve(table->reading, sizeof(int), error))
        return false;
    if (table->columns.labelled) {
        if (table->count == table->capacity) {
            table->capacity += table->capacity / 2 + 1024;
            table->labels = reallocate(table->labels, table->capacity, sizeof(int));
        }
        if (!take_label(table, cell_at(row, table->columns.label), &table->labels[table->count], error))
            return false;
    }
    table->count++;
    return true;
}

/* A remark, a footer, a row of totals, or the header again where two files were joined. */
static bool is_remark(const Table *table, const Row *row) {
    if (row->cells[0].is_number && row->cells[row->count - 1].is_number)
        return false;
    if (strcasecmp(row->cells[0].text, "total") == 0)
        return true;
    bool repeats_header = row->count == json_array_size(table->header);
    for (size_t i = 0; repeats_header && i < row->count; i++)
        repeats_header = strcmp(row->cells[i].text, json_string_value(json_array_get(table->header, i))) == 0;
    const Census census = census_of(row);
    return repeats_header || (census.numbers == 0 && 2 * census.words < table->columns.count);
}

static bool take_row(void *context, const Row *row, Error *error) {
    Table *table = context;
    if (!table->values)
        return is_heading(table, row) ? take_heading(table, row, error)
                                      : start_images(table, row, error) && take_image(table, row, error);
    if (!is_remark(table, row))
        return take_image(table, row, error);
    notice_add(table->reading->notice, "Remarks and totals among the rows are left out.");
    return true;
}

static int kinds_in(const Tally *tally, int *commonest) {
    int kinds = *commonest = 0;
    for (int value = 0; value < TALLY_SIZE; value++) {
        kinds += tally->counts[value] > 0;
        if (tally->counts[value] > *commonest)
            *commonest = tally->counts[value];
    }
    return kinds;
}

/* A corner pixel is nearly constant, or takes many values. Labels take a few, fairly evenly. */
static bool label_seems_last(const Table *table) {
    int first_commonest, last_commonest;
    const int first_kinds = kinds_in(&table->first_column, &first_commonest);
    const int last_kinds = kinds_in(&table->last_column, &last_commonest);
    return table->columns.label_assumed && last_kinds > 1 && last_commonest < 0.8 * table->count &&
           (first_commonest > 0.95 * table->count || first_kinds > 2 * last_kinds);
}

static bool finish_table(Table *table, Part *part, Error *error) {
    if (table->count == 0)
        return bad_input(error, "it has no row of pixels; each row must hold one image, a number to a cell");
    if (label_seems_last(table))
        return bad_input(error, "no header names the label, and the last column looks more like one than the "
                                "first; say data_label=last or data_label=first");
    return pixels_finish(table->reading, &table->pixels, table->folding, part, error);
}

bool table_read(Reading *reading, Source *source, Part *part, Error *error) {
    Table table = {.reading = reading};
    const bool read = rows_read(source, take_row, &table, error) && finish_table(&table, part, error);
    part->images.labels = table.labels;
    json_decref(table.header);
    free(table.columns.pixels);
    free(table.values);
    free(table.pixels.bytes);
    return read;
}
