/* Arrays of float32 that a script computes with. Lua owns their memory. */
#pragma once

#include "base/safetensors.h"
#include "lua/binding.h"

typedef struct {
    int rank;
    size_t sizes[ARRAY_MAX_RANK];
    size_t count;
    float values[]; /* the last axis varies fastest */
} Array;

/* Pushes an array whose values are for the caller to fill. */
Array *push_array(lua_State *lua, int rank, const size_t *sizes);
Array *check_array(lua_State *lua, int index);

/* Both add to the table on top of the stack: operators, and methods. */
void add_array_operators(lua_State *lua);
void add_array_arithmetic(lua_State *lua);
