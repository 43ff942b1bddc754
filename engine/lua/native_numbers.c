/* "native.numbers": Student's t distribution from GSL, and the engine's random streams. */
#include "lua/binding.h"

#include "base/random.h"

#include <gsl/gsl_cdf.h>

/* t_tail(t, degrees) -> the chance of a value above t */
static int t_tail(lua_State *lua) {
    lua_pushnumber(lua, gsl_cdf_tdist_Q(luaL_checknumber(lua, 1), luaL_checknumber(lua, 2)));
    return 1;
}

/* t_above(chance, degrees) -> the value that is exceeded with that chance */
static int t_above(lua_State *lua) {
    lua_pushnumber(lua, gsl_cdf_tdist_Qinv(luaL_checknumber(lua, 1), luaL_checknumber(lua, 2)));
    return 1;
}

/* draw(seed, stream, item) -> a number from 0 to below 1, the same on every machine */
static int draw(lua_State *lua) {
    Random random = random_stream(luaL_checkinteger(lua, 1), RANDOM_SEARCH, luaL_checkinteger(lua, 2),
                                  luaL_checkinteger(lua, 3));
    lua_pushnumber(lua, random_uniform(&random, 0, 1));
    return 1;
}

int open_numbers(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"t_tail", t_tail}, {"t_above", t_above}, {"draw", draw}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
