#include "lua/script.h"

#include "lua/embedded.h"
#include "lua/script_run.h"

#include <lualib.h>
#include <malloc.h>
#include <math.h>
#include <string.h>

/* In percent. Most of what a large study allocates stays alive, so collecting often would be in vain. */
enum { COLLECTOR_PAUSE = 300 };

static const char KEPT_RESULT[] = "dbpc.result"; /* in the registry */

typedef struct {
    const char *module, *function;
    const json_t *request;
    json_t **answer; /* or NULL, to keep it as KEPT_RESULT */
} Call;

/* "native.embedded": every embedded file's content, by its name. */
static int open_embedded(lua_State *lua) {
    lua_newtable(lua);
    for (const EmbeddedFile *file = embedded_files; file->name; file++) {
        lua_pushlstring(lua, file->bytes, file->size);
        lua_setfield(lua, -2, file->name);
    }
    return 1;
}

/* A module's name is its path under one of these folders: `check`, `study.plan`, `plots.report`. */
static int find_library_module(lua_State *lua) {
    static const char *const roots[] = {"engine/lua/library/", "experiments/harness/", ""};
    const char *module = luaL_gsub(lua, luaL_checkstring(lua, 1), ".", "/");
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        const char *source = lua_pushfstring(lua, "=%s%s.lua", roots[i], module);
        for (const EmbeddedFile *file = embedded_files; file->name; file++)
            if (strcmp(file->name, source + 1) == 0)
                return luaL_loadbuffer(lua, file->bytes, file->size, source) == LUA_OK ? 1 : lua_error(lua);
    }
    return 0;
}

/* `require` finds the C modules and the embedded library, and never looks at the disk. */
static void set_up_modules(lua_State *lua) {
    static const luaL_Reg native[] = {
        {"native.embedded", open_embedded}, {"native.settings", open_settings},
        {"native.files", open_files},       {"native.formats", open_formats},
        {"native.numbers", open_numbers},   {"native.processes", open_processes},
        {"native.runs", open_runs},         {"native.steps", open_steps},
        {"native.metrics", open_metrics},   {NULL, NULL}};
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    luaL_setfuncs(lua, native, 0);
    lua_getglobal(lua, "package");
    lua_getfield(lua, -1, "searchers");
    lua_pushcfunction(lua, find_library_module);
    lua_rawseti(lua, -2, 2);
    lua_pushnil(lua);
    lua_rawseti(lua, -2, 3);
}

static int call_protected(lua_State *lua) {
    Call *call = lua_touserdata(lua, 1);
    lua_gc(lua, LUA_GCINC, COLLECTOR_PAUSE, 0, 0);
    luaL_openlibs(lua);
    set_up_modules(lua);
    lua_getglobal(lua, "require");
    lua_pushstring(lua, call->module);
    lua_call(lua, 1, 1);
    lua_getfield(lua, -1, call->function);
    push_json(lua, call->request);
    lua_call(lua, 1, 1);
    if (call->answer)
        *call->answer = json_incref(check_json(lua, -1));
    else
        lua_setfield(lua, LUA_REGISTRYINDEX, KEPT_RESULT);
    return 0;
}

/* The library raises tables. Plain text comes from a fault of its own, which deserves a traceback. */
static int add_traceback(lua_State *lua) {
    if (!lua_istable(lua, 1))
        luaL_traceback(lua, lua, luaL_tolstring(lua, 1, NULL), 1);
    return 1;
}

static void read_error(lua_State *lua, Error *error) {
    ErrorKind kind = ERROR_FAILURE;
    if (lua_istable(lua, -1)) {
        lua_getfield(lua, -1, "status");
        kind = lua_tointeger(lua, -1) == ERROR_INPUT ? ERROR_INPUT : ERROR_FAILURE;
        lua_getfield(lua, -2, "message");
    }
    error_set(error, kind, "%s",
              lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "an error without a message");
}

static bool protect(lua_State *lua, lua_CFunction body, void *argument, Error *error) {
    lua_pushcfunction(lua, add_traceback);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, argument);
    const bool ok = lua_pcall(lua, 1, 0, 1) == LUA_OK;
    if (!ok)
        read_error(lua, error);
    lua_settop(lua, 0);
    return ok;
}

static lua_State *start(Call call, Error *error) {
    /* Planning frees many small blocks at a time, and merging these later costs more than doing it at once.
     */
    mallopt(M_MXFAST, 0);
    lua_State *lua = luaL_newstate();
    if (!lua) {
        failure(error, "no memory for the Lua interpreter");
        return NULL;
    }
    if (protect(lua, call_protected, &call, error))
        return lua;
    lua_close(lua);
    return NULL;
}

json_t *script_call(const char *module, const char *function, const json_t *request, Error *error) {
    json_t *answer = NULL;
    lua_State *lua = start((Call){module, function, request, &answer}, error);
    if (lua)
        lua_close(lua);
    return answer;
}

OwnMetrics *own_metrics_open(const json_t *request, Error *error) {
    return start((Call){"study.observer", "start", request, NULL}, error);
}

typedef struct {
    Run *run;
    const char *condition;
    double score;
} Moment;

static int observe(lua_State *lua) {
    Moment *moment = lua_touserdata(lua, 1);
    Run *run = moment->run;
    const bool ended = moment->condition || run_outcome(run) != OUTCOME_RUNNING;
    /* clang-format off */
    const json_t *facts = keep_json(lua, json_pack("{si si si sb ss* s{}}",
        "epoch", run_weights_epoch(run),
        "epochs_done", run_epochs_done(run),
        "layers", run_layers(run),
        "ended", ended,
        "condition", moment->condition,
        "runs"));
    /* clang-format on */
    push_json(lua, facts);
    const int argument = lua_gettop(lua);
    ScriptRun *lent[SPLIT_COUNT] = {0};
    lua_getfield(lua, argument, "runs");
    for (Split split = SPLIT_VALIDATION; split < SPLIT_COUNT; split++)
        if (run_images(run, split) > 0) {
            *(lent[split] = push_script_run(lua)) = (ScriptRun){run, true, split};
            lua_setfield(lua, -2, split_names[split]);
        }
    lua_getfield(lua, LUA_REGISTRYINDEX, KEPT_RESULT);
    lua_getfield(lua, -1, "measure");
    lua_pushvalue(lua, argument);
    lua_call(lua, 1, 1);
    moment->score = luaL_optnumber(lua, -1, NAN);
    for (Split split = 0; split < SPLIT_COUNT; split++)
        if (lent[split])
            lent[split]->run = NULL;
    return 0;
}

bool own_metrics_measure(OwnMetrics *metrics, Run *run, const char *condition, double *score, Error *error) {
    Moment moment = {run, condition, NAN};
    const bool measured = !metrics || protect(metrics, observe, &moment, error);
    *score = moment.score;
    return measured;
}

static int store_observed(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, KEPT_RESULT);
    lua_getfield(lua, -1, "store");
    lua_call(lua, 0, 0);
    return 0;
}

bool own_metrics_store(OwnMetrics *metrics, Error *error) {
    return !metrics || protect(metrics, store_observed, NULL, error);
}

void own_metrics_close(OwnMetrics *metrics) {
    if (metrics)
        lua_close(metrics);
}
