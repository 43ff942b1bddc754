/* The files that the build puts inside the program: the Lua library, presets, plots and quoted figures. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* its path in the source tree */
    const char *bytes;
    size_t size;
} EmbeddedFile;

/* Ends with {0}. */
extern const EmbeddedFile embedded_files[];
