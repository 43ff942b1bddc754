/* Making arrays, picking from them, and handing them to Lua or NumPy. */
#include "lua/arrays.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static const size_t LARGE_BYTES = (size_t)16 << 20, HUGE_PAGE = (size_t)2 << 20;

Array *check_array(lua_State *lua, int index) {
    return luaL_checkudata(lua, index, "array");
}

/* Such as "100, 28, 28". */
static const char *push_sizes(lua_State *lua, const Array *array) {
    for (int axis = 0; axis < array->rank; axis++)
        lua_pushfstring(lua, axis ? ", %I" : "%I", (lua_Integer)array->sizes[axis]);
    lua_concat(lua, array->rank);
    return lua_tostring(lua, -1);
}

static int describe(lua_State *lua) {
    lua_pushfstring(lua, "array [%s]", push_sizes(lua, check_array(lua, 1)));
    return 1;
}

/* For the id of a study's metric that uses the array. */
static int digest(lua_State *lua) {
    const Array *array = check_array(lua, 1);
    lua_pushstring(lua, digest_of(array->values, array->count * sizeof(float)).hex);
    return 1;
}

static int length(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)check_array(lua, 1)->sizes[0]);
    return 1;
}

static size_t row_size(const Array *array) {
    size_t size = 1;
    for (int axis = 1; axis < array->rank; axis++)
        size *= array->sizes[axis];
    return size;
}

/* array:shape() -> a list of its sizes */
static int shape(lua_State *lua) {
    const Array *array = check_array(lua, 1);
    lua_newtable(lua);
    for (int axis = 0; axis < array->rank; axis++) {
        lua_pushinteger(lua, (lua_Integer)array->sizes[axis]);
        lua_rawseti(lua, -2, axis + 1);
    }
    return 1;
}

/* array:flat() -> the same with one row for each entry of the first axis */
static int flat(lua_State *lua) {
    const Array *array = check_array(lua, 1);
    if (array->rank == 2)
        lua_settop(lua, 1);
    else
        memcpy(push_array(lua, 2, (size_t[]){array->sizes[0], row_size(array)})->values, array->values,
               array->count * sizeof(float));
    return 1;
}

/* array:where(mask) -> the rows at which the mask is not 0 */
static int where(lua_State *lua) {
    const Array *array = check_array(lua, 1), *mask = check_array(lua, 2);
    if (mask->rank != 1 || mask->count != array->sizes[0])
        return luaL_error(lua, "where needs one value for each row of %s, not %s",
                          luaL_tolstring(lua, 1, NULL), luaL_tolstring(lua, 2, NULL));
    size_t sizes[ARRAY_MAX_RANK] = {0};
    memcpy(sizes + 1, array->sizes + 1, (array->rank - 1) * sizeof(size_t));
    for (size_t i = 0; i < mask->count; i++)
        sizes[0] += mask->values[i] != 0;
    const size_t row = row_size(array);
    float *out = push_array(lua, array->rank, sizes)->values;
    for (size_t i = 0; i < mask->count; i++)
        if (mask->values[i] != 0)
            out = mempcpy(out, array->values + i * row, row * sizeof(float));
    return 1;
}

/* array:save(path), in version 1.0 of the .npy format */
static int save(lua_State *lua) {
    enum { PREAMBLE = 10, HEADER = 256 - PREAMBLE };
    const Array *array = check_array(lua, 1);
    const char *path = luaL_checkstring(lua, 2);
    const char *header = lua_pushfstring(lua, "{'descr': '<f4', 'fortran_order': False, 'shape': (%s,)}",
                                         push_sizes(lua, array));
    Error error = {0};
    AtomicFile file;
    if (!atomic_open(&file, path, &error))
        return raise_error(lua, &error);
    fprintf(file.stream, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER, 0, HEADER - 1, header);
    fwrite(array->values, sizeof(float), array->count, file.stream);
    return atomic_commit(&file, &error) ? 0 : raise_error(lua, &error);
}

/* array[i] is a row, or a number; past the end it is nil, so that ipairs works. */
static int look_up(lua_State *lua) {
    const Array *array = check_array(lua, 1);
    if (lua_type(lua, 2) != LUA_TNUMBER) {
        lua_gettable(lua, lua_upvalueindex(1));
        return 1;
    }
    const size_t at = (size_t)luaL_checkinteger(lua, 2) - 1, row = row_size(array);
    if (at >= array->sizes[0])
        lua_pushnil(lua);
    else if (array->rank == 1)
        lua_pushnumber(lua, array->values[at]);
    else
        memcpy(push_array(lua, array->rank - 1, array->sizes + 1)->values, array->values + at * row,
               row * sizeof(float));
    return 1;
}

static void fill_metatable(lua_State *lua) {
    static const luaL_Reg methods[] = {
        {"shape", shape}, {"flat", flat}, {"where", where}, {"save", save}, {NULL, NULL}};
    luaL_setfuncs(
        lua, (luaL_Reg[]){{"__len", length}, {"__tostring", describe}, {"__digest", digest}, {NULL, NULL}},
        0);
    add_array_operators(lua);
    luaL_newlib(lua, methods);
    add_array_arithmetic(lua);
    lua_pushcclosure(lua, look_up, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushliteral(lua, "array");
    lua_setfield(lua, -2, "__metatable");
}

Array *push_array(lua_State *lua, int rank, const size_t *sizes) {
    Array header = {.rank = rank};
    double bytes = sizeof(float);
    for (int axis = 0; axis < rank; axis++)
        bytes *= (double)(header.sizes[axis] = sizes[axis]);
    if (bytes >= (double)LARGE_BYTES) {
        lua_gc(lua, LUA_GCCOLLECT); /* or a loop's temporaries would pile up */
        if (bytes + 1024.0 * lua_gc(lua, LUA_GCCOUNT) > (double)machine_memory())
            luaL_error(lua,
                       "a further array of %I MB does not fit in memory; ask for fewer images with count",
                       (lua_Integer)(bytes / 1e6));
    }
    header.count = (size_t)bytes / sizeof(float);
    Array *array = lua_newuserdatauv(lua, sizeof header + (size_t)bytes, 0);
    *array = header;
    if (bytes >= (double)LARGE_BYTES) /* faulting in small pages would take longer than the arithmetic */
        madvise((char *)array + -(uintptr_t)array % HUGE_PAGE, (size_t)bytes - HUGE_PAGE, MADV_HUGEPAGE);
    if (luaL_newmetatable(lua, "array"))
        fill_metatable(lua);
    lua_setmetatable(lua, -2);
    return array;
}
