/* Which columns of a table are the label, and which are the pixels. */
#include "data/formats/rows.h"

#include "data/core/names.h"
#include "data/formats/pixels.h"

static const char DIGITS[] = "0123456789";
static const char FILE_NAMES[] = "file filename path";
static const char SPLIT_NAMES[] = "split subset set usage partition";
static const char LABEL_NAMES[] = "label labels class classes target targets category digit character y";

void columns_name(Columns *columns, const Row *header) {
    json_decref(columns->header);
    columns->header = header ? json_array() : NULL;
    for (size_t i = 0; header && i < header->count; i++)
        json_array_append_new(columns->header, json_string_nocheck(header->cells[i].text));
}

const char *column_name(const Columns *columns, size_t column) {
    const char *name = json_string_value(json_array_get(columns->header, column));
    return name ? name : "";
}

void columns_free(Columns *columns) {
    json_decref(columns->header);
    free(columns->pixels.at);
    free(columns->labels.at);
    free(columns->splits);
    free(columns->ids.at);
    json_decref(columns->ids_seen);
}

static bool is_label_name(const char *name, const char *label) {
    return name_has_any(name, LABEL_NAMES) || (label[0] && strcasecmp(name, label) == 0);
}

bool columns_have_better_names(const Columns *columns, const Row *row, const char *label) {
    const size_t named = json_array_size(columns->header);
    bool has_label = false;
    for (size_t i = 0; i < named; i++) {
        const char *name = column_name(columns, i);
        if ((i > 0 && !name[0]) || is_label_name(row_cell(row, i)->text, label))
            return false;
        has_label |= is_label_name(name, label);
    }
    return has_label && named >= row->count;
}

/* What follows the first word in label_cat or y3; NULL if that word is not one for labels. */
static const char *after_label_word(const char *name) {
    char word[16] = "";
    sscanf(name, "%15[a-zA-Z]", word);
    name += strlen(word);
    return name_has_any(word, LABEL_NAMES) ? name + strspn(name, "_-=.: ") : NULL;
}

/* pixel7, 3x4, 12; and y7 only if that is what the middle column is like. */
static bool is_pixel(const Columns *columns, size_t column) {
    const char *name = column_name(columns, column);
    if (!strpbrk(name, DIGITS) || strncasecmp(name, "unnamed", 7) == 0)
        return false;
    const char *middle = column_name(columns, columns->count / 2);
    return !after_label_word(name) || (columns->has_pixels && after_label_word(middle));
}

/* "Unnamed: 0" is what pandas calls an index that was saved and read again. */
static bool is_index(const char *name) {
    return !name[0] || strcasecmp(name, "id") == 0 || strcasecmp(name, "index") == 0 ||
           strncasecmp(name, "unnamed:", 8) == 0;
}

/* Such a column is never taken for the label. It may still be a measurement, as mass_index is. */
static bool may_name_row(const char *name) {
    return !name[0] || name_has_any(name, "id index unnamed") || name_has_any(name, FILE_NAMES) ||
           name_has_any(name, SPLIT_NAMES);
}

/* The column that holds the only 1 among zeros, or -1. */
static long hot_column(const Row *row, ColumnList list) {
    long hot = -1;
    for (size_t i = 0; i < list.count; i++) {
        const Cell *cell = row_cell(row, list.at[i]);
        const bool one = cell->is_number ? cell->number == 1 : strcasecmp(cell->text, "true") == 0;
        const bool zero = cell->is_number ? cell->number == 0 : strcasecmp(cell->text, "false") == 0;
        if (!zero && (!one || hot >= 0))
            return -1;
        hot = one ? (long)i : hot;
    }
    return hot;
}

bool columns_label(const Columns *columns, const Row *row, Cell *label, Error *error) {
    const ColumnList list = columns->labels;
    *label = *row_cell(row, list.at[0]);
    if (list.count > 1) {
        const long hot = hot_column(row, list);
        if (hot < 0)
            return bad_input(error, "its %zu columns of labels are not one-hot", list.count);
        const char *name = column_name(columns, list.at[hot]), *rest = after_label_word(name);
        name = rest && *rest ? rest : name;
        *label = (Cell){name, !name[strspn(name, DIGITS)], atof(name)};
        if (columns->label_assumed)
            *label = (Cell){"one-hot", true, (double)hot};
    }
    const bool absent = !label->is_number && strlen(label->text) <= 4 && name_has_any(label->text, "na null");
    return (label->text[0] && !absent) || bad_input(error, "the label is missing");
}

static Use split_named(const char *text) {
    const Use use = name_use(text);
    return !use && name_has_any(text, "dev development eval evaluation") ? USE_VALIDATION : use;
}

bool columns_split(Columns *columns, const Row *row, Use *use, Error *error) {
    *use = USE_UNSTATED;
    for (SplitColumn *column = columns->splits; column < columns->splits + columns->split_count; column++) {
        const char *text = row_cell(row, column->at)->text, *name = column_name(columns, column->at);
        const Use named = split_named(text);
        if (!named && !column->stray[0])
            snprintf(column->stray, sizeof column->stray, "%s", text);
        column->gives_split |= named != USE_UNSTATED;
        if (column->gives_split && column->stray[0])
            return bad_input(error, "in the column '%.50s', the split '%s' is not train, val or test", name,
                             column->stray);
        if (named && *use && named != *use)
            return bad_input(error, "'%.50s' and another column give different splits", name);
        *use = named ? named : *use;
    }
    return true;
}

static void find_splits(const Reading *reading, Columns *columns) {
    columns->splits = allocate(json_array_size(columns->header) + 1, sizeof(SplitColumn));
    for (size_t column = 0; column < json_array_size(columns->header); column++) {
        const char *name = column_name(columns, column);
        const bool surely = strcasecmp(name, "split") == 0 || strcasecmp(name, "partition") == 0;
        if (name_has_any(name, SPLIT_NAMES) && strcasecmp(name, reading->label) != 0)
            columns->splits[columns->split_count++] = (SplitColumn){column, surely};
    }
}

/* Lists the columns that data_label or their names make labels. */
static bool find_named_labels(const Reading *reading, const Row *first, Columns *columns, Error *error) {
    const size_t named = json_array_size(columns->header);
    columns->count = named > first->count ? named : first->count;
    ColumnList *labels = &columns->labels;
    labels->at = allocate(columns->count, sizeof(size_t));
    find_splits(reading, columns);
    for (size_t column = 0; column < named; column++) {
        const char *name = column_name(columns, column);
        if (reading->label[0]
                ? strcasecmp(name, reading->label) == 0
                : !is_pixel(columns, column) && (name_has_any(name, LABEL_NAMES) || after_label_word(name)))
            labels->at[labels->count++] = column;
    }
    return labels->count < 2 || hot_column(first, *labels) >= 0 || reading->unlabelled ||
           bad_input(error, "'%.50s' and '%.50s' could both be the label; say data_label=NAME",
                     column_name(columns, labels->at[0]), column_name(columns, labels->at[1]));
}

/* With no header, data_label counts the columns from 1. */
static void take_numbered(const char *number, size_t file_column, Columns *columns) {
    char *end;
    const size_t column = strtoul(number, &end, 10) - 1;
    if (!*end && column < columns->count && column != file_column)
        columns->labels.at[columns->labels.count++] = column;
}

/* One name among numbers is the class, as where a box's corners follow it. */
static void prefer_only_name(const Row *first, ColumnList *labels) {
    size_t names = 0, column = 0;
    for (size_t i = 0; i < labels->count; i++) {
        const Cell *cell = row_cell(first, labels->at[i]);
        if (cell->text[0] && !cell->is_number)
            names++, column = labels->at[i];
    }
    if (names == 1)
        labels->count = 1, labels->at[0] = column;
}

bool columns_of_list(const Reading *reading, const Row *first, size_t file_column, Columns *columns,
                     Error *error) {
    if (!find_named_labels(reading, first, columns, error))
        return false;
    ColumnList *labels = &columns->labels;
    if (reading->unlabelled)
        labels->count = 0;
    if (reading->label[0] && !columns->header)
        take_numbered(reading->label, file_column, columns);
    if (labels->count > 0 || reading->label[0] || reading->unlabelled)
        return true;
    for (size_t column = 0; column < columns->count; column++)
        if (column != file_column && !(columns->header && may_name_row(column_name(columns, column))))
            labels->at[labels->count++] = column;
    if (!columns->header)
        prefer_only_name(first, labels);
    columns->label_assumed = labels->count == 1 || !columns->header;
    return labels->count < 2 || hot_column(first, *labels) >= 0 ||
           bad_input(error, "no column is called label; choose one with data_label=%s",
                     columns->header ? "NAME" : "NUMBER, counting from 1");
}

/* Makes labels of the first or the last `count` pixels. */
static void take_end(Columns *columns, size_t count, bool last) {
    ColumnList *pixels = &columns->pixels;
    columns->labels.count = count;
    columns->label_assumed = true;
    pixels->count -= count;
    memcpy(columns->labels.at, pixels->at + (last ? pixels->count : 0), count * sizeof(size_t));
    memmove(pixels->at, pixels->at + (last ? 0 : count), pixels->count * sizeof(size_t));
}

/* With no names to go by, the labels are what is left over from a whole image. */
static void find_labels_by_count(const Reading *reading, const Row *first, Columns *columns) {
    enum { MOST_ONE_HOT = 1000 };
    const ColumnList all = columns->pixels;
    for (Fit fit = FIT_ASKED; fit > FIT_NONE; fit--) {
        const bool whole = folding_fit(reading, all.count) == fit;
        if (folding_fit(reading, all.count - 1) == fit && !(whole && columns->header))
            return take_end(columns, 1, false);
        if (whole)
            return;
        for (size_t count = 2; 2 * count <= all.count && count <= MOST_ONE_HOT; count++)
            for (int last = 1; last >= 0 && folding_fit(reading, all.count - count) == fit; last--)
                if (hot_column(first, (ColumnList){all.at + (last ? all.count - count : 0), count}) >= 0)
                    return take_end(columns, count, last);
    }
}

/* An index or an id, or the name of the row's file or split. */
static bool names_row(const Columns *columns, const Row *first, size_t column) {
    const char *name = column_name(columns, column);
    const Cell *cell = row_cell(first, column);
    if (is_index(name) || name_ends_in(name, "id"))
        return true;
    const bool is_file = name_has_any(name, FILE_NAMES) && !cell->is_number && strchr(cell->text, '.');
    return is_file || (name_has_any(name, SPLIT_NAMES) && split_named(cell->text));
}

bool columns_check_ids(Columns *columns, const Row *row, Error *error) {
    enum { MOST_CHECKED = 10000 };
    for (size_t i = 0; i < columns->ids.count && json_object_size(columns->ids_seen) < MOST_CHECKED; i++) {
        const char *text = row_cell(row, columns->ids.at[i])->text;
        char key[LONGEST_CELL + 32];
        snprintf(key, sizeof key, "%zu %s", i, text);
        if (json_object_get(columns->ids_seen, key))
            return bad_input(error,
                             "'%.50s' is '%.50s' again, so it may be no row's name. Remove that column, or "
                             "if it is a measurement, take 'id' out of its name",
                             column_name(columns, columns->ids.at[i]), text);
        json_object_set_new_nocheck(columns->ids_seen, key, json_true());
    }
    return true;
}

/* Where the header numbers its pixels, the other columns are left out. Elsewhere only a row's name is, unless
 * most columns are as nameless as an index. */
static void find_pixels(const Row *first, size_t margin, Columns *columns, ColumnList *left_out) {
    size_t numbered = 0, nameless = 0;
    for (size_t column = margin; column < columns->count; column++) {
        numbered += is_pixel(columns, column);
        nameless += is_index(column_name(columns, column));
    }
    const size_t candidates = columns->count - margin - columns->labels.count;
    const bool by_number = 2 * numbered > candidates;
    columns->has_words = !by_number && 2 * nameless < candidates;
    for (size_t column = margin, label = 0; column < columns->count; column++)
        if (label < columns->labels.count && columns->labels.at[label] == column)
            label++;
        else if (by_number ? !is_pixel(columns, column)
                           : columns->has_words && names_row(columns, first, column))
            left_out->at[left_out->count++] = column;
        else
            columns->pixels.at[columns->pixels.count++] = column;
}

static void find_ids(const Row *first, ColumnList left_out, Columns *columns) {
    columns->ids.at = allocate(columns->count, sizeof(size_t));
    columns->ids_seen = json_object();
    for (size_t i = 0; columns->has_words && i < left_out.count; i++)
        if (!is_index(column_name(columns, left_out.at[i])) && row_cell(first, left_out.at[i])->is_number)
            columns->ids.at[columns->ids.count++] = left_out.at[i];
}

/* One-hot labels may have been found among them since. */
static void tell_left_out(Reading *reading, const Columns *columns, ColumnList left_out) {
    enum { FULL = 300 };
    char list[FULL + 100] = "";
    for (size_t i = 0, label = 0, length = 0; i < left_out.count && length < FULL; i++) {
        const char *name = column_name(columns, left_out.at[i]);
        if (label < columns->labels.count && columns->labels.at[label] == left_out.at[i])
            label++;
        else if (name[0])
            length += snprintf(list + length, sizeof list - length, ", '%.50s'", name);
        else
            length += snprintf(list + length, sizeof list - length, ", number %zu", left_out.at[i] + 1);
        if (length >= FULL && i + 1 < left_out.count)
            snprintf(list + length, sizeof list - length, " and more");
    }
    if (list[0])
        notice_add(reading->notice, "These columns are neither label nor pixel, and are left out: %s.",
                   list + 2);
}

bool columns_of_images(Reading *reading, const Row *first, Columns *columns, Error *error) {
    columns->has_pixels = true;
    if (!find_named_labels(reading, first, columns, error))
        return false;
    const char *wanted = reading->label;
    const bool labelled = columns->labels.count > 0, last = strcmp(wanted, "last") == 0;
    size_t margin = 0; /* a sheet's table need not start in column A */
    while (!first->cells[margin].text[0] && !column_name(columns, margin)[0])
        margin++;
    if (!labelled && (last || strcmp(wanted, "first") == 0))
        columns->labels.at[columns->labels.count++] = last ? columns->count - 1 : margin;
    else if (!labelled && wanted[0])
        return bad_input(error, "no column is named '%.50s' (data_label: a name, first, last or none)",
                         wanted);
    auto_free size_t *room = allocate(2 * columns->count, sizeof(size_t));
    ColumnList left_out = {room}, others = {room + columns->count};
    columns->pixels.at = allocate(columns->count, sizeof(size_t));
    find_pixels(first, margin, columns, &left_out);
    find_ids(first, left_out, columns);
    for (size_t i = 0; i < left_out.count; i++)
        if (!may_name_row(column_name(columns, left_out.at[i])))
            others.at[others.count++] = left_out.at[i];
    const char *other = others.count ? column_name(columns, others.at[0]) : NULL;
    const bool open = !labelled && !wanted[0],
               one_hot = open && others.count > 1 && hot_column(first, others) >= 0;
    if (one_hot)
        memcpy(columns->labels.at, others.at, (columns->labels.count = others.count) * sizeof(size_t));
    if (open && other && !one_hot && !reading->unlabelled)
        return bad_input(error, "no column is called label; say data_label='%.50s', or data_label=none",
                         other);
    tell_left_out(reading, columns, left_out);
    const bool all_pixels = reading->unlabelled && folding_fit(reading, columns->pixels.count) != FIT_NONE;
    if (open && !other && !all_pixels)
        find_labels_by_count(reading, first, columns);
    return columns_order(reading, columns, error);
}
