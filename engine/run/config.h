/* From what a user gave to the checked, complete settings of one run. */
#pragma once

#include "base/settings.h"
#include "data/dataset.h"

/* Raise this with any change that alters what given settings compute, beyond rounding. */
enum { ARITHMETIC_VERSION = 1 };

/* The tables of the keys that every rule has. Ends with NULL. */
extern const Setting *const common_settings[];

/* For help texts: the index-th rule's name, summary and tables (its own; NULL at the end). */
typedef struct {
    const char *name, *summary;
    const Setting *const *tables;
} RuleHelp;
bool config_rule_help(int index, RuleHelp *help);

/* Checks all that can be checked without the data, and fills in the defaults. See settings_resolve. */
json_t *config_resolve(const json_t *given, const json_t *places, Error *error);

typedef struct {
    Digest id; /* of the settings that shape the result, the data, starting weights and arithmetic */
    long long parameters;
    int layers; /* L: the input counts */
    int train_images, validation_images, test_images;
    double operations; /* multiply-adds of the whole run, roughly, for estimates of time */
} RunPlan;

/* Checks resolved settings against the data, of which a description is enough. Allocates no network. */
bool config_plan(const json_t *settings, const Dataset *data, RunPlan *plan, Error *error);
