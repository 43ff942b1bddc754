/* "native.steps": what `dbpc regress --steps` records and checks. */
#include "lua/binding.h"

#include "run/first_steps.h"

/* take(given, direction) -> the rows of first_steps */
static int take(lua_State *lua) {
    const int direction = (int)luaL_checkinteger(lua, 2);
    const json_t *settings = check_settings(lua, 1, NULL);
    Error error = {0};
    Dataset data;
    if (!dataset_load(settings, &data, &error))
        return raise_error(lua, &error);
    json_t *rows = first_steps(settings, &data, direction, &error);
    dataset_free(&data);
    if (!rows)
        return raise_error(lua, &error);
    push_json(lua, keep_json(lua, rows));
    return 1;
}

int open_steps(lua_State *lua) {
    static const luaL_Reg functions[] = {{"take", take}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
