/* Paths, folders, and files that are either whole or absent. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdio.h>

typedef struct {
    char text[PATH_MAX];
} Path;

/* A path that is too long comes back empty, which no file operation accepts. */
Path path_join(const char *folder, const char *name);
bool path_exists(const char *path);
bool path_is_folder(const char *path);

bool folder_create(const char *path, Error *error); /* with its parents */
bool folder_remove(const char *path, Error *error); /* with its contents */

/* Makes the renames in a folder outlast a power cut, where the file system can. Files are whole either way.
 */
void folder_sync(const char *path);

/* The whole file with a zero byte after it, to be freed. Refuses one of more than `limit` bytes. */
char *file_read(const char *path, size_t limit, size_t *size, Error *error);

/* PATH.partial-HOST-PROCESS-RANDOM: a name for a file or folder that is not yet whole, which no other writer
 * has. Empty if it would be too long. */
Path path_temporary(const char *path);

/* Removes what killed writers left under such names: at once if they ran on this host, and otherwise when it
 * has lain untouched for a day. A live writer's is never removed, so this needs no lock. */
void folder_sweep(const char *folder);

/* Written under a temporary name, and renamed once it is safely on the disk. */
typedef struct {
    FILE *stream;
    Path path, temporary;
} AtomicFile;

bool atomic_open(AtomicFile *file, const char *path, Error *error);
bool atomic_commit(AtomicFile *file, Error *error); /* also reports any earlier failed write */
void atomic_abandon(AtomicFile *file);

bool file_write(const char *path, const void *bytes, size_t size, Error *error);
