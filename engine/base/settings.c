#include "base/settings.h"

#include "base/setting_lists.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 64, LONGEST_TEXT = 32768 };
static const char SEPARATORS[] = " ,\t";

typedef struct {
    char text[LONGEST_WORD];
} Word;

static bool next_word(const char **cursor, Word *word) {
    *cursor += strspn(*cursor, SEPARATORS);
    const size_t length = strcspn(*cursor, SEPARATORS);
    *(char *)mempcpy(word->text, *cursor, length < LONGEST_WORD ? length : LONGEST_WORD - 1) = '\0';
    *cursor += length;
    return length > 0;
}

static int word_index(const char *words, const char *wanted) {
    Word word;
    for (int index = 0; next_word(&words, &word); index++)
        if (strcmp(word.text, wanted) == 0)
            return index;
    return -1;
}

bool words_have(const char *words, const char *word) {
    return word_index(words, word) >= 0;
}

const Setting *setting_find(const Setting *const *tables, const char *name) {
    for (; *tables; tables++)
        for (const Setting *setting = *tables; setting->name; setting++)
            if (setting->name[0] == name[0] && strcmp(setting->name, name) == 0)
                return setting;
    return NULL;
}

static Suggestion nearest_key(const Setting *const *tables, const char *typed) {
    Suggestion suggestion = {typed};
    for (; *tables; tables++)
        for (const Setting *setting = *tables; setting->name; setting++)
            suggestion_consider(&suggestion, setting->name);
    return suggestion;
}

static json_t *wrong_type(const Setting *setting, const json_t *value, const char *wanted, Error *error) {
    char *text = settings_text(value);
    bad_input(error, "%s must be %s, not %.200s", setting->name, wanted, text);
    free(text);
    return NULL;
}

/* Decimal only: strtod alone would also take "nan" and "0x10". */
static bool read_number(const json_t *value, double *number) {
    *number = json_number_value(value);
    if (!json_is_string(value))
        return json_is_number(value);
    const char *text = json_string_value(value);
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && text[strspn(text, "0123456789+-.eE")] == '\0';
}

static json_t *convert_number(const Setting *setting, const json_t *value, Error *error) {
    const bool whole = setting->type == SETTING_INTEGER;
    double number;
    if (!read_number(value, &number) || (whole && number != floor(number)))
        return wrong_type(setting, value, whole ? "a whole number" : "a number", error);
    if (number != floor(number)) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", number);
        number = strtod(digits, NULL);
    }
    if (number < setting->low || number > setting->high) {
        bad_input(error, "%s = %.15g is out of range: it must be from %.15g to %.15g", setting->name, number,
                  setting->low, setting->high);
        return NULL;
    }
    return whole ? json_integer((json_int_t)number) : json_real(number == 0 ? 0 : number);
}

static json_t *convert_flag(const Setting *setting, const json_t *value, Error *error) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    if (json_is_true(value) || strcmp(text, "true") == 0)
        return json_true();
    if (json_is_false(value) || strcmp(text, "false") == 0)
        return json_false();
    return wrong_type(setting, value, "true or false", error);
}

static bool check_choice(const Setting *setting, const char *typed, Error *error) {
    if (word_index(setting->choices, typed) >= 0)
        return true;
    Word word;
    Suggestion suggestion = {typed};
    for (const char *cursor = setting->choices; next_word(&cursor, &word);)
        suggestion_consider(&suggestion, word.text);
    return bad_input(error, "%s cannot be '%.100s'%s The choices are: %s", setting->name, typed,
                     suggestion.text[0] ? suggestion.text : ".", setting->choices);
}

/* In the order of the choices, so that equal sets are equal text. */
static json_t *convert_words(const Setting *setting, const char *typed, Error *error) {
    Word word;
    for (const char *cursor = typed; next_word(&cursor, &word);)
        if (!check_choice(setting, word.text, error))
            return NULL;
    char ordered[1024] = "";
    int length = 0;
    for (const char *cursor = setting->choices; next_word(&cursor, &word);)
        if (word_index(typed, word.text) >= 0)
            length += snprintf(ordered + length, sizeof ordered - length, length ? " %s" : "%s", word.text);
    return json_string(ordered);
}

json_t *setting_convert(const Setting *setting, const json_t *value, Error *error) {
    if (json_string_length(value) > LONGEST_TEXT) {
        bad_input(error, "%s is longer than the limit of %d bytes", setting->name, LONGEST_TEXT);
        return NULL;
    }
    if (setting->varies && !json_is_number(value))
        return setting_convert_list(setting, value, error);
    if (setting->type == SETTING_INTEGER || setting->type == SETTING_REAL)
        return convert_number(setting, value, error);
    if (setting->type == SETTING_FLAG)
        return convert_flag(setting, value, error);
    const char *text = json_string_value(value);
    if (!text)
        return wrong_type(setting, value, "text", error);
    if (setting->type == SETTING_WORDS)
        return convert_words(setting, text, error);
    if (setting->convert_other && strpbrk(text, "0123456789"))
        return setting->convert_other(text, error);
    if (setting->type == SETTING_CHOICE && !check_choice(setting, text, error))
        return NULL;
    json_t *copy = json_string(text);
    if (!copy)
        bad_input(error, "%s is not valid UTF-8", setting->name);
    return copy;
}

json_t *setting_default(const Setting *setting) {
    json_auto_t *text = json_string(setting->default_text);
    json_t *value = setting_convert(setting, text, &(Error){0});
    assert(value);
    return value;
}

bool setting_is_given(const char *value) {
    return value[0];
}

json_t *settings_resolve(const Setting *const *tables, const json_t *given, const json_t *places,
                         Error *error) {
    json_auto_t *resolved = json_object();
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)given, key, value) {
        const Setting *setting = setting_find(tables, key);
        if (!setting)
            bad_input(error, "unknown setting '%.100s'%s", key, nearest_key(tables, key).text);
        if (!setting || json_object_set_new(resolved, key, setting_convert(setting, value, error)) != 0) {
            const char *place = json_string_value(json_object_get(places, key));
            if (place)
                error_place(error, "%s", place);
            return NULL;
        }
    }
    for (; *tables; tables++)
        for (const Setting *setting = *tables; setting->name; setting++)
            if (!json_object_get(resolved, setting->name))
                json_object_set_new(resolved, setting->name, setting_default(setting));
    return json_incref(resolved);
}

char *settings_text(const json_t *settings) {
    return json_dumps(settings, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static const json_t *value_of(const json_t *settings, const char *name) {
    const json_t *value = json_object_get(settings, name);
    assert(value);
    return value;
}

long long setting_integer(const json_t *settings, const char *name) {
    return (long long)setting_real(settings, name);
}

double setting_real(const json_t *settings, const char *name) {
    return setting_list_extreme(value_of(settings, name));
}

bool setting_flag(const json_t *settings, const char *name) {
    return json_is_true(value_of(settings, name));
}

const char *setting_text(const json_t *settings, const char *name) {
    return json_string_value(value_of(settings, name));
}

bool setting_is(const json_t *settings, const char *name, const char *choice) {
    return strcmp(setting_text(settings, name), choice) == 0;
}

bool setting_has_word(const json_t *settings, const char *name, const char *word) {
    return words_have(setting_text(settings, name), word);
}

int setting_choice(const json_t *settings, const char *name, const char *choices) {
    const int index = word_index(choices, setting_text(settings, name));
    assert(index >= 0);
    return index;
}
