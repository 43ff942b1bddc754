/* "native.settings": checking settings, and the identity of the run that they describe. */
#include "lua/binding.h"

#include "run/config.h"
#include "run/description.h"

json_t *check_settings(lua_State *lua, int index, const json_t *places) {
    Error error = {0};
    const json_t *given = check_json(lua, index);
    if (!json_is_object(given))
        raise_error(lua, &(Error){ERROR_INPUT, "settings must be written key = value"});
    json_t *settings = keep_json(lua, config_resolve(given, places, &error));
    if (!settings)
        raise_error(lua, &error);
    return settings;
}

/* resolve(given, places?) -> every setting, converted or at its default */
static int resolve(lua_State *lua) {
    lua_settop(lua, 2);
    push_json(lua, check_settings(lua, 1, check_json(lua, 2)));
    return 1;
}

/* describe(given) -> {channels, height, width, classes, train, test, hash, ...}, notice */
static int describe(lua_State *lua) {
    Error error = {0};
    char notice[DATASET_NOTICE_SIZE];
    const json_t *description =
        keep_json(lua, description_make(check_settings(lua, 1, NULL), notice, &error));
    if (!description)
        return raise_error(lua, &error);
    push_json(lua, description);
    lua_pushstring(lua, notice);
    return 2;
}

static bool plan_described(const json_t *settings, const json_t *description, RunPlan *plan, Error *error) {
    Dataset data;
    const bool planned =
        description_read(description, &data, error) && config_plan(settings, &data, plan, error);
    dataset_free(&data);
    return planned;
}

/* fetch(given): sees to it that the data is on this machine */
static int fetch(lua_State *lua) {
    Error error = {0};
    Dataset data;
    if (!dataset_load(check_settings(lua, 1, NULL), &data, &error))
        return raise_error(lua, &error);
    dataset_free(&data);
    return 0;
}

/* plan(given, description, seeds) -> {seeds, ids, epochs, parameters, ...}. `seeds` is a list, or how
 * many to count from the `seed` setting. */
static int plan(lua_State *lua) {
    json_t *settings = check_settings(lua, 1, NULL);
    const json_t *description = check_json(lua, 2);
    const json_t *listed = lua_istable(lua, 3) ? check_json(lua, 3) : NULL;
    const size_t count = listed ? json_array_size(listed) : (size_t)luaL_checkinteger(lua, 3);
    const long long first = setting_integer(settings, "seed");
    const Setting *seed_setting = setting_find(common_settings, "seed");
    json_t *seeds = keep_json(lua, json_array()), *ids = keep_json(lua, json_array());
    RunPlan run = {0};
    Error error = {0};
    for (size_t i = 0; i < count; i++) {
        json_t *typed = listed ? json_incref(json_array_get(listed, i)) : json_integer(first + (long long)i);
        json_t *seed = setting_convert(seed_setting, typed, &error);
        json_decref(typed);
        if (json_object_set_new(settings, "seed", seed) != 0 ||
            !plan_described(settings, description, &run, &error))
            return raise_error(lua, &error);
        json_array_append(seeds, seed);
        json_array_append_new(ids, json_string(run.id.hex));
    }
    push_json(lua, keep_json(lua, json_pack("{sO sO sO sI si si sf}", "seeds", seeds, "ids", ids, "epochs",
                                            json_object_get(settings, "epochs"), "parameters", run.parameters,
                                            "train_images", run.train_images, "test_images", run.test_images,
                                            "operations", run.operations)));
    return 1;
}

/* data_keys() -> the names of the settings that decide what the data is */
static int data_keys(lua_State *lua) {
    lua_newtable(lua);
    for (int i = 0; data_settings[i].name; i++) {
        lua_pushstring(lua, data_settings[i].name);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

/* is_known_data(name) -> whether it names a data set and not a path */
static int is_known_data(lua_State *lua) {
    lua_pushboolean(lua, dataset_is_known(luaL_checkstring(lua, 1)));
    return 1;
}

/* distance(typed, valid) -> the edits between two spellings */
static int distance(lua_State *lua) {
    lua_pushinteger(lua, spelling_distance(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2)));
    return 1;
}

int open_settings(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"resolve", resolve},     {"describe", describe},           {"fetch", fetch},       {"plan", plan},
        {"data_keys", data_keys}, {"is_known_data", is_known_data}, {"distance", distance}, {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
