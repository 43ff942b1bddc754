/* Keeps two processes from working in one folder, also on hosts whose file system has no shared locks. */
#pragma once

#include "base/files.h"

#include <time.h>

typedef struct {
    int descriptor;
    timer_t heartbeat;
    Path path;
    bool was_busy; /* why it could not be taken */
} FolderLock;

/* Creates the folder, takes its lock, and clears away the temporary files of a writer that was killed.
 * A busy folder is a failure, unless the caller would rather `wait`. */
bool lock_take(FolderLock *lock, const char *folder, bool wait, Error *error);
void lock_release(FolderLock *lock);

bool lock_is_taken(const char *folder);
