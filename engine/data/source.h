/* The decoded bytes of a file, gzipped or not whatever its name, or of one member of an archive.
 * Messages from here do not name the file: the caller puts its name in front. */
#pragma once

#include "base/digest.h"
#include "base/error.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    struct gzFile_s *file;
    struct archive *archive;
    size_t most_bytes; /* no more can come out of it, so a header that claims more is wrong */
} Source;

/* `member` is NULL for the file itself. Only a source that opened is closed. */
bool source_open(Source *source, const char *path, const char *member, Error *error);
void source_close(Source *source);

/* `got` falls short of `size` only at the end. */
bool source_read_some(Source *source, void *bytes, size_t size, size_t *got, Error *error);
bool source_read(Source *source, void *bytes, size_t size, Error *error);

/* Checks that nothing is left, which is also when a compressed stream's checksum is tested. */
bool source_finish(Source *source, Error *error);

/* The SHA-256 of the decoded bytes, which also go to `copy` unless it is NULL. */
bool source_digest(const char *path, const char *member, size_t limit, FILE *copy, Digest *digest,
                   Error *error);

/* The names of an archive's members, as an array. */
json_t *source_members(const char *path, Error *error);
