/* From the bytes of one file to images and labels. Messages from here do not name the file. On failure the
 * caller still frees the part. */
#pragma once

#include "data/core/reading.h"
#include "data/formats/source.h"

typedef enum {
    FORM_OTHER,   /* nothing to do with data */
    FORM_HIDDEN,  /* or litter: never opened */
    FORM_REFUSED, /* meant as data, but not readable here */
    FORM_IDX,
    FORM_NPY,
    FORM_ZIP,
    FORM_CIFAR,
    FORM_TEXT,
    FORM_JSON, /* text that is no table */
    FORM_PICTURE,
    FORM_OTHER_PICTURE,
} Form;

/* Judges by content. `why` says what the file is, for a reader that cannot use it. */
Form form_of(const char *path, const char *member, Error *why);

/* PNG and JPEG, upright. Has one channel if every pixel is grey, and otherwise three. To be freed. */
uint8_t *picture_read(Reading *reading, const char *path, Shape *shape, Error *error);
uint8_t *picture_decode(Reading *reading, void *bytes, size_t size, Shape *shape, Error *error);

/* CIFAR's binary batches: records of a label (CIFAR-100: a coarse and a fine one) and three 32x32 planes.
 * They join those that are in `part`. */
bool cifar_read(Reading *reading, Source *source, const char *name, Images *part, Error *error);

/* A text table with one image in each row. */
bool table_read(Reading *reading, const char *path, Images *part, Error *error);
bool table_holds_images(const char *path);

/* IDX and NumPy files are a header, then the numbers of one array. */
enum { HEADER_MAX_RANK = 8 };

typedef struct {
    char kind;    /* 'u', 'i' or 'f', as in NumPy */
    size_t width; /* of a number, in bytes */
    bool is_idx, big_endian, column_major;
    int rank;
    size_t sizes[HEADER_MAX_RANK];
} ArrayHeader;

bool array_read_header(Source *source, ArrayHeader *header, Error *error);

/* Reads images into `part`, or the labels of those in it: a number each, a one-hot row, or QMNIST's row. */
bool array_read(Reading *reading, Source *source, bool labels, Images *part, Error *error);
