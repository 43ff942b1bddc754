/* Keeps two processes from working in one folder. The system drops the lock if its holder dies. */
#pragma once

#include "base/files.h"

typedef struct {
    int descriptor;
    Path path;
} FolderLock;

/* Creates the folder, takes its lock, and clears away the temporary files of a writer that was killed.
 * A busy folder is a failure, unless the caller would rather `wait`. */
bool lock_take(FolderLock *lock, const char *folder, bool wait, Error *error);
void lock_release(FolderLock *lock);

bool lock_is_taken(const char *folder);
