#include "lua/lock.h"

#include "lua/stop.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 50000 };
static const char LOCK_FILE[] = ".lock";

/* A holder removes the file as it leaves, and a lock on a removed file guards nothing. */
static bool is_still_in_place(const FolderLock *lock) {
    struct stat held, named;
    return fstat(lock->descriptor, &held) == 0 && stat(lock->path.text, &named) == 0 &&
           held.st_ino == named.st_ino;
}

static void remove_partial_files(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("*.partial-????????????????", entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

/* fcntl and not flock, which some cluster file systems keep within one node. */
bool lock_take(FolderLock *lock, const char *folder, bool wait, Error *error) {
    if (!folder_create(folder, error))
        return false;
    lock->path = path_join(folder, LOCK_FILE);
    for (;;) {
        lock->descriptor = open(lock->path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->descriptor < 0)
            return failure(error, "cannot write in %s: %s", folder, strerror(errno));
        const bool locked = fcntl(lock->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
        /* With no locks at all, work may be done twice, but every file is still whole. */
        if (!locked && errno != EAGAIN && errno != EACCES)
            return true;
        if (locked && is_still_in_place(lock)) {
            remove_partial_files(folder);
            return true;
        }
        close(lock->descriptor);
        if (!locked && (!wait || stop_requested()))
            return failure(error, "another process is working in %s", folder);
        usleep(RETRY_MICROSECONDS);
    }
}

void lock_release(FolderLock *lock) {
    unlink(lock->path.text);
    close(lock->descriptor);
}

bool lock_is_taken(const char *folder) {
    const int descriptor = open(path_join(folder, LOCK_FILE).text, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct flock holder = {.l_type = F_WRLCK};
    const bool taken = fcntl(descriptor, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    close(descriptor);
    return taken;
}
