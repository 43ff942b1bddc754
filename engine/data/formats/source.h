/* The decoded bytes of a file, gzipped or not whatever its name, or of one member of an archive. */
#pragma once

#include "base/digest.h"
#include "base/error.h"

#include <stdio.h>

typedef struct {
    struct gzFile_s *file;
    struct archive *archive;
    size_t size; /* of the file or the member */
    bool packed; /* if so, more than `size` bytes may come out */
} Source;

/* Declares a source that is closed when it goes out of scope. */
#define SOURCE(name) __attribute__((cleanup(source_close))) Source name = {0}

/* `member` is NULL for the file itself, and empty for the file as it is stored, not decoded. */
bool source_open(Source *source, const char *path, const char *member, Error *error);
void source_close(Source *source);

/* Opens a zip or tar archive before its first member. After the last, `name` is NULL. */
bool source_open_archive(Source *source, const char *path, bool raw, Error *error);
bool source_next_member(Source *source, const char **name, Error *error);

/* `got` falls short of `size` only at the end. */
bool source_read_some(Source *source, void *bytes, size_t size, size_t *got, Error *error);
bool source_read(Source *source, void *bytes, size_t size, Error *error);

/* Checks that nothing is left, which is also when a compressed stream's checksum is tested. */
bool source_finish(Source *source, Error *error);

/* The SHA-256 of the decoded bytes, which also go to `copy` unless it is NULL. */
bool source_digest(Source *source, size_t limit, FILE *copy, Digest *digest, Error *error);
