#include "data/known/known.h"

#include "data/formats/source.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_DOWNLOAD = 256 << 20 };

/* Each puts $1 in the file $2, and prints its own errors. npm knows the user's registry, proxy and
 * certificates, and runs no script of the package. */
static const char NPM[] = "npm pack \"$1\" --pack-destination \"${2%/*}\" --ignore-scripts --loglevel=error "
                          "--no-update-notifier --fetch-retries=1 </dev/null >/dev/null";

/* curl retries a busy server by itself. A broken transfer is taken up where it ended, unless the server
 * cannot do that (33). */
static const char CURL[] =
    "for try in 1 2 3 4 5; do curl --fail --location --progress-bar --retry 2 --connect-timeout 15 "
    "--speed-limit 1000 --max-filesize 256M --continue-at - --output \"$2\" \"$1\" && exit; "
    "case $? in 18 | 52 | 56 | 92) ;; 33) : >\"$2\" ;; *) break ;; esac; done; exit 1";

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static Path cache_folder(const char *set_name) {
    const char *chosen = variable("DBPC_DATA"), *cache = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    const Path standard = cache ? path_join(cache, "dbpc") : path_join(home ? home : ".", ".cache/dbpc");
    return path_join(chosen ? chosen : standard.text, set_name);
}

/* With a dash or a dot before "idx", and with or without .gz. */
static bool find_file(const char *folder, const char *wanted, Path *path) {
    for (int spelling = 0; spelling < (strstr(wanted, "-idx") ? 4 : 1); spelling++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", wanted, spelling & 1 ? ".gz" : "");
        if (spelling & 2)
            *strstr(name, "-idx") = '.';
        *path = path_join(folder, name);
        if (path_exists(path->text) && !path_is_folder(path->text))
            return true;
    }
    return false;
}

static bool find_files(const PublishedSet *set, const char *folder, Path paths[IDX_FILES]) {
    for (int i = 0; published_file(set, i); i++)
        if (!find_file(folder, published_file(set, i), &paths[i]))
            return false;
    return true;
}

bool fetch_verify(const PublishedSet *set, int index, const char *path, const char *member, FILE *copy,
                  Error *error) {
    SOURCE(source);
    Digest digest;
    return source_open(&source, path, set->archive ? "" : member, error) &&
           source_digest(&source, LARGEST_DOWNLOAD, copy, &digest, error) &&
           (strcmp(digest.hex, set->digests[index]) == 0 ||
            bad_input(error, "its SHA-256 is not that of %s's %s", set->name, published_file(set, index)));
}

static bool run_script(const char *script, const char *what, const char *file, Error *error) {
    const char *const arguments[] = {"sh", "-c", script, "dbpc", what, file, NULL};
    pid_t child;
    int status = posix_spawn(&child, "/bin/sh", NULL, NULL, (char *const *)arguments, environ);
    while (status == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return status == 0 || failure(error, "%s failed, as it says above", script == NPM ? "npm" : "curl");
}

static bool keep_if_right(const PublishedSet *set, int index, const char *path, const char *member,
                          const char *folder, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, path_join(folder, published_file(set, index)).text, error))
        return false;
    if (fetch_verify(set, index, path, member, file.stream, error))
        return atomic_commit(&file, error);
    atomic_abandon(&file);
    return false;
}

static bool is_missing(const PublishedSet *set, int index, const char *folder) {
    return !find_file(folder, published_file(set, index), &(Path){0});
}

static bool fetch_package(const PublishedSet *set, const char *folder, const char *scratch, Error *error) {
    const Path packed = path_join(scratch, set->npm_tarball);
    fprintf(stderr, "dbpc: fetching %s from npm, if it is installed\n", set->name);
    bool got = run_script(NPM, set->npm_package, packed.text, error);
    for (int i = 0; got && published_file(set, i); i++)
        if (is_missing(set, i, folder))
            got = keep_if_right(set, i, packed.text, path_join("package/data", published_file(set, i)).text,
                                folder, error);
    return placed(got, error, "%s", set->npm_package);
}

/* What has arrived stays in `parts` until it is whole, so that the next command goes on from there. */
static bool download(const PublishedSet *set, int index, const char *mirror, const char *folder,
                     const char *parts, Error *error) {
    char address[PATH_MAX], name[32];
    snprintf(address, sizeof address, "%s/%s%s", mirror, published_file(set, index),
             set->archive ? "" : ".gz");
    snprintf(name, sizeof name, "%.16s.part", digest_of(address, strlen(address)).hex);
    const Path part = path_join(parts, name);
    const bool resumes = path_exists(part.text);
    bool got = resumes && keep_if_right(set, index, part.text, NULL, folder, error); /* it may be whole */
    fprintf(stderr, "dbpc: %s %s\n", resumes ? "resuming" : "fetching", address);
    if (!got && !run_script(CURL, address, part.text, error))
        return false;
    got = got || keep_if_right(set, index, part.text, NULL, folder, error);
    const bool removed = unlink(part.text) == 0;
    return got || (resumes && removed && download(set, index, mirror, folder, parts, error));
}

static bool fetch_mirror(const PublishedSet *set, const char *mirror, const char *folder, const char *parts,
                         Error *error) {
    for (int i = 0; published_file(set, i); i++)
        if (is_missing(set, i, folder) && !download(set, i, mirror, folder, parts, error))
            return placed(false, error, "%s", mirror);
    return true;
}

static bool said_if_failed(bool got, const Error *error) {
    if (!got)
        fprintf(stderr, "dbpc: %s\n", error->message);
    return got;
}

/* The lock only saves work. Where the file system has none, each process fetches for itself from the first
 * byte, and files still appear whole. */
static bool fetch_once(const PublishedSet *set, const char *folder, Path paths[IDX_FILES], Error *error) {
    const Path scratch = path_temporary(path_join(folder, "download").text);
    if (!folder_create(scratch.text, error))
        return false;
    const int lock = open(path_join(folder, ".lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    const bool locked = fcntl(lock, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0;
    folder_sweep(folder);
    bool got = find_files(set, folder, paths);
    if (!got && set->npm_package)
        got = said_if_failed(fetch_package(set, folder, scratch.text, error), error);
    for (const char *const *mirror = set->mirrors; !got && *mirror; mirror++)
        got =
            said_if_failed(fetch_mirror(set, *mirror, folder, locked ? folder : scratch.text, error), error);
    folder_remove(scratch.text, &(Error){0});
    close(lock);
    return got && find_files(set, folder, paths);
}

bool fetch_published(const PublishedSet *set, Path paths[IDX_FILES], Error *error) {
    const Path folder = cache_folder(set->name);
    Error cause = {.message = "DBPC_OFFLINE is set"};
    if (find_files(set, folder.text, paths) ||
        (set->debian_folder && find_files(set, set->debian_folder, paths)))
        return true;
    return (!variable("DBPC_OFFLINE") && fetch_once(set, folder.text, paths, &cause)) ||
           failure(error,
                   "cannot get the data set %s: %s.\n%sPut %s%s in %s; or set DBPC_DATA to a folder that has "
                   "them in %s/",
                   set->name, cause.message, set->advice ? set->advice : "", published_file(set, 0),
                   set->archive ? "" : " and the other three files, gzipped or not,", folder.text, set->name);
}
