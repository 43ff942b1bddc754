/* Labelled images in memory. docs/data.md has the forms that are read.
 *
 * Beneath this file lie, from the top: load.c; transforms/; known/ and layouts/; formats/; core/. */
#pragma once

#include "data/core/reading.h"

/* Whether `data` is a known set's name, as opposed to a path. */
bool dataset_is_known(const char *name);

/* The shape, classes, counts, hash and notice, with nothing to free. For MNIST and Fashion-MNIST this needs
 * no files, so that stored results can be found where the data is absent. */
bool dataset_describe(const json_t *settings, Dataset *dataset, Error *error);

/* The shape alone, for which no published set needs its files. */
bool dataset_shape(const json_t *settings, Shape *shape, Error *error);

/* Ready to train on: both splits have images and labels, and are trimmed. Fetches a known set if need be. */
bool dataset_load(const json_t *settings, Dataset *dataset, Error *error);

/* The data as the files have it, with no hash: `test` may be empty, and either split may lack labels. Images
 * are converted and trimmed to `wanted` unless it is NULL. */
bool dataset_read(const json_t *settings, const Shape *wanted, Dataset *dataset, Error *error);

/* The same for a trained network: a table's columns are matched to `column_names`, unless that is NULL. */
bool dataset_read_like(const json_t *settings, const Shape *wanted, json_t *column_names, Dataset *dataset,
                       Error *error);

/* Makes what dataset_read gave into what dataset_load gives. */
bool dataset_complete(const json_t *settings, Dataset *dataset, Error *error);

/* Leaves the description. */
void dataset_free(Dataset *dataset);

/* Says which files and folders are the program's own output, so that a run kept beside its data does not
 * change the data. */
void dataset_ignore(bool (*is_output)(const char *path, bool is_folder));
