#include "base/files.h"

#include "base/digest.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PARTIAL ".partial-"

Path path_join(const char *folder, const char *name) {
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_create(const char *path, Error *error) {
    Path partial = path_join(path, "");
    if (!path[0] || !partial.text[0])
        return bad_input(error, "a folder's name is empty or too long");
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial.text, 0777) != 0 && errno != EEXIST)
            return failure(error, "cannot create the folder %s: %s", partial.text, strerror(errno));
        if (!path_is_folder(partial.text))
            return bad_input(error, "%s is not a folder", partial.text);
        *slash = '/';
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

bool folder_remove(const char *path, Error *error) {
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        return failure(error, "cannot remove %s: %s", path, strerror(errno));
    return true;
}

static char *read_open_file(FILE *stream, const char *path, size_t limit, size_t *size, Error *error) {
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode)) {
        bad_input(error, "%s is not a plain file", path);
        return NULL;
    }
    *size = (size_t)status.st_size;
    if (*size > limit) {
        bad_input(error, "%s has %zu bytes, and the limit is %zu", path, *size, limit);
        return NULL;
    }
    char *bytes = allocate(*size + 1, 1);
    if (fread(bytes, 1, *size, stream) != *size) {
        failure(error, "cannot read all of %s", path);
        free(bytes);
        return NULL;
    }
    return bytes;
}

char *file_read(const char *path, size_t limit, size_t *size, Error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        bad_input(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char *bytes = read_open_file(stream, path, limit, size, error);
    fclose(stream);
    return bytes;
}

/* Processes that share this see the same process ids. Containers on one host do not. */
static unsigned host_mark(void) {
    struct {
        char boot[40];
        ino_t process_space;
    } host = {0};
    FILE *boot = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!boot || !fgets(host.boot, sizeof host.boot, boot))
        gethostname(host.boot, sizeof host.boot);
    if (boot)
        fclose(boot);
    struct stat status;
    host.process_space = stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
    unsigned mark;
    sscanf(digest_of(&host, sizeof host).hex, "%8x", &mark);
    return mark;
}

Path path_temporary(const char *path) {
    Path temporary;
    unsigned unique;
    if (getentropy(&unique, sizeof unique) != 0 ||
        snprintf(temporary.text, PATH_MAX, "%s" PARTIAL "%08x-%08x-%08x", path, host_mark(),
                 (unsigned)getpid(), unique) >= PATH_MAX)
        temporary.text[0] = '\0';
    return temporary;
}

static bool is_abandoned(const char *path, const char *suffix) {
    enum { DAY = 24 * 60 * 60, SUFFIX_LENGTH = 26, RELEASED_SUFFIX_LENGTH = 16 };
    const size_t length = strspn(suffix, "0123456789abcdef-");
    if (suffix[length] || (length != SUFFIX_LENGTH && length != RELEASED_SUFFIX_LENGTH))
        return false;
    unsigned host, process;
    if (sscanf(suffix, "%8x-%8x-", &host, &process) == 2 && host == host_mark())
        return kill((pid_t)process, 0) != 0 && errno == ESRCH;
    struct stat status;
    return lstat(path, &status) == 0 && time(NULL) - status.st_mtime > DAY;
}

void folder_sweep(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *mark = strstr(entry->d_name, PARTIAL);
        const Path path = path_join(folder, entry->d_name);
        if (mark && is_abandoned(path.text, mark + strlen(PARTIAL)))
            folder_remove(path.text, &(Error){0});
    }
    closedir(listing);
}

bool atomic_open(AtomicFile *file, const char *path, Error *error) {
    file->temporary = path_temporary(path);
    if (!file->temporary.text[0])
        return bad_input(error, "the path %.200s... is too long", path);
    snprintf(file->path.text, PATH_MAX, "%s", path);
    file->stream = fopen(file->temporary.text, "wbxe");
    return file->stream || failure(error, "cannot write %s: %s", path, strerror(errno));
}

void folder_sync(const char *path) {
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool atomic_commit(AtomicFile *file, Error *error) {
    bool written = fflush(file->stream) == 0 && !ferror(file->stream) && fsync(fileno(file->stream)) == 0;
    written = fclose(file->stream) == 0 && written;
    if (!written || rename(file->temporary.text, file->path.text) != 0) {
        failure(error, "cannot write %s: %s", file->path.text, strerror(errno));
        unlink(file->temporary.text);
        return false;
    }
    return true;
}

void atomic_abandon(AtomicFile *file) {
    fclose(file->stream);
    unlink(file->temporary.text);
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path, error))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return atomic_commit(&file, error);
}
