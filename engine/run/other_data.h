/* Stored weights on data that the user names, for `dbpc eval` and for a script's `open`. */
#pragma once

#include "run/run.h"

/* Whether the user's `overrides` name other images than the run's own, or a copy of those. */
bool names_other_data(const char *folder, const json_t *overrides);

/* Reads as the run did, where `overrides` give no other way, and adds those ways to `settings`. A table's
 * columns are matched by name. `wanted` is as for dataset_read. */
bool other_data_read(const json_t *record, const json_t *overrides, json_t *settings, const Shape *wanted,
                     Dataset *data, Error *error);

/* Whether a class has come or gone since the run, or the data is another with other names. */
bool has_other_classes(const json_t *record, const Dataset *data);

/* Gives the test images the network's numbers for their classes. If the network lacks one of those, this
 * changes nothing and returns its name. */
const char *match_classes(Dataset *data, const json_t *network_names, bool training_too);

/* A script's run, with both splits. A set that shares no class with the network keeps its own numbers. */
json_t *open_stored_data(const char *folder, const json_t *overrides, Dataset *data, Error *error);
