#include "data/columns.h"

#include "base/memory.h"
#include "data/names.h"
#include "data/pixels.h"

#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";
static const char LABEL_NAMES[] = "label labels class classes target targets category digit character y";

static const char *name_of(const json_t *header, size_t column) {
    const char *name = json_string_value(json_array_get(header, column));
    return name ? name : "";
}

/* pixel7, 3x4, 12. "Unnamed: 0" is what pandas calls an index that was saved and read again. */
static bool is_pixel_name(const char *name) {
    return strpbrk(name, DIGITS) && strncasecmp(name, "unnamed", 7) != 0;
}

static void remove_pixel(Columns *columns, size_t column) {
    size_t kept = 0;
    for (size_t i = 0; i < columns->pixel_count; i++)
        if (columns->pixels[i] != column)
            columns->pixels[kept++] = columns->pixels[i];
    columns->pixel_count = kept;
}

static void set_label(Columns *columns, size_t column) {
    columns->labelled = true;
    columns->label = column;
}

static bool find_label(const Reading *reading, const json_t *header, Columns *columns, Error *error) {
    const char *wanted = reading->label;
    for (size_t column = 0; column < json_array_size(header); column++) {
        const char *name = name_of(header, column);
        if (wanted[0] ? strcasecmp(name, wanted) != 0
                      : is_pixel_name(name) || !name_has_any(name, LABEL_NAMES))
            continue;
        if (columns->labelled)
            return bad_input(
                error, "the columns '%.50s' and '%.50s' could both be the label; choose with data_label=NAME",
                name_of(header, columns->label), name);
        set_label(columns, column);
    }
    if (columns->labelled || !wanted[0] || strcmp(wanted, "none") == 0)
        return true;
    if (strcmp(wanted, "first") != 0 && strcmp(wanted, "last") != 0)
        return bad_input(
            error, "no column is named '%.50s'; data_label is a column's name, first, last or none", wanted);
    set_label(columns, columns->pixels[wanted[0] == 'f' ? 0 : columns->pixel_count - 1]);
    return true;
}

/* Where the header numbers its pixels, columns such as id or filename are not pixels. Returns one of them. */
static const char *drop_other_columns(const json_t *header, Columns *columns) {
    size_t numbered = 0, kept = 0;
    for (size_t i = 0; i < columns->pixel_count; i++)
        numbered += is_pixel_name(name_of(header, columns->pixels[i]));
    const char *dropped = NULL;
    for (size_t i = 0; i < columns->pixel_count; i++) {
        const char *name = name_of(header, columns->pixels[i]);
        if (2 * numbered <= columns->pixel_count || is_pixel_name(name))
            columns->pixels[kept++] = columns->pixels[i];
        else if (name[0] && !name_has_any(name, "id index unnamed file filename path"))
            dropped = name;
    }
    columns->pixel_count = kept;
    return dropped;
}

static int by_name(const void *left, const void *right, void *header) {
    return strverscmp(name_of(header, *(const size_t *)left), name_of(header, *(const size_t *)right));
}

/* Columns that were sorted as text, pixel1, pixel10, pixel2, go back to the order of their numbers. */
static void order_by_number(const json_t *header, Columns *columns) {
    const char *first = name_of(header, columns->pixels[0]);
    const size_t prefix = strcspn(first, DIGITS);
    for (size_t i = 0; i < columns->pixel_count; i++) {
        const char *name = name_of(header, columns->pixels[i]);
        if (strncmp(name, first, prefix) != 0 || !name[prefix] ||
            name[prefix + strspn(name + prefix, DIGITS)])
            return;
    }
    qsort_r(columns->pixels, columns->pixel_count, sizeof(size_t), by_name, (void *)header);
}

bool columns_choose(Reading *reading, const json_t *header, const Row *first, Columns *columns,
                    Error *error) {
    columns->count = json_array_size(header) > first->count ? json_array_size(header) : first->count;
    columns->pixels = allocate(columns->count, sizeof(size_t));
    size_t margin = 0; /* a sheet's table need not start in column A */
    while (!first->cells[margin].text[0] && !name_of(header, margin)[0])
        margin++;
    for (size_t column = margin; column < columns->count; column++)
        columns->pixels[columns->pixel_count++] = column;
    if (!find_label(reading, header, columns, error))
        return false;
    if (columns->labelled)
        remove_pixel(columns, columns->label);
    const char *dropped = drop_other_columns(header, columns);
    if (!columns->labelled && !reading->label[0]) {
        if (dropped)
            return bad_input(
                error, "no column is called label; say data_label='%.50s' if that is it, or data_label=none",
                dropped);
        const size_t count = columns->pixel_count;
        columns->label_assumed = header
                                     ? !folding_exists(reading, count) && folding_exists(reading, count - 1)
                                     : !folding_exists(reading, count) || folding_exists(reading, count - 1);
    }
    if (columns->label_assumed) {
        set_label(columns, columns->pixels[0]);
        remove_pixel(columns, columns->label);
    }
    if (dropped)
        notice_add(reading->notice,
                   "Columns that are neither label nor pixel, such as '%.50s', are left out.", dropped);
    order_by_number(header, columns);
    return true;
}
