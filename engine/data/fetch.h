/* Finding, and if need be fetching, the files of a published set. */
#pragma once

#include "base/digest.h"
#include "base/files.h"

enum { PUBLISHED_FILES = 4 };

/* Training images, training labels, test images, test labels. */
extern const char *const published_names[PUBLISHED_FILES];

typedef struct {
    const char *name;
    Digest hash;                     /* Dataset.hash */
    Digest digests[PUBLISHED_FILES]; /* of the decoded files */
    const char *debian_package, *debian_folder;
    const char *npm_package, *npm_tarball; /* with the files in package/data */
    const char *mirrors[3];                /* of NAME.gz; ends with NULL */
} PublishedSet;

/* Looks under DBPC_DATA, then in a package, then on the mirrors. What it fetches, it checks and keeps under
 * DBPC_DATA; files that are there already are neither checked nor replaced. */
bool fetch_published(const PublishedSet *set, Path paths[PUBLISHED_FILES], Error *error);

/* Whether the file, or the archive's member, is the set's index-th. It is also written to `copy`, unless
 * NULL. */
bool fetch_verify(const PublishedSet *set, int index, const char *path, const char *member, FILE *copy,
                  Error *error);
