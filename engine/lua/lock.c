/* Whoever creates the file .lock holds the folder, since O_EXCL works across hosts where locks may not. The
 * holder writes its host and process id there, locks it with fcntl, and touches it every few seconds. Those
 * three tell others whether it is still alive. */
#include "lua/lock.h"

#include "lua/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 20000, HEARTBEAT_SECONDS = 3, SILENCE_SECONDS = 45, SIGNING_SECONDS = 2 };
static const char LOCK_FILE[] = ".lock";

typedef enum { HOLDER_GONE, HOLDER_ALIVE, HOLDER_UNKNOWN } Holder;

static bool process_is_alive(long id) {
    char path[64], state = 'Z';
    snprintf(path, sizeof path, "/proc/%ld/stat", id);
    FILE *status = fopen(path, "re");
    const bool alive = status && fscanf(status, "%*d (%*[^)]) %c", &state) == 1 && state != 'Z';
    if (status)
        fclose(status);
    return alive;
}

/* Where fcntl works, this also keeps others from judging the holder until the descriptor is closed. */
static Holder holder_of(int descriptor, time_t *touched) {
    if (fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
        (errno == EAGAIN || errno == EACCES))
        return HOLDER_ALIVE;
    struct stat status = {0};
    struct utsname here;
    char signature[sizeof here.nodename + 32] = "", *host;
    const bool is_signed = read(descriptor, signature, sizeof signature - 1) > 0;
    fstat(descriptor, &status);
    uname(&here);
    *touched = status.st_mtime;
    if (llabs(time(NULL) - *touched) > (is_signed ? SILENCE_SECONDS : SIGNING_SECONDS))
        return HOLDER_GONE;
    const long id = strtol(signature, &host, 10);
    const bool is_here = host[0] == ' ' && strcmp(host + 1, here.nodename) == 0;
    return is_here && !process_is_alive(id) ? HOLDER_GONE : HOLDER_UNKNOWN;
}

/* Another user's can only be read, which leaves its signature and its age to go by. */
static int open_lock_file(const char *path) {
    const int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    return descriptor < 0 && errno == EACCES ? open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : descriptor;
}

/* False if the file is there to stay. */
static bool remove_if_still_named(int descriptor, const char *path) {
    struct stat held, named;
    const bool is_named =
        fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
    return !is_named || unlink(path) == 0 || errno == ENOENT;
}

static void touch(int number, siginfo_t *signal, void *context) {
    (void)number, (void)context;
    const int before = errno;
    futimens(signal->si_value.sival_int, NULL);
    errno = before;
}

static bool hold(FolderLock *lock, Error *error) {
    struct utsname here;
    uname(&here);
    fcntl(lock->descriptor, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK});
    /* On a full disk it stays unsigned, and the first real write reports that. */
    dprintf(lock->descriptor, "%d %s", getpid(), here.nodename);
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = touch, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    struct sigevent beat = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN, .sigev_value.sival_int = lock->descriptor};
    if (timer_create(CLOCK_MONOTONIC, &beat, &lock->heartbeat) != 0) {
        failure(error, "cannot keep %s fresh: %s", lock->path.text, strerror(errno));
        unlink(lock->path.text);
        close(lock->descriptor);
        return false;
    }
    const struct timespec interval = {.tv_sec = HEARTBEAT_SECONDS};
    timer_settime(lock->heartbeat, 0, &(struct itimerspec){interval, interval}, NULL);
    return true;
}

bool lock_take(FolderLock *lock, const char *folder, bool wait, Error *error) {
    lock->was_busy = false;
    if (!folder_create(folder, error))
        return false;
    lock->path = path_join(folder, LOCK_FILE);
    const time_t began = time(NULL);
    while ((lock->descriptor = open(lock->path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0) {
        const bool exists = errno == EEXIST;
        const int other = exists ? open_lock_file(lock->path.text) : -1;
        if (other < 0 && exists && errno == ENOENT)
            continue;
        if (other < 0)
            return failure(error, "cannot write in %s: %s", folder, strerror(errno));
        time_t touched = 0;
        const Holder holder = holder_of(other, &touched);
        const bool stuck = holder == HOLDER_GONE && !remove_if_still_named(other, lock->path.text);
        close(other);
        if (stuck)
            return failure(error, "cannot remove %s, which a killed process left", lock->path.text);
        const bool busy = holder == HOLDER_ALIVE || (holder == HOLDER_UNKNOWN && touched > began);
        lock->was_busy = busy && !wait;
        if (lock->was_busy || (holder != HOLDER_GONE && stop_requested()))
            return failure(error, "another process is working in %s", folder);
        if (holder != HOLDER_GONE)
            usleep(RETRY_MICROSECONDS);
    }
    if (!hold(lock, error))
        return false;
    folder_sweep(folder);
    return true;
}

void lock_release(FolderLock *lock) {
    timer_delete(lock->heartbeat);
    remove_if_still_named(lock->descriptor, lock->path.text);
    close(lock->descriptor);
}

bool lock_is_taken(const char *folder) {
    const int descriptor = open_lock_file(path_join(folder, LOCK_FILE).text);
    if (descriptor < 0)
        return false;
    time_t touched;
    const bool taken = holder_of(descriptor, &touched) != HOLDER_GONE;
    close(descriptor);
    return taken;
}
