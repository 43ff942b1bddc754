#include "data/folder.h"

#include "base/files.h"
#include "data/limits.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    json_t *files;
    size_t root_length;
    int entries;
} Walk;

static int is_wanted(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strncmp(entry->d_name, "~$", 2) != 0 &&
           strcmp(entry->d_name, "dbpc-sheet.png") != 0 && strcmp(entry->d_name, "__MACOSX") != 0;
}

/* A run that is kept beside its data must not change the data. */
static bool is_our_output(const char *folder) {
    return path_exists(path_join(folder, "run.json").text) ||
           path_exists(path_join(folder, "study.json").text) ||
           path_exists(path_join(folder, "metrics.csv").text);
}

static bool walk_folder(Walk *walk, const char *folder, int depth, Error *error);

static bool visit(Walk *walk, const char *path, int depth, Error *error) {
    if (++walk->entries > MOST_FOLDER_ENTRIES)
        return bad_input(error, "%s is past the limit of %d files and folders", path, MOST_FOLDER_ENTRIES);
    struct stat status;
    if (stat(path, &status) != 0)
        return bad_input(error, "%s: cannot read it: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return is_our_output(path) || walk_folder(walk, path, depth + 1, error);
    if (S_ISREG(status.st_mode))
        json_array_append_new(walk->files, json_string_nocheck(path + walk->root_length));
    return true;
}

static bool walk_folder(Walk *walk, const char *folder, int depth, Error *error) {
    if (depth > DEEPEST_FOLDER)
        return bad_input(error, "%s is past the limit of %d nested folders", folder, DEEPEST_FOLDER);
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_wanted, versionsort);
    if (count < 0)
        return bad_input(error, "%s: cannot read it: %s", folder, strerror(errno));
    bool walked = true;
    for (int i = 0; i < count; i++) {
        const Path path = path_join(folder, entries[i]->d_name);
        walked = walked && visit(walk, path.text, depth, error);
        free(entries[i]);
    }
    free(entries);
    return walked;
}

json_t *folder_list(const char *folder, Error *error) {
    json_auto_t *files = json_array();
    Walk walk = {.files = files, .root_length = strlen(folder) + 1};
    return walk_folder(&walk, folder, 0, error) ? json_incref(files) : NULL;
}
