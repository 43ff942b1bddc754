/* Between Lua values and JSON. */
#include "lua/binding.h"

#include <math.h>

enum { DEEPEST_TABLE = 16 };

int raise_error(lua_State *lua, const Error *error) {
    lua_createtable(lua, 0, 2);
    lua_pushinteger(lua, error->kind);
    lua_setfield(lua, -2, "status");
    lua_pushstring(lua, error->message);
    lua_setfield(lua, -2, "message");
    return lua_error(lua);
}

void push_json(lua_State *lua, const json_t *value) {
    luaL_checkstack(lua, 3, "JSON is nested too deeply");
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        lua_createtable(lua, 0, (int)json_object_size(value));
        json_object_foreach((json_t *)value, key, item) {
            push_json(lua, item);
            lua_setfield(lua, -2, key);
        }
    } else if (json_is_array(value)) {
        lua_createtable(lua, (int)json_array_size(value), 0);
        json_array_foreach(value, index, item) {
            push_json(lua, item);
            lua_rawseti(lua, -2, (lua_Integer)index + 1);
        }
    } else if (json_is_string(value))
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        lua_pushinteger(lua, json_integer_value(value));
    else if (json_is_real(value))
        lua_pushnumber(lua, json_real_value(value));
    else if (json_is_boolean(value))
        lua_pushboolean(lua, json_is_true(value));
    else
        lua_pushnil(lua);
}

static int release_json(lua_State *lua) {
    json_decref(*(json_t **)lua_touserdata(lua, 1));
    return 0;
}

void release_with(lua_State *lua, const char *type, const char *event, lua_CFunction release) {
    if (luaL_newmetatable(lua, type)) {
        lua_pushcfunction(lua, release);
        lua_setfield(lua, -2, event);
    }
    lua_setmetatable(lua, -2);
}

void close_with(lua_State *lua, const char *type, lua_CFunction release) {
    release_with(lua, type, "__close", release);
    lua_toclose(lua, -1);
}

json_t *keep_json(lua_State *lua, json_t *value) {
    *(json_t **)lua_newuserdatauv(lua, sizeof value, 0) = value;
    close_with(lua, "json", release_json);
    return value;
}

static json_t *to_json(lua_State *lua, int index, int depth, Error *error);

static json_t *list_to_json(lua_State *lua, int index, int depth, Error *error) {
    lua_Integer entries = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        entries++;
    json_auto_t *list = json_array();
    for (lua_Integer i = 1; i <= entries; i++) {
        if (lua_rawgeti(lua, index, i) == LUA_TNIL) {
            bad_input(error, "a list has a gap, or names among its items");
            return NULL;
        }
        if (json_array_append_new(list, to_json(lua, lua_gettop(lua), depth + 1, error)) != 0)
            return NULL;
        lua_pop(lua, 1);
    }
    return json_incref(list);
}

static json_t *record_to_json(lua_State *lua, int index, int depth, Error *error) {
    json_auto_t *record = json_object();
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING) {
            bad_input(error, "a list has a gap, or names among its items");
            return NULL;
        }
        const int value = lua_gettop(lua);
        const char *key = lua_tostring(lua, -2);
        if (json_object_set_new_nocheck(record, key, to_json(lua, value, depth + 1, error)) != 0) {
            error_place(error, "%s", key);
            return NULL;
        }
    }
    return json_incref(record);
}

/* An empty table becomes an object. A failure may leave items on the stack. */
static json_t *to_json(lua_State *lua, int index, int depth, Error *error) {
    switch (lua_type(lua, index)) {
    case LUA_TNIL:
        return json_null();
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(lua, index));
    case LUA_TSTRING:
        return json_string_nocheck(lua_tostring(lua, index));
    case LUA_TNUMBER:
        if (lua_isinteger(lua, index))
            return json_integer(lua_tointeger(lua, index));
        if (isfinite(lua_tonumber(lua, index)))
            return json_real(lua_tonumber(lua, index));
        bad_input(error, "the number is not finite");
        return NULL;
    case LUA_TTABLE:
        if (depth < DEEPEST_TABLE && lua_checkstack(lua, 3))
            return (lua_rawlen(lua, index) ? list_to_json : record_to_json)(lua, index, depth, error);
        bad_input(error, "tables are nested too deeply");
        return NULL;
    default:
        bad_input(error, "a %s cannot be a value here", luaL_typename(lua, index));
        return NULL;
    }
}

json_t *check_json(lua_State *lua, int index) {
    Error error = {0};
    json_t *value = to_json(lua, lua_absindex(lua, index), 0, &error);
    if (!value)
        raise_error(lua, &error);
    return keep_json(lua, value);
}
