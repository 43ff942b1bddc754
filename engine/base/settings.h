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

/* How a setting enters a run's id. */
typedef enum {
    ROLE_RESULT,  /* unless it is at its default, so that a new row changes no stored run's id */
    ROLE_ALWAYS,  /* at its default too: the own settings of a rule in Lua */
    ROLE_CONTENT, /* it names a file or a data set, whose content enters instead */
    ROLE_SPEED,   /* never: it changes a result by rounding at most */
} SettingRole;

/* A number that may be a list instead: see setting_lists.h. What varies by link may vary by epoch too. */
typedef enum { VARIES_NOT, VARIES_BY_EPOCH, VARIES_BY_LINK, VARIES_BY_CHANNEL } Variation;

/* Lua knows each of these by its name in lower case. */
#define SETTING_TRAITS(X)                                                                              \
    X(AT_TEST_TIME)       /* a study may change it when it measures stored weights */                  \
    X(BETWEEN_EPOCHS)     /* a script may change it in a run that it drives by hand */                 \
    X(ALTERS_TEST_IMAGES) /* runs that differ in it are no rivals */                                   \
    X(OF_MACHINE)         /* stored weights are measured with this machine's value, not their run's */ \
    X(SIZE_OF_RUN)        /* lowering it makes a reduced run */                                        \
    X(OF_THE_SPLIT)       /* it picks among the run's own images, so it is dropped for other data */   \
    X(READS_ANY_IMAGES)   /* other data is read with the run's value too */                            \
    X(READS_FILES)        /* likewise, unless the other data is a known set */

#define X(name) name##_BIT,
enum { SETTING_TRAITS(X) TRAIT_COUNT };
#undef X
#define X(name) name = 1 << name##_BIT,
enum { SETTING_TRAITS(X) };
#undef X

/* All that dbpc knows of a setting. A table ends with {0}. A rule's row for a name that DBPC or every rule
 * has need not repeat the labels and traits. */
typedef struct {
    const char *name;
    SettingType type;
    const char *default_text; /* as typed on a command line */
    const char *help;
    double low, high;    /* numbers */
    const char *choices; /* separated by spaces, in the order of the enum that they stand for */
    SettingRole role;
    Variation varies;
    unsigned traits;
    bool (*names_path)(const char *value); /* if it may name a file or folder */

    /* If a choice may be written out in numbers instead: checks such a text, and gives the value. */
    json_t *(*convert_other)(const char *text, Error *error);

    /* What must hold for it to have any effect, such as "training optimizer=sgd". See run/ineffective.c. */
    const char *needs;

    /* Likewise, when it makes the first epochs depend on how many follow, so that a run cannot be made
     * longer. */
    const char *spans_run;

    /* Values that suit a tiny run, separated by "; ". Tests draw from these, or else from the choices. */
    const char *examples;

    /* For tables and figures. Without a label, the name is shown. */
    const char *label, *symbol; /* "Feedback weight" and "λ_b" */
    const char *short_label;    /* for a legend, if there is no symbol */
    const char
        *value_labels; /* "sgd=SGD; adam=Adam". Even if empty, values are then shown without the name. */
} Setting;

/* A new reference. */
json_t *setting_default(const Setting *setting);

/* For names_path. */
bool setting_is_given(const char *value);

/* Whether `word` is among `words`, which spaces separate. */
bool words_have(const char *words, const char *word);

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
