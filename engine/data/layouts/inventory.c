#include "data/layouts/layouts.h"

#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

bool (*inventory_ignores)(const char *path, bool is_folder);

const char *inventory_keep(Inventory *inventory, const char *text, size_t length) {
    return memcpy(arena_allocate(inventory->text, length + 1), text, length);
}

static Item *add_item(Inventory *inventory, const char *path, Form form) {
    if ((inventory->count & (inventory->count - 1)) == 0)
        inventory->items = reallocate(inventory->items, 2 * (size_t)inventory->count + 1, sizeof(Item));
    Item *item = &inventory->items[inventory->count++];
    path = inventory_keep(inventory, path, strlen(path));
    *item = (Item){.path = path, .name = path + inventory->root_length, .file = path, .form = form};
    return item;
}

static bool add_arrays(Inventory *inventory, const char *path, Error *error) {
    SOURCE(source);
    if (!source_open_archive(&source, path, false, error))
        return false;
    const int before = inventory->count;
    const char *member, *file = inventory_keep(inventory, path, strlen(path));
    bool read;
    while ((read = source_next_member(&source, &member, error)) && member) {
        if (inventory->count - before == MOST_DATA_FILES)
            return bad_input(error, "it is past the limit of %d arrays", MOST_DATA_FILES);
        const Path inner = path_join(path, member);
        if (inner.text[0] && name_has_extension(member, "npy")) {
            Item *item = add_item(inventory, inner.text, FORM_NPY);
            item->file = file;
            item->member = item->path + strlen(path) + 1;
        }
    }
    if (read && inventory->count == before)
        return bad_input(error, "a zip file with no NumPy arrays; unpack it, or save a spreadsheet as CSV");
    return read;
}

/* What is named as a picture is not opened twice: its reader finds out what it really is. */
static bool add_file(Inventory *inventory, const char *path, Error *error) {
    const Form form = name_has_extension(path, "png jpg jpeg") ? FORM_PICTURE : form_of(path, NULL, error);
    if (form == FORM_ZIP && (inventory->alone || name_has_extension(path, "npz npy")))
        return placed(add_arrays(inventory, path, error), error, "%s", path);
    return add_item(inventory, path, form);
}

static bool add_folder(Inventory *inventory, const char *folder, int depth, Error *error);

static bool visit(Inventory *inventory, const char *path, int type, int depth, Error *error) {
    const char *name = name_last_part(path);
    const bool hidden = name[0] == '.' || strncmp(name, "~$", 2) == 0 || strcmp(name, "__MACOSX") == 0;
    struct stat status = {.st_mode = DTTOIF(type)};
    if (inventory->count == MOST_FOLDER_ENTRIES)
        return bad_input(error, "%s is past the limit of %d files", path, MOST_FOLDER_ENTRIES);
    if (!hidden && (type == DT_LNK || type == DT_UNKNOWN) && stat(path, &status) != 0)
        return bad_input(error, "%s: cannot read it: %s", path, strerror(errno));
    if (inventory_ignores && inventory_ignores(path, S_ISDIR(status.st_mode)))
        return true;
    if (!hidden && S_ISDIR(status.st_mode))
        return add_folder(inventory, path, depth + 1, error);
    return !hidden && S_ISREG(status.st_mode) ? add_file(inventory, path, error)
                                              : !!add_item(inventory, path, FORM_HIDDEN);
}

static bool add_folder(Inventory *inventory, const char *folder, int depth, Error *error) {
    if (depth > DEEPEST_FOLDER)
        return bad_input(error, "%s is past the limit of %d nested folders", folder, DEEPEST_FOLDER);
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return bad_input(error, "%s: cannot read it: %s", folder, strerror(errno));
    bool walked = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (walked && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            const Path path = path_join(folder, name);
            walked = path.text[0] ? visit(inventory, strcmp(folder, ".") == 0 ? name : path.text,
                                          entries[i]->d_type, depth, error)
                                  : bad_input(error, "a path in %.200s... is too long", folder);
        }
        free(entries[i]);
    }
    free(entries);
    return walked;
}

bool inventory_take(const char *path, Inventory *inventory, Error *error) {
    *inventory = (Inventory){.path = path, .alone = !path_is_folder(path), .text = arena_create()};
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    const char *top = inventory_keep(inventory, path, length);
    inventory->root_length = inventory->alone        ? (size_t)(name_last_part(top) - top)
                             : strcmp(top, ".") != 0 ? length + 1
                                                     : 0;
    return inventory->alone ? add_file(inventory, top, error) : add_folder(inventory, top, 0, error);
}

void inventory_free(Inventory *inventory) {
    free(inventory->items);
    arena_destroy(inventory->text);
}
