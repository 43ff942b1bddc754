#include "base/setting_lists.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const char DOTS[] = "...";

static bool is_dots(const json_t *value) {
    return json_is_string(value) && strcmp(json_string_value(value), DOTS) == 0;
}

static bool by_epoch(const json_t *value) {
    return json_is_array(json_array_get(value, 0));
}

/* The words and inner lists up to `closer`, or NULL if the brackets do not match. */
static json_t *read_list(const char **cursor, char closer, int depth) {
    json_auto_t *list = json_array();
    while (*(*cursor += strspn(*cursor, " ,\t")) != closer) {
        const char *word = *cursor;
        const size_t length = strcspn(word, " ,\t{}[]");
        *cursor += length ? length : *word != '\0';
        json_t *entry = length ? json_stringn_nocheck(word, length)
                        : depth < 2 && (*word == '{' || *word == '[')
                            ? read_list(cursor, *word == '{' ? '}' : ']', depth + 1)
                            : NULL;
        if (json_array_append_new(list, entry) != 0)
            return NULL;
    }
    *cursor += closer != '\0';
    return json_incref(list);
}

/* The outermost brackets are optional. */
static json_t *read_text(const char *text) {
    json_auto_t *list = read_list(&text, '\0', 0);
    return json_incref(json_array_size(list) == 1 && by_epoch(list) ? json_array_get(list, 0) : list);
}

static json_t *refuse(const Setting *setting, const char *wanted, Error *error) {
    bad_input(error, "%s must be a number, or a list %s", setting->name, wanted);
    return NULL;
}

static json_t *convert_links(const Setting *setting, const json_t *list, Error *error) {
    const size_t count = json_array_size(list);
    if (setting->varies == VARIES_BY_EPOCH && count != 1)
        return refuse(setting, "by epoch, such as {{5}, {10}}: it is the same for every layer", error);
    if (count == 0)
        return refuse(setting, "with one for each link, or a list of such lists with one for each epoch",
                      error);
    Setting number = *setting;
    number.varies = VARIES_NOT;
    json_auto_t *numbers = json_array();
    for (size_t i = 0, dots = 0; i < count; i++) {
        json_t *entry = json_array_get(list, i);
        if (is_dots(entry) && (i == 0 || dots++))
            return refuse(setting, "in which '...' stands once, after a number", error);
        if (json_array_append_new(numbers, is_dots(entry) ? json_string(DOTS)
                                                          : setting_convert(&number, entry, error)))
            return NULL;
    }
    return json_incref(numbers);
}

static json_t *simplest(json_t *list) {
    bool constant = by_epoch(list);
    for (size_t epoch = 1; constant && epoch < json_array_size(list); epoch++)
        constant = json_equal(json_array_get(list, 0), json_array_get(list, epoch));
    list = constant ? json_array_get(list, 0) : list;
    return json_incref(json_array_size(list) == 1 ? json_array_get(list, 0) : list);
}

static json_t *convert_channels(const Setting *setting, const json_t *list, Error *error) {
    const size_t count = json_array_size(list);
    if (by_epoch(list) || (count != 1 && count != 3) || is_dots(json_array_get(list, 1)) ||
        is_dots(json_array_get(list, 2)))
        return refuse(setting, "of three: for red, green and blue", error);
    json_auto_t *numbers = convert_links(setting, list, error);
    bool equal = numbers != NULL;
    for (size_t i = 1; i < json_array_size(numbers); i++)
        equal &= json_equal(json_array_get(numbers, 0), json_array_get(numbers, i));
    return json_incref(equal ? json_array_get(numbers, 0) : numbers);
}

/* Whether a comma stands inside a number. Nobody starts a list's entry with 0 and a digit, as in {0,01}.
 * Outside brackets, 0,5 is as likely a half as a list, while 1,0 and 1,0.5 and 1,2,3 are lists. */
static bool has_comma_in_number(const char *text) {
    static const char DIGITS[] = "0123456789";
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        const char *start = comma, *after = comma + 1;
        while (start > text && strchr(DIGITS, start[-1]))
            start--;
        const size_t digits = strspn(after, DIGITS);
        if (digits > 1 && after[0] == '0')
            return true;
        const bool starts_word = start == text || strchr(" +-", start[-1]);
        const bool ends_word = strchr(" eE", after[digits]);
        const bool follows_exponent = start - text > 1 && strchr("eE", start[-2]);
        if (!strpbrk(text, "{[.") && digits > 0 && after[0] != '0' && starts_word && ends_word &&
            !follows_exponent)
            return true;
    }
    return false;
}

json_t *setting_convert_list(const Setting *setting, const json_t *value, Error *error) {
    if (json_is_string(value) && has_comma_in_number(json_string_value(value))) {
        bad_input(
            error,
            "%s = %.100s has a comma in a number; write numbers as 0.01 or 1000, and a list as '{1, 2}'",
            setting->name, json_string_value(value));
        return NULL;
    }
    json_auto_t *typed = json_is_string(value) ? read_text(json_string_value(value)) : NULL;
    const json_t *list = typed ? typed : value;
    if (setting->varies == VARIES_BY_CHANNEL)
        return convert_channels(setting, list, error);
    json_auto_t *converted = by_epoch(list) ? json_array() : convert_links(setting, list, error);
    for (size_t epoch = 0; by_epoch(list) && epoch < json_array_size(list); epoch++)
        if (json_array_append_new(converted, convert_links(setting, json_array_get(list, epoch), error)) != 0)
            return NULL;
    return converted ? simplest(converted) : NULL;
}

/* In a shallow network, the values just before the dots are the first to go. */
static void fill_dots(json_t *list, size_t links) {
    size_t dots = 0;
    while (dots < json_array_size(list) && !is_dots(json_array_get(list, dots)))
        dots++;
    if (json_array_remove(list, dots) != 0)
        return;
    while (json_array_size(list) < links)
        json_array_insert(list, dots, json_array_get(list, dots - 1));
    while (json_array_size(list) > links)
        json_array_remove(list, dots > 0 ? --dots : 0);
}

static bool fit_links(const char *key, json_t *list, int links, Error *error) {
    fill_dots(list, links);
    return json_array_size(list) == (size_t)links || json_array_size(list) == 1 ||
           bad_input(error,
                     "%s has %zu values, but layers has %d links; give one value, one for each, or a list in "
                     "which ... repeats the value before it",
                     key, json_array_size(list), links);
}

static bool fit_list(const char *key, json_t *list, int links, long long epochs, Error *error) {
    if (!by_epoch(list))
        return fit_links(key, list, links, error);
    if (epochs > 0 && json_array_size(list) != (size_t)epochs)
        return bad_input(error, "%s has values for %zu epochs, but epochs is %lld", key,
                         json_array_size(list), epochs);
    for (size_t epoch = 0; epoch < json_array_size(list); epoch++)
        if (!fit_links(key, json_array_get(list, epoch), links, error))
            return false;
    return true;
}

const char *settings_fit_lists(const Setting *const *tables, json_t *settings, int links, long long epochs,
                               Error *error) {
    for (void *entry = json_object_iter(settings); entry; entry = json_object_iter_next(settings, entry)) {
        json_t *value = json_object_iter_value(entry);
        if (!json_is_array(value) ||
            setting_find(tables, json_object_iter_key(entry))->varies == VARIES_BY_CHANNEL)
            continue;
        if (!fit_list(json_object_iter_key(entry), value, links, epochs, error))
            return json_object_iter_key(entry);
        json_object_iter_set_new(settings, entry, simplest(value));
    }
    return NULL;
}

static json_t *entry_of(const json_t *list, int position) {
    const int count = (int)json_array_size(list);
    return json_array_get(list, (position >= 1 && position <= count ? position : count) - 1);
}

void settings_keep_epochs(json_t *settings, int count, int then) {
    for (void *entry = json_object_iter(settings); entry; entry = json_object_iter_next(settings, entry)) {
        const json_t *list = json_object_iter_value(entry);
        if (!by_epoch(list))
            continue;
        json_t *kept = json_array();
        for (int epoch = 1; epoch <= count; epoch++)
            json_array_append(kept, entry_of(list, epoch));
        if (then > 0)
            json_array_append(kept, entry_of(list, then));
        json_object_iter_set_new(settings, entry, kept);
    }
}

int settings_listed_epochs(const json_t *settings) {
    size_t most = 1;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)settings, name, value) if (by_epoch(value) && json_array_size(value) > most)
        most = json_array_size(value);
    return (int)most;
}

json_t *setting_in_epoch(const json_t *settings, const char *name, int epoch) {
    json_t *value = json_object_get(settings, name);
    assert(value);
    return simplest(by_epoch(value) ? entry_of(value, epoch) : value);
}

double setting_at(const json_t *settings, const char *name, int epoch, int link) {
    json_auto_t *value = setting_in_epoch(settings, name, epoch);
    return json_number_value(json_is_array(value) ? entry_of(value, link) : value);
}

double setting_list_extreme(const json_t *value) {
    double extreme = json_number_value(value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const double entry = setting_list_extreme(json_array_get(value, i));
        extreme = fabs(entry) > fabs(extreme) ? entry : extreme;
    }
    return extreme;
}
