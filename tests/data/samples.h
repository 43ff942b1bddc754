/* Small random data sets, and writers for every form, so that each test makes its own files. */
#pragma once

#include "base/random.h"
#include "data/dataset.h"
#include "support/support.h"

#include <stdio.h>

Random sample_stream(int seed);

/* Loaded, with its hash. */
Dataset sample_dataset(Random *random, Shape shape);

/* A scratch path, whose folders exist. */
__attribute__((format(printf, 1, 2))) const char *sample_path(const char *format, ...);
void sample_write(const char *path, const void *bytes, size_t size);
const char *sample_text(const char *name, const char *text);
void sample_gzip(const char *path, const char *packed_path);

/* `members` are the names to give `files`, and end with NULL. A .tgz is a tar archive, anything else a zip.
 */
void sample_archive(const char *path, const char *const *members, const char *const *files);

typedef struct {
    const char *type; /* NumPy's, such as "<f4" */
    double white;
    bool flat, channels_last, column_major, transposed;
} Encoding;

void sample_idx(const char *images_path, const char *labels_path, Shape shape, const Images *images,
                Encoding how);
void sample_npy(const char *images_path, const char *labels_path, Shape shape, const Images *images,
                Encoding how);
void sample_npy_raw(const char *path, const char *type, const char *shape, const void *bytes, size_t size);

/* The four files under MNIST's names. Returns the folder. */
const char *sample_idx_folder(const char *folder, const Dataset *dataset);

/* `options` are key=value, separated by spaces. */
json_t *sample_settings(const char *data, const char *options);
bool sample_try(const char *data, const char *options, Dataset *dataset, Error *error);
Dataset sample_load(const char *data, const char *options);
Dataset sample_read(const char *data, const char *options); /* with no need of labels or a test split */

void assert_loads_as(const char *data, const char *options, const Dataset *expected);
void assert_refused(const char *data, const char *options, const char *file, const char *cause);

/* With any few bytes of `file` changed, `data` loads or is bad input. If `cuts_show`, no shortening loads. */
void assert_survives_damage(const char *data, const char *file, bool cuts_show);
