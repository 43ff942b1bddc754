/* From what a user gave to the checked, complete settings of one run, and what follows from them. */
#pragma once

#include "base/mends.h"
#include "base/settings.h"
#include "data/dataset.h"

/* Raise this with any change that alters what given settings compute, beyond rounding. */
enum { ARITHMETIC_VERSION = 1 };

/* The tables of the keys that every rule has. Ends with NULL. */
extern const Setting *const common_settings[];
extern const char *const common_setting_titles[]; /* a heading for each of those tables */

typedef struct Rule Rule;

/* A setting as a rule has it, with the labels and traits that its row inherits. {0} if it has none such. */
Setting config_row(const Rule *rule, const char *name);

/* All of them, the rule's own first, as a table to be freed. */
Setting *config_rows(const Rule *rule);

/* Removes the settings that have any of these traits. */
void config_drop(json_t *settings, unsigned traits);

/* Checks each key by itself, and fills in the defaults. See settings_resolve. */
json_t *config_convert(const json_t *given, const json_t *places, Error *error);

/* The same, and checks all that can be checked without the data. */
json_t *config_resolve(const json_t *given, const json_t *places, Error *error);

/* The resolved settings that train nothing and measure as `settings` do, with `overrides` (or NULL) on top.
 */
json_t *config_for_measuring(const json_t *settings, const json_t *overrides, const json_t *places,
                             Error *error);

/* The resolved settings of the run of fewer epochs from which this one can go on, or why there is none. */
json_t *config_shortened(const json_t *settings, int epochs, Error *error);

/* How many links a value of `layers` has, or 0 on an error. */
int config_links(const char *layers, Error *error);

typedef struct {
    Digest id;     /* of the settings that shape the result, the data, starting weights and arithmetic */
    Digest effect; /* the same without the ineffective settings: runs that share it compute the same bits */
    Digest released_id; /* under which a released version stored this run: see released.c */
    Mends mends;
    long long parameters;
    double bytes; /* of memory, or 0 if that was not counted */
    int layers;   /* L: the input counts */
    int classes;  /* that the outputs stand for */
    Shape image;
    bool classifies, generates, reads_out, has_kernels;
    int reconstructs; /* from this layer up; 0 for not at all */
    int train_images, validation_images, test_images;
    bool train_limited, test_limited; /* whether the limit leaves images out */
    double operations;                /* multiply-adds of the whole run, roughly, for estimates of time */
} RunPlan;

/* Checks resolved settings against the data, of which a description is enough. Allocates no network. */
bool config_plan(const json_t *settings, const Dataset *data, RunPlan *plan, Error *error);

/* The same for a run that may be trained on another machine, so that this one's memory is not checked.
 * `start` is the digest of the file that init_from names, or NULL to have it read. */
bool config_plan_from(const json_t *settings, const Dataset *data, const Digest *start, RunPlan *plan,
                      Error *error);
bool config_digest_weights(const char *path, Digest *digest, Error *error);

/* The settings that have no effect given the others, each with the need that is not met. */
json_t *config_ineffective(const json_t *settings, const RunPlan *plan);

/* {"metrics": [{"split", "name", "layer"}, ...], "files": ["confusion", ...], "splits": ["test", ...]}: what
 * the run will store. A probe leaves a row out where it has no value. */
json_t *config_products(const json_t *settings, const RunPlan *plan);
