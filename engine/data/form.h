/* What kind of file something is, judged by its content where the content can tell. */
#pragma once

#include "base/error.h"

typedef enum {
    FORM_OTHER,   /* nothing to do with data */
    FORM_REFUSED, /* meant as data, but not readable here */
    FORM_IDX,
    FORM_NPY,
    FORM_ZIP,
    FORM_CIFAR,
    FORM_CSV,
    FORM_PICTURE,
} Form;

/* For FORM_OTHER and FORM_REFUSED, `why` says what the file is and what to do about it. */
Form form_of(const char *path, const char *member, Error *why);
