/* "native.metrics": the table of metrics, so that the harness need know none by name. */
#include "lua/binding.h"

#include "run/metric_table.h"

/* describe(name, settings?) -> its row, or nil if it is not built in. The settings decide some units. */
static int describe(lua_State *lua) {
    int number;
    const MetricKind *kind = metric_find(luaL_checkstring(lua, 1), &number);
    const json_t *settings = kind && kind->unit_from && !lua_isnoneornil(lua, 2) ? check_json(lua, 2) : NULL;
    if (kind)
        push_json(lua, keep_json(lua, metric_describe(kind, number, settings)));
    else
        lua_pushnil(lua);
    return 1;
}

/* list() -> every row, with N in place of a number in a name */
static int list(lua_State *lua) {
    json_t *rows = keep_json(lua, json_array());
    for (const MetricKind *const *table = metric_tables; *table; table++)
        for (const MetricKind *kind = *table; kind->name; kind++)
            json_array_append_new(rows, metric_describe(kind, -1, NULL));
    push_json(lua, rows);
    return 1;
}

int open_metrics(lua_State *lua) {
    static const luaL_Reg functions[] = {{"describe", describe}, {"list", list}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
