/* "native.settings": checking settings, and the identity of the run that they describe. */
#include "lua/binding.h"

#include "run/config.h"

/* resolve(given, places?) -> every setting, converted or at its default */
static int resolve(lua_State *lua) {
    lua_settop(lua, 2);
    const json_t *given = check_json(lua, 1), *places = check_json(lua, 2);
    Error error = {0};
    const json_t *settings = keep_json(lua, config_resolve(given, places, &error));
    if (!settings)
        return raise_error(lua, &error);
    push_json(lua, settings);
    return 1;
}

/* is_known_data(name) -> whether it names a data set and not a path */
static int is_known_data(lua_State *lua) {
    lua_pushboolean(lua, dataset_is_known(luaL_checkstring(lua, 1)));
    return 1;
}

/* distance(typed, valid) -> the edits between two spellings */
static int distance(lua_State *lua) {
    lua_pushinteger(lua, spelling_distance(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2)));
    return 1;
}

int open_settings(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"resolve", resolve}, {"is_known_data", is_known_data}, {"distance", distance}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
