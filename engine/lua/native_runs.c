/* "native.runs": the records of stored runs, and runs that a script drives itself. */
#include "lua/binding.h"

#include "lua/progress.h"

#include <math.h>

typedef struct {
    Dataset data;
    Run *run;
} ScriptRun;

/* record(folder) -> what a study needs of its run.json */
static int record(lua_State *lua) {
    static const char *const wanted[] = {"id",      "outcome", "epochs_done", "seconds", "train_seconds",
                                         "threads", NULL};
    Error error = {0};
    json_t *whole = run_read_record(luaL_checkstring(lua, 1), &error);
    if (!whole)
        return raise_error(lua, &error);
    lua_newtable(lua);
    for (const char *const *key = wanted; *key; key++) {
        push_json(lua, json_object_get(whole, *key));
        lua_setfield(lua, -2, *key);
    }
    json_decref(whole);
    return 1;
}

static Run *check_run(lua_State *lua) {
    return ((ScriptRun *)luaL_checkudata(lua, 1, "run"))->run;
}

static int release(lua_State *lua) {
    ScriptRun *self = luaL_checkudata(lua, 1, "run");
    if (self->run) {
        run_close(self->run);
        dataset_free(&self->data);
    }
    self->run = NULL;
    return 0;
}

/* run:epoch() -> the epoch that it trained, or nothing once the run has ended */
static int epoch(lua_State *lua) {
    Run *run = check_run(lua);
    Error error = {0};
    ProgressDisplay display = progress_display("run", true);
    if (run_outcome(run) != OUTCOME_RUNNING)
        return 0;
    if (!progress_epoch(&display, run, &error))
        return raise_error(lua, &error);
    lua_pushinteger(lua, run_epochs_done(run));
    return run_outcome(run) != OUTCOME_DIVERGED;
}

/* run:outcome() -> "running", "done", "diverged" or "collapsed" */
static int outcome(lua_State *lua) {
    lua_pushstring(lua, outcome_names[run_outcome(check_run(lua))]);
    return 1;
}

/* run:metric(split, name, layer?) -> its latest value */
static int metric(lua_State *lua) {
    const char *const splits[] = {split_names[SPLIT_TRAIN], split_names[SPLIT_VALIDATION],
                                  split_names[SPLIT_TEST], NULL};
    const Split split = luaL_checkoption(lua, 2, NULL, splits);
    const char *name = luaL_checkstring(lua, 3);
    const int layer = (int)luaL_optinteger(lua, 4, 0);
    const double value = metrics_last(run_metrics(check_run(lua)), split, name, layer);
    if (isnan(value))
        return luaL_error(lua, "the run has not measured '%s' %s on the %s split", name,
                          layer ? lua_pushfstring(lua, "of layer %d", layer) : "without a layer",
                          splits[split]);
    lua_pushnumber(lua, value);
    return 1;
}

/* run:set(key, value) */
static int set(lua_State *lua) {
    Error error = {0};
    luaL_checkany(lua, 3);
    if (!run_change(check_run(lua), luaL_checkstring(lua, 2), check_json(lua, 3), &error))
        return luaL_error(lua, "%s", error.message);
    return 0;
}

/* run:save(path) */
static int save(lua_State *lua) {
    Error error = {0};
    return run_save_weights(check_run(lua), luaL_checkstring(lua, 2), &error) ? 0 : raise_error(lua, &error);
}

/* create(given) -> a run that stores nothing */
static int create(lua_State *lua) {
    lua_gc(lua, LUA_GCCOLLECT); /* it cannot see how large the runs are that a loop has left behind */
    const json_t *settings = check_settings(lua, 1, NULL);
    ScriptRun *self = lua_newuserdatauv(lua, sizeof *self, 0);
    self->run = NULL;
    luaL_setmetatable(lua, "run");
    Error error = {0};
    if (!dataset_load(settings, &self->data, &error))
        return raise_error(lua, &error);
    self->run = run_open(settings, &self->data, NULL, &error);
    if (self->run)
        return 1;
    dataset_free(&self->data);
    return raise_error(lua, &error);
}

int open_runs(lua_State *lua) {
    static const luaL_Reg methods[] = {{"epoch", epoch}, {"outcome", outcome}, {"metric", metric},
                                       {"set", set},     {"save", save},       {NULL, NULL}};
    static const luaL_Reg functions[] = {{"record", record}, {"create", create}, {NULL, NULL}};
    luaL_newmetatable(lua, "run");
    luaL_newlib(lua, methods);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, release);
    lua_setfield(lua, -2, "__gc");
    lua_pushliteral(lua, "run");
    lua_setfield(lua, -2, "__metatable");
    luaL_newlib(lua, functions);
    return 1;
}
