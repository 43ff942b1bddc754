/* The order of a table's pixels. The training table sets it, and later tables are matched to it by name. */
#include "data/formats/rows.h"

#include "base/spelling.h"

#include <ctype.h>

static const char DIGITS[] = "0123456789";

/* Fewer names than this are kept one by one, even if they are numbered. */
enum { FEWEST_IN_PATTERN = 16 };

static const char *pixel_name(const Columns *columns, size_t pixel) {
    return column_name(columns, columns->pixels.at[pixel]);
}

static int by_name(const void *left, const void *right, void *columns) {
    const size_t one = *(const size_t *)left, other = *(const size_t *)right;
    const int order = strverscmp(column_name(columns, one), column_name(columns, other));
    return order ? order : (one > other) - (one < other);
}

/* Columns that were sorted as text, pixel1, pixel10, pixel2, go back to the order of their numbers. */
static void order_by_number(Columns *columns) {
    const char *first = pixel_name(columns, 0);
    const size_t prefix = strcspn(first, DIGITS);
    for (size_t i = 0; i < columns->pixels.count; i++) {
        const char *name = pixel_name(columns, i);
        if (strncmp(name, first, prefix) != 0 || !name[prefix] ||
            name[prefix + strspn(name + prefix, DIGITS)])
            return;
    }
    qsort_r(columns->pixels.at, columns->pixels.count, sizeof(size_t), by_name, columns);
}

/* The form in which names are compared. Storing a name does not change it. To be freed. */
static char *key_of(const char *name, bool loosely) {
    json_auto_t *stored = storable_name(name ? name : "");
    return spelling_plain(json_string_value(stored), loosely);
}

/* pixel# for Pixel7, and #x# for 3x14. To be freed. */
static char *pattern_of(const char *name) {
    char *pattern = key_of(name, true), *end = pattern;
    for (const char *letter = pattern; *letter; letter++)
        if (!isdigit((unsigned char)*letter))
            *end++ = *letter;
        else if (!isdigit((unsigned char)letter[1]))
            *end++ = '#';
    *end = '\0';
    return pattern;
}

/* How many pixels have names of this pattern. `odd` becomes the first that has not. */
static size_t count_like(const Columns *columns, const char *pattern, const char **odd) {
    size_t like = 0;
    for (size_t i = columns->pixels.count; i-- > 0;) {
        auto_free char *own = pattern_of(pixel_name(columns, i));
        if (strcmp(own, pattern) == 0)
            like++;
        else
            *odd = pixel_name(columns, i);
    }
    return like;
}

static json_t *names_to_keep(Columns *columns) {
    const ColumnList pixels = columns->pixels;
    auto_free char *pattern = pattern_of(pixel_name(columns, 0));
    const char *odd;
    bool numbered = pixels.count >= FEWEST_IN_PATTERN && count_like(columns, pattern, &odd) == pixels.count;
    for (size_t i = 1; numbered && i < pixels.count; i++)
        numbered = by_name(&pixels.at[i - 1], &pixels.at[i], columns) < 0;
    if (numbered)
        return json_string(pattern);
    json_t *names = json_array();
    for (size_t i = 0; i < pixels.count; i++)
        json_array_append_new(names, storable_name(pixel_name(columns, i)));
    return names;
}

static bool refuse_column(const char *name, bool missing, Error *error) {
    return bad_input(error,
                     "it has %s column '%.50s', and the training table has %s; give both the same names",
                     missing ? "no" : "a", name, missing ? "one" : "none");
}

static bool match_pattern(const char *pattern, Columns *columns, Error *error) {
    const char *odd = NULL;
    if (count_like(columns, pattern, &odd) > 0 && odd)
        return refuse_column(odd, false, error);
    if (!odd)
        qsort_r(columns->pixels.at, columns->pixels.count, sizeof(size_t), by_name, columns);
    return true;
}

/* Moves each column of `spare` to the first empty place that has its name. Returns how many it moved. */
static size_t place_columns(const json_t *names, const Columns *columns, bool loosely, ColumnList *spare,
                            size_t *places) {
    json_auto_t *empty = json_object(); /* by name, with the first place last */
    for (size_t place = json_array_size(names); place-- > 0;) {
        auto_free char *key = key_of(json_string_value(json_array_get(names, place)), loosely);
        if (!json_object_get(empty, key))
            json_object_set_new(empty, key, json_array());
        if (places[place] == SIZE_MAX)
            json_array_append_new(json_object_get(empty, key), json_integer((json_int_t)place));
    }
    const size_t count = spare->count;
    spare->count = 0;
    for (size_t i = 0; i < count; i++) {
        auto_free char *key = key_of(column_name(columns, spare->at[i]), loosely);
        json_t *open = json_object_get(empty, key);
        const size_t last = json_array_size(open) - 1;
        if (json_array_size(open) == 0)
            spare->at[spare->count++] = spare->at[i];
        else
            places[json_integer_value(json_array_get(open, last))] = spare->at[i];
        json_array_remove(open, last);
    }
    return count - spare->count;
}

/* Exact names go first, so that t and T stay two columns. With no name in common, the order stays. */
static bool match_names(Reading *reading, Columns *columns, Error *error) {
    const json_t *names = reading->column_names;
    const size_t count = json_array_size(names);
    auto_free size_t *places = allocate(count, sizeof *places);
    memset(places, 0xff, count * sizeof *places);
    ColumnList spare = columns->pixels;
    const size_t exact = place_columns(names, columns, false, &spare, places);
    if (exact + place_columns(names, columns, true, &spare, places) == 0) {
        notice_add(reading->notice,
                   "No column is named as in the training table, so they are read in order.");
        return true;
    }
    if (spare.count > 0)
        return refuse_column(column_name(columns, spare.at[0]), false, error);
    for (size_t place = 0; place < count; place++)
        if (places[place] == SIZE_MAX)
            return refuse_column(json_string_value(json_array_get(names, place)), true, error);
    memcpy(columns->pixels.at, places, count * sizeof *places);
    return true;
}

bool columns_order(Reading *reading, Columns *columns, Error *error) {
    if (!columns->header || columns->pixels.count == 0)
        return true;
    order_by_number(columns);
    if (json_is_string(reading->column_names))
        return match_pattern(json_string_value(reading->column_names), columns, error);
    if (json_is_array(reading->column_names))
        return match_names(reading, columns, error);
    if (reading->for_training)
        reading->column_names = names_to_keep(columns);
    return true;
}
