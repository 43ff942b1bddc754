/* Preloaded, this lets a process on another host lock the first run's folder just as that is created. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int mkdir(const char *path, mode_t mode) {
    static int runs;
    const int status = mkdirat(AT_FDCWD, path, mode);
    if (status == 0 && strstr(path, "runs-v1/") && runs++ == 0) {
        char name[4096];
        snprintf(name, sizeof name, "%s/.lock", path);
        const int lock = open(name, O_WRONLY | O_CREAT, 0666);
        const struct timespec heartbeat = {time(NULL) + 10};
        dprintf(lock, "1 rival");
        futimens(lock, (struct timespec[]){heartbeat, heartbeat});
        close(lock);
    }
    return status;
}
