/* Settings are one flat JSON object. Tables say which keys exist and what they may hold. */
#pragma once

#include "base/error.h"
#include "base/spelling.h"

#include <jansson.h>

typedef enum {
    SETTING_INTEGER,
    SETTING_REAL,
    SETTING_FLAG,
    SETTING_CHOICE,
    SETTING_WORDS, /* any of the choices, separated by spaces or commas */
    SETTING_TEXT,
} SettingType;

typedef enum {
    ROLE_RESULT,   /* part of a run's identity */
    ROLE_ADDITION, /* likewise, unless at its default: for a new key, so that stored runs stay valid */
    ROLE_CONTENT,  /* names a file or a data set, whose content is part of the identity instead */
    ROLE_SPEED,    /* changes a result by rounding at most */
} SettingRole;

/* A number that may be a list instead: see setting_lists.h. What varies by link may vary by epoch too. */
typedef enum { VARIES_NOT, VARIES_BY_EPOCH, VARIES_BY_LINK } Variation;

/* A table ends with {0}. */
typedef struct {
    const char *name;
    SettingType type;
    const char *standard; /* the default, as typed on a command line */
    const char *help;
    double low, high;    /* numbers */
    const char *choices; /* separated by spaces, in the order of the enum that they stand for */
    SettingRole role;
    Variation varies;
} Setting;

/* `tables` ends with NULL. Where two have a key, the earlier one decides. */
const Setting *setting_find(const Setting *const *tables, const char *name);

/* The value in the setting's own type. Text is read as a command line's would be: "3", "true", "{1, 0.2}".
 * Reals keep 15 significant digits, so that 0.1 * 3 and 0.3 are one value. */
json_t *setting_convert(const Setting *setting, const json_t *value, Error *error);

/* Every key of the tables, converted or at its default. `places` may be NULL; it maps keys to where they
 * were given ("study.lua:4"), for messages. */
json_t *settings_resolve(const Setting *const *tables, const json_t *given, const json_t *places,
                         Error *error);

/* Compact JSON with sorted keys, to be freed: equal settings give equal text. */
char *settings_text(const json_t *settings);

/* Readers for resolved settings. A missing key is a broken invariant. Of a number that varies, these give
 * the value furthest from zero. */
long long setting_integer(const json_t *settings, const char *name);
double setting_real(const json_t *settings, const char *name);
bool setting_flag(const json_t *settings, const char *name);
const char *setting_text(const json_t *settings, const char *name);
bool setting_is(const json_t *settings, const char *name, const char *choice);
bool setting_has_word(const json_t *settings, const char *name, const char *word);
int setting_choice(const json_t *settings, const char *name, const char *choices);
