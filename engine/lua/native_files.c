/* "native.files": files that are whole or absent, folders, and their locks. */
#include "lua/binding.h"

#include "base/digest.h"
#include "lua/lock.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 256 << 20 };

/* read(path, limit?) -> its bytes */
static int read_whole(lua_State *lua) {
    Error error = {0};
    size_t size;
    char *bytes = file_read(luaL_checkstring(lua, 1), luaL_optinteger(lua, 2, LARGEST_FILE), &size, &error);
    if (!bytes)
        return raise_error(lua, &error);
    lua_pushlstring(lua, bytes, size);
    free(bytes);
    return 1;
}

/* write(path, bytes) */
static int write_whole(lua_State *lua) {
    Error error = {0};
    size_t size;
    const char *bytes = luaL_checklstring(lua, 2, &size);
    return file_write(luaL_checkstring(lua, 1), bytes, size, &error) ? 0 : raise_error(lua, &error);
}

/* exists(path) -> boolean */
static int exists(lua_State *lua) {
    lua_pushboolean(lua, path_exists(luaL_checkstring(lua, 1)));
    return 1;
}

/* is_folder(path) -> boolean */
static int is_folder(lua_State *lua) {
    lua_pushboolean(lua, path_is_folder(luaL_checkstring(lua, 1)));
    return 1;
}

/* size(path) -> its bytes, or 0 if it is absent */
static int size_of(lua_State *lua) {
    struct stat status;
    lua_pushinteger(lua, stat(luaL_checkstring(lua, 1), &status) == 0 ? status.st_size : 0);
    return 1;
}

/* modified(path) -> when, in seconds; 0 if it is absent */
static int modified(lua_State *lua) {
    struct stat status;
    lua_pushinteger(lua, stat(luaL_checkstring(lua, 1), &status) == 0 ? status.st_mtime : 0);
    return 1;
}

static bool copy_stream(FILE *source, const char *from, const char *to, Error *error) {
    AtomicFile file;
    if (!atomic_open(&file, to, error))
        return false;
    char block[1 << 16];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, source);
        fwrite(block, 1, size, file.stream);
    }
    struct stat status;
    if (ferror(source) || fstat(fileno(source), &status) != 0) {
        atomic_abandon(&file);
        return failure(error, "cannot read all of %s", from);
    }
    fflush(file.stream); /* the commit reports a failure */
    futimens(fileno(file.stream), (struct timespec[]){status.st_atim, status.st_mtim});
    return atomic_commit(&file, error);
}

/* copy(from, to), with its time */
static int copy(lua_State *lua) {
    Error error = {0};
    const char *from = luaL_checkstring(lua, 1), *to = luaL_checkstring(lua, 2);
    FILE *source = fopen(from, "rbe");
    const bool copied = source ? copy_stream(source, from, to, &error)
                               : failure(&error, "cannot read %s: %s", from, strerror(errno));
    if (source)
        fclose(source);
    return copied ? 0 : raise_error(lua, &error);
}

static int is_entry(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* list(folder) -> the sorted names in it; none if it is absent */
static int list(lua_State *lua) {
    const char *folder = luaL_checkstring(lua, 1);
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_entry, alphasort);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR) {
        Error error = {0};
        failure(&error, "cannot list %s: %s", folder, strerror(errno));
        return raise_error(lua, &error);
    }
    lua_newtable(lua);
    for (int i = 0; i < count; i++) {
        lua_pushstring(lua, entries[i]->d_name);
        lua_rawseti(lua, -2, i + 1);
        free(entries[i]);
    }
    free(entries);
    return 1;
}

/* rename(from, to) */
static int rename_path(lua_State *lua) {
    const char *from = luaL_checkstring(lua, 1), *to = luaL_checkstring(lua, 2);
    if (rename(from, to) == 0)
        return 0;
    Error error = {0};
    failure(&error, "cannot move %s to %s: %s", from, to, strerror(errno));
    return raise_error(lua, &error);
}

/* temporary(path) -> a name beside it, for what is not yet whole */
static int temporary(lua_State *lua) {
    const Path path = path_temporary(luaL_checkstring(lua, 1));
    lua_pushstring(lua, path.text);
    return 1;
}

/* create_folder(path), with its parents */
static int create_folder(lua_State *lua) {
    Error error = {0};
    return folder_create(luaL_checkstring(lua, 1), &error) ? 0 : raise_error(lua, &error);
}

/* remove_folder(path), with its contents */
static int remove_folder(lua_State *lua) {
    Error error = {0};
    return folder_remove(luaL_checkstring(lua, 1), &error) ? 0 : raise_error(lua, &error);
}

/* absolute(path) -> the same existing file, from the root */
static int absolute(lua_State *lua) {
    Path path;
    if (!realpath(luaL_checkstring(lua, 1), path.text))
        return luaL_fileresult(lua, 0, lua_tostring(lua, 1));
    lua_pushstring(lua, path.text);
    return 1;
}

/* digest(bytes) -> their SHA-256 in hexadecimal */
static int digest(lua_State *lua) {
    size_t size;
    const char *bytes = luaL_checklstring(lua, 1, &size);
    const Digest sum = digest_of(bytes, size);
    lua_pushstring(lua, sum.hex);
    return 1;
}

static int unlock(lua_State *lua) {
    lock_release(lua_touserdata(lua, 1));
    return 0;
}

/* lock(folder) -> a value for a <close> variable, once the folder is free */
static int lock(lua_State *lua) {
    Error error = {0};
    const char *folder = luaL_checkstring(lua, 1);
    if (!lock_take(lua_newuserdatauv(lua, sizeof(FolderLock), 0), folder, true, &error))
        return raise_error(lua, &error);
    if (luaL_newmetatable(lua, "lock")) {
        lua_pushcfunction(lua, unlock);
        lua_setfield(lua, -2, "__close");
    }
    lua_setmetatable(lua, -2);
    return 1;
}

/* is_locked(folder) -> whether another process works in it */
static int is_locked(lua_State *lua) {
    lua_pushboolean(lua, lock_is_taken(luaL_checkstring(lua, 1)));
    return 1;
}

int open_files(lua_State *lua) {
    static const luaL_Reg functions[] = {{"read", read_whole},
                                         {"write", write_whole},
                                         {"exists", exists},
                                         {"is_folder", is_folder},
                                         {"size", size_of},
                                         {"list", list},
                                         {"modified", modified},
                                         {"copy", copy},
                                         {"rename", rename_path},
                                         {"temporary", temporary},
                                         {"create_folder", create_folder},
                                         {"remove_folder", remove_folder},
                                         {"absolute", absolute},
                                         {"digest", digest},
                                         {"lock", lock},
                                         {"is_locked", is_locked},
                                         {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
