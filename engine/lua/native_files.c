/* "native.files": files that are whole or absent, and folders. */
#include "lua/binding.h"

#include "base/files.h"

#include <stdlib.h>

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

/* exists(path) -> boolean */
static int exists(lua_State *lua) {
    lua_pushboolean(lua, path_exists(luaL_checkstring(lua, 1)));
    return 1;
}

int open_files(lua_State *lua) {
    static const luaL_Reg functions[] = {{"read", read_whole}, {"exists", exists}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
