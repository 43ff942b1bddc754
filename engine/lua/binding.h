/* What the C modules of the Lua library share. A Lua error jumps over C frames, so a binding releases
 * what it holds before it raises one, or lets Lua own it. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <lauxlib.h>
#include <lua.h>

/* Raises {status = 1 or 2, message = ...}. */
int raise_error(lua_State *lua, const Error *error);

void push_json(lua_State *lua, const json_t *value);

/* Gives the userdata on top of the stack a type, whose `event` ("__gc" or "__close") calls `release`. */
void release_with(lua_State *lua, const char *type, const char *event, lua_CFunction release);

/* Has it released when the binding returns or fails. */
void close_with(lua_State *lua, const char *type, lua_CFunction release);

/* Returns `value`, held by a new slot on the stack until the binding returns or fails. */
json_t *keep_json(lua_State *lua, json_t *value);

/* The Lua value at `index`, kept as by keep_json. Raises an error for what JSON cannot hold. */
json_t *check_json(lua_State *lua, int index);

/* The table at `index` as resolved settings, kept likewise. `places` may be NULL. */
json_t *check_settings(lua_State *lua, int index, const json_t *places);

/* The modules, which Lua loads as "native.NAME". */
int open_settings(lua_State *lua);
int open_files(lua_State *lua);
int open_formats(lua_State *lua);
int open_metrics(lua_State *lua);
int open_numbers(lua_State *lua);
int open_processes(lua_State *lua);
int open_runs(lua_State *lua);
int open_steps(lua_State *lua);
