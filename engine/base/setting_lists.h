/* Numbers that vary. {0.5, 0.1} has a value for each link. {{0.5}, {0.4, 0.1}} has a list for each epoch, of
 * one value or of one for each link. In {0.5, 0.1, ..., 0.01} the value before the dots fills the depth. */
#pragma once

#include "base/settings.h"

/* For setting_convert. A list that says no more than one number becomes that number. */
json_t *setting_convert_list(const Setting *setting, const json_t *value, Error *error);

/* Fills in the dots of resolved settings, and checks the length of every list. Returns the key that does not
 * fit, or NULL. With no epochs to train, as in measuring stored weights, any number of them fits. */
const char *settings_fit_lists(const Setting *const *tables, json_t *settings, int links, long long epochs,
                               Error *error);

/* Cuts each list by epoch down to its first `count` entries, and appends that of the epoch `then` unless this
 * is 0. Resolve the settings again afterwards. */
void settings_keep_epochs(json_t *settings, int count, int then);

/* The length of the longest list by epoch, or 1 if there is none. */
int settings_listed_epochs(const json_t *settings);

/* Both count from 1. An epoch outside the list gets its last entry. */
double setting_at(const json_t *settings, const char *name, int epoch, int link);

/* A new reference to the value, or list by link, that any setting has in an epoch. */
json_t *setting_in_epoch(const json_t *settings, const char *name, int epoch);

double setting_list_extreme(const json_t *value);
