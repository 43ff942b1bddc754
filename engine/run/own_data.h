/* A stored run's own data, read again. Its weights must never be scored on the images that trained them. */
#pragma once

#include "run/run.h"

/* `settings` are from run_stored_settings. Refuses data whose held-out images can no longer be told from
 * those that the run trained on. If only the validation images cannot, they are taken out of `settings`, and
 * the data's notice says so. Nothing is left to free on an error. */
bool own_data_load(const char *folder, json_t *settings, Dataset *data, Error *error);

/* Whether `path` holds the very images that the run had, as a copy of its data does. */
bool own_data_is_at(const char *folder, const char *path);

/* The same for data that is loaded, given the run's record. */
bool own_data_has_hash(const json_t *record, const Dataset *data);
