/* IDX and NumPy files: a header, then the numbers of one array. */
#pragma once

#include "data/reading.h"
#include "data/source.h"

enum { HEADER_MAX_RANK = 8 };

typedef struct {
    char kind;    /* 'u', 'i' or 'f', as in NumPy */
    size_t width; /* of a number, in bytes */
    bool big_endian, column_major;
    int rank;
    size_t sizes[HEADER_MAX_RANK];
} ArrayHeader;

bool idx_read_header(Source *source, ArrayHeader *header, Error *error);
bool npy_read_header(Source *source, ArrayHeader *header, Error *error);

/* Both read the rest of the source. On failure the caller still frees `part`. */
bool array_read_images(Reading *reading, Source *source, const ArrayHeader *header, Part *part, Error *error);

/* For the images in `part`: one number each, a one-hot row, or a row of QMNIST's. */
bool array_read_labels(Reading *reading, Source *source, const ArrayHeader *header, Part *part, Error *error);
