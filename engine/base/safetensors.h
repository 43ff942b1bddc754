/* Named float32 arrays in the safetensors format. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stddef.h>

enum { ARRAY_MAX_RANK = 8 };

typedef struct {
    char name[128];
    int rank;
    size_t sizes[ARRAY_MAX_RANK];
    size_t count; /* the product of the sizes */
    float *values;
} NamedArray;

/* Start from {0}. The file owns its arrays and its metadata. */
typedef struct {
    NamedArray *arrays;
    int count;
    json_t *positions; /* in `arrays`, by name */
    json_t *metadata;  /* strings by name, or NULL */
} ArrayFile;

/* Appends a zeroed array and returns its values, for the caller to fill. */
float *array_file_add(ArrayFile *file, const char *name, int rank, const size_t *sizes);
const NamedArray *array_file_find(const ArrayFile *file, const char *name);
void array_file_free(ArrayFile *file);

/* Hands over the arrays whose names start with `prefix`, which they lose. */
void array_file_move(ArrayFile *from, const char *prefix, ArrayFile *to);

/* Atomic. The same content gives the same bytes. Adds a SHA-256 of the arrays and the metadata. */
bool array_file_write(const ArrayFile *file, const char *path, Error *error);

/* Converts other floating types to float32. A damaged file is bad input, and leaves `file` empty. */
bool array_file_read(ArrayFile *file, const char *path, Error *error);
