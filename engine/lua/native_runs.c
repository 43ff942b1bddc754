/* "native.runs": the records of stored runs, and runs that a script drives itself. */
#include "lua/script_run.h"

#include "lua/progress.h"
#include "run/other_data.h"

#include <math.h>
#include <stdio.h>

/* record(folder, whole?) -> its run.json; unless `whole`, without the settings and the classes' names */
static int record(lua_State *lua) {
    const bool whole = lua_toboolean(lua, 2);
    Error error = {0};
    json_t *stored = keep_json(lua, run_read_record(luaL_checkstring(lua, 1), &error));
    if (!stored)
        return raise_error(lua, &error);
    if (!whole) {
        json_object_del(stored, "settings");
        json_object_del(stored, "class_names");
        json_object_del(stored, "column_names");
    }
    push_json(lua, stored);
    return 1;
}

/* metrics(path) -> a list of {epoch, split, metric, layer, value}, without the layers and values that there
 * are not */
static int metrics(lua_State *lua) {
    Error error = {0};
    Metrics read = {0};
    const bool whole = run_read_metrics(luaL_checkstring(lua, 1), &read, &error);
    lua_createtable(lua, read.count, 0);
    for (int i = 0; i < read.count; i++) {
        const Metric *row = &read.rows[i];
        lua_createtable(lua, 0, 5);
        lua_pushinteger(lua, row->epoch);
        lua_setfield(lua, -2, "epoch");
        lua_pushstring(lua, split_names[row->split]);
        lua_setfield(lua, -2, "split");
        lua_pushstring(lua, row->name);
        lua_setfield(lua, -2, "metric");
        row->layer ? lua_pushinteger(lua, row->layer) : lua_pushnil(lua);
        lua_setfield(lua, -2, "layer");
        isfinite(row->value) ? lua_pushnumber(lua, row->value) : lua_pushnil(lua);
        lua_setfield(lua, -2, "value");
        lua_rawseti(lua, -2, i + 1);
    }
    metrics_free(&read);
    return whole ? 1 : raise_error(lua, &error);
}

ScriptRun *check_script_run(lua_State *lua) {
    ScriptRun *self = luaL_checkudata(lua, 1, "run");
    if (!self->run)
        luaL_error(lua, "a metric cannot keep its run for later");
    return self;
}

static Run *check_run(lua_State *lua) {
    return check_script_run(lua)->run;
}

static Run *check_own_run(lua_State *lua) {
    if (check_script_run(lua)->lent)
        luaL_error(lua, "a metric can only look at its run");
    return check_run(lua);
}

static int release(lua_State *lua) {
    ScriptRun *self = luaL_checkudata(lua, 1, "run");
    if (self->run && !self->lent) {
        run_close(self->run);
        dataset_free(&self->data);
    }
    self->run = NULL;
    return 0;
}

/* run:epoch() -> the epoch that it trained, or nothing once the run has ended */
static int epoch(lua_State *lua) {
    Run *run = check_own_run(lua);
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

static Split check_split(lua_State *lua, int index) {
    const char *const splits[] = {split_names[SPLIT_TRAIN], split_names[SPLIT_VALIDATION],
                                  split_names[SPLIT_TEST], NULL};
    return luaL_checkoption(lua, index, NULL, splits);
}

/* run:metric(split, name, layer?) -> its latest value */
static int metric(lua_State *lua) {
    const Split split = check_split(lua, 2);
    const char *name = luaL_checkstring(lua, 3);
    const int layer = (int)luaL_optinteger(lua, 4, 0);
    Run *run = check_run(lua);
    Error error = {0};
    double value;
    if (!run_metric(run, split, name, layer, &value, &error))
        return luaL_error(lua, "%s", error.message);
    if (isnan(value) && !check_script_run(lua)->lent) /* a study's metric then has no value either */
        return luaL_error(lua, "the run has not measured '%s' %s on the %s split", name,
                          layer ? lua_pushfstring(lua, "of layer %d", layer) : "without a layer",
                          split_names[split]);
    lua_pushnumber(lua, value);
    return 1;
}

/* run:split() -> the split that the run shows unless it is asked for another */
static int shown_split(lua_State *lua) {
    lua_pushstring(lua, split_names[check_script_run(lua)->split]);
    return 1;
}

/* show(run, split) -> the run, which now shows that split */
static int show(lua_State *lua) {
    check_script_run(lua)->split = check_split(lua, 2);
    lua_settop(lua, 1);
    return 1;
}

/* run:set(key, value) */
static int set(lua_State *lua) {
    Error error = {0};
    luaL_checkany(lua, 3);
    if (!run_change(check_own_run(lua), luaL_checkstring(lua, 2), check_json(lua, 3), &error))
        return luaL_error(lua, "%s", error.message);
    return 0;
}

/* run:save(path) */
static int save(lua_State *lua) {
    Error error = {0};
    return run_save_weights(check_run(lua), luaL_checkstring(lua, 2), &error) ? 0 : raise_error(lua, &error);
}

ScriptRun *push_script_run(lua_State *lua) {
    static const luaL_Reg methods[] = {{"epoch", epoch}, {"outcome", outcome}, {"metric", metric},
                                       {"set", set},     {"save", save},       {"split", shown_split},
                                       {NULL, NULL}};
    ScriptRun *self = lua_newuserdatauv(lua, sizeof *self, 0);
    *self = (ScriptRun){.split = SPLIT_TEST};
    if (luaL_newmetatable(lua, "run")) {
        luaL_newlib(lua, methods);
        add_inspection(lua);
        lua_setfield(lua, -2, "__index");
        lua_pushcfunction(lua, release);
        lua_setfield(lua, -2, "__gc");
        lua_pushliteral(lua, "run");
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
    return self;
}

static ScriptRun *push_unopened(lua_State *lua) {
    lua_gc(lua, LUA_GCCOLLECT); /* it cannot see how large the runs are that a loop has left behind */
    return push_script_run(lua);
}

static int open_on_data(lua_State *lua, ScriptRun *self, const json_t *settings) {
    Error error = {0};
    self->run = run_open(settings, &self->data, NULL, &error);
    if (self->run)
        return 1;
    dataset_free(&self->data);
    return raise_error(lua, &error);
}

/* create(given) -> a run that stores nothing */
static int create(lua_State *lua) {
    Error error = {0};
    const json_t *settings = check_settings(lua, 1, NULL);
    ScriptRun *self = push_unopened(lua);
    return dataset_load(settings, &self->data, &error) ? open_on_data(lua, self, settings)
                                                       : raise_error(lua, &error);
}

/* open(folder, changes) -> such a run, with the weights and settings of a stored one */
static int open_stored(lua_State *lua) {
    Error error = {0};
    const char *folder = luaL_checkstring(lua, 1);
    const json_t *changes = check_json(lua, 2);
    ScriptRun *self = push_unopened(lua);
    const int place = lua_gettop(lua);
    const json_t *settings = keep_json(lua, open_stored_data(folder, changes, &self->data, &error));
    if (settings && json_object_get(changes, "data") && self->data.notice[0])
        fprintf(stderr, "%s\n", self->data.notice);
    lua_pushvalue(lua, place);
    return settings ? open_on_data(lua, self, settings) : raise_error(lua, &error);
}

int open_runs(lua_State *lua) {
    static const luaL_Reg functions[] = {{"record", record},    {"metrics", metrics}, {"create", create},
                                         {"open", open_stored}, {"show", show},       {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
