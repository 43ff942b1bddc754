#include "data/formats/formats.h"

#include "data/core/names.h"
#include "data/formats/pixels.h"
#include "data/formats/rows.h"

enum { FEWEST_NUMBERS = 3, FEWEST_PIXELS = 16, LEVELS = 256, FEW_CLASSES = 50 };

#define NO_IMAGES "it has no row of pixels; each row must hold one image, a number to a cell"

typedef struct {
    Reading *reading;
    int title_rows;
    Columns columns;
    Folding folding;
    double *values; /* of one row; NULL until the first row of numbers */
    Pixels pixels;
    int *labels;
    int count, capacity;
    bool labels_are_numbers, in_split[USE_COUNT];
    char first_label[50];
    bool in_first[LEVELS], in_last[LEVELS]; /* the values seen in those columns; the highest is any other */
} Table;

typedef struct {
    size_t numbers, words;
    bool counting; /* the numbers are 0, 1, 2, ... or 1, 2, 3, ... */
} RowContents;

static RowContents contents_of(const Row *row) {
    RowContents contents = {.counting = true};
    double previous = 0;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        contents.words += !cell->is_number && cell->text[0];
        if (!cell->is_number)
            continue;
        contents.counting &=
            contents.numbers++ ? cell->number == previous + 1 : cell->number == 0 || cell->number == 1;
        previous = cell->number;
    }
    return contents;
}

/* pandas numbers the columns that have no name. A short run of numbers might be a real image. */
static bool is_heading(const Table *table, const Row *row) {
    const RowContents has = contents_of(row);
    const bool named = has.words > 0 || !row->cells[0].text[0];
    if (has.counting && json_array_size(table->columns.header) < row->count && (named || has.numbers > 17))
        return true;
    return has.numbers < FEWEST_NUMBERS || has.numbers <= has.words;
}

/* The header is the last wide row above the numbers, unless that gives only their units. */
static bool take_heading(Table *table, const Row *row, Error *error) {
    const char *label = table->reading ? table->reading->label : "";
    if (2 * row->count > json_array_size(table->columns.header) &&
        !columns_have_better_names(&table->columns, row, label))
        columns_name(&table->columns, row);
    return ++table->title_rows <= MOST_TITLE_ROWS || bad_input(error, NO_IMAGES);
}

static bool start_images(Table *table, const Row *row, Error *error) {
    Columns *columns = &table->columns;
    const size_t named = json_array_size(columns->header);
    if (2 * named <= row->count)
        columns_name(columns, NULL); /* it was only a title */
    else if (named < row->count)
        return bad_input(error, "it has %zu cells, and the header has %zu", row->count, named);
    if (!columns_of_images(table->reading, row, columns, error) ||
        !folding_choose(table->reading, 1, &columns->pixels.count, &table->folding, error))
        return false;
    table->values = allocate(columns->pixels.count, sizeof(double));
    const bool says_pixels = strncasecmp(column_name(columns, columns->pixels.at[0]), "pix", 3) == 0;
    if (columns->has_words || (!says_pixels && folding_suggests_measurements(table->folding)))
        pixels_are_measurements(table->reading, &table->pixels, table->folding, 1);
    return true;
}

static int level_of(double value) {
    return value >= 0 && value < LEVELS && value == (int)value ? (int)value : LEVELS - 1;
}

static bool take_label(Table *table, const Row *row, Error *error) {
    if (table->count == table->capacity)
        table->labels = reallocate(table->labels, table->capacity += table->count / 2 + 1024, sizeof(int));
    int *label = &table->labels[table->count];
    Cell cell;
    if (!columns_label(&table->columns, row, &cell, error))
        return false;
    if (table->count == 0) {
        table->labels_are_numbers = cell.is_number;
        snprintf(table->first_label, sizeof table->first_label, "%s", cell.text);
    }
    if (table->labels_are_numbers != cell.is_number)
        return bad_input(error, "the label is '%.50s', and the first is '%s'; use numbers or names",
                         cell.text, table->first_label);
    if (!cell.is_number)
        return label_from_typed_name(table->reading, cell.text, label, error);
    table->in_first[level_of(cell.number)] = true;
    table->in_last[level_of(row->cells[row->count - 1].number)] = true;
    return placed(label_from_number(cell.number, label, error), error, "its label column (data_label)");
}

static bool take_image(Table *table, const Row *row, Error *error) {
    Columns *columns = &table->columns;
    const size_t count = columns->pixels.count;
    if (table->count == MOST_IMAGES)
        return bad_input(error, "there are more than the limit of %d images", MOST_IMAGES);
    Use use;
    if (!columns_split(columns, row, &use, error))
        return false;
    if (table->reading->for_training && !columns_check_ids(columns, row, error))
        return false;
    table->in_split[use] = true;
    const bool to_train = table->in_split[USE_TRAIN] || table->in_split[USE_UNSTATED];
    if (to_train && (table->in_split[USE_VALIDATION] || table->in_split[USE_TEST]))
        return bad_input(error, "its rows are of several splits; save each as a file, such as train.csv");
    for (size_t i = 0; i < count; i++) {
        const size_t column = columns->pixels.at[i];
        if (column >= row->count || row->count > columns->count)
            return bad_input(error, "%s: it has %zu cells, not %zu",
                             column >= row->count ? "cut short" : "too long", row->count, columns->count);
        if (!row->cells[column].is_number)
            return bad_input(
                error, "column %zu holds '%.50s', which is not a number; if it is the label, see data_label",
                column + 1, row->cells[column].text);
        table->values[i] = row->cells[column].number;
    }
    if (!pixels_reserve(table->reading, &table->pixels, count, error) ||
        !pixels_add(table->reading, &table->pixels, table->values, count, error) ||
        !reading_reserve(table->reading, sizeof(int), error))
        return false;
    /* Labels that are not wanted are still read where only they can show which end is theirs. */
    const bool wants_label = !table->reading->unlabelled || columns->label_assumed;
    return (columns->labels.count == 0 || !wants_label || take_label(table, row, error)) && ++table->count;
}

/* A remark, a footer, a row of totals, or the header again where two files were joined. */
static bool is_remark(const Table *table, const Row *row) {
    if (row->cells[0].is_number && row->cells[row->count - 1].is_number)
        return false;
    bool repeats_header = row->count == json_array_size(table->columns.header);
    for (size_t i = 0; repeats_header && i < row->count; i++)
        repeats_header = strcmp(row->cells[i].text, column_name(&table->columns, i)) == 0;
    const RowContents has = contents_of(row);
    return repeats_header || strcasecmp(row->cells[0].text, "total") == 0 ||
           (has.numbers == 0 && 2 * has.words < table->columns.count);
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

/* How many classes the values would number, counting from 0 or 1 with no gap; 0 if they could not. */
static int classes_in(const bool seen[LEVELS]) {
    int end = 1;
    while (end < LEVELS && seen[end])
        end++;
    const int classes = end - 1 + seen[0];
    return classes < 2 || end == LEVELS || memchr(seen + end, true, LEVELS - end) ? 0 : classes;
}

static bool finish_table(Table *table, Images *part, Error *error) {
    if (table->count == 0)
        return bad_input(error, NO_IMAGES);
    const int in_last = classes_in(table->in_last);
    const bool varies = memchr(table->in_last, true, LEVELS) != memrchr(table->in_last, true, LEVELS);
    if (table->columns.label_assumed && table->columns.labels.count == 1 &&
        (classes_in(table->in_first) ? in_last > 0 && in_last <= FEW_CLASSES : varies))
        return bad_input(error, "either end column could be the label; %s",
                         table->reading->unlabelled ? "remove it, or add a header that names it"
                                                    : "say data_label=last or first");
    return pixels_finish(table->reading, &table->pixels, table->folding, part, error);
}

bool table_read(Reading *reading, const char *path, Images *part, Error *error) {
    Table table = {.reading = reading};
    bool read = rows_read(path, take_row, &table, error);
    *part = (Images){.pixels = table.pixels.bytes, .labels = table.labels};
    read = read && finish_table(&table, part, error);
    columns_free(&table.columns);
    free(table.values);
    free(table.pixels.features);
    return read;
}

/* Stops at the first row of pixels, and counts it. */
static bool seek_image(void *context, const Row *row, Error *error) {
    Table *table = context;
    table->count = !is_heading(table, row) && contents_of(row).numbers >= FEWEST_PIXELS;
    return !table->count && take_heading(table, row, error);
}

bool table_holds_images(const char *path) {
    Table table = {0};
    rows_read(path, seek_image, &table, &(Error){0});
    columns_free(&table.columns);
    return table.count;
}
