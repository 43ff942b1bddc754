/* "native.settings": checking settings, and the identity of the run that they describe. */
#include "lua/binding.h"

#include "base/spelling.h"
#include "learn/rule.h"
#include "run/class_names.h"
#include "run/config.h"
#include "run/description.h"
#include "run/products.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int push_or_raise(lua_State *lua, json_t *value, const Error *error) {
    if (!value)
        return raise_error(lua, error);
    push_json(lua, keep_json(lua, value));
    return 1;
}

static const json_t *check_given(lua_State *lua, int index) {
    const json_t *given = check_json(lua, index);
    if (!json_is_object(given))
        raise_error(lua, &(Error){ERROR_INPUT, "settings must be written key = value"});
    return given;
}

json_t *check_settings(lua_State *lua, int index, const json_t *places) {
    Error error = {0};
    json_t *settings = keep_json(lua, config_resolve(check_given(lua, index), places, &error));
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

/* convert(given, places?) -> the same, whether or not they fit each other */
static int convert(lua_State *lua) {
    Error error = {0};
    lua_settop(lua, 2);
    return push_or_raise(lua, config_convert(check_given(lua, 1), check_json(lua, 2), &error), &error);
}

/* for_measuring(given, changes?) -> the settings that measure such a run's weights */
static int for_measuring(lua_State *lua) {
    Error error = {0};
    lua_settop(lua, 2);
    const json_t *changes = lua_isnil(lua, 2) ? NULL : check_given(lua, 2);
    return push_or_raise(lua, config_for_measuring(check_settings(lua, 1, NULL), changes, NULL, &error),
                         &error);
}

/* links(layers) -> how many it has */
static int links(lua_State *lua) {
    Error error = {0};
    const char *layers = lua_tostring(lua, 1);
    const int count = config_links(layers ? layers : "", &error);
    lua_pushinteger(lua, count);
    return count ? 1 : raise_error(lua, &error);
}

/* describe(given) -> what planning needs to know of the data, notice */
static int describe(lua_State *lua) {
    Error error = {0};
    char notice[DATASET_NOTICE_SIZE];
    push_or_raise(lua, description_make(check_settings(lua, 1, NULL), notice, &error), &error);
    lua_pushstring(lua, notice);
    return 2;
}

typedef struct {
    json_t *description;
    Dataset data;
} HeldData;

static int release_data(lua_State *lua) {
    HeldData *held = lua_touserdata(lua, 1);
    json_decref(held->description);
    dataset_free(&held->data);
    return 0;
}

/* hold(description) -> it, read once for any number of plans */
static int hold(lua_State *lua) {
    Error error = {0};
    json_t *description = check_json(lua, 1);
    HeldData *held = lua_newuserdatauv(lua, sizeof *held, 0);
    *held = (HeldData){json_incref(description)};
    release_with(lua, "data", "__gc", release_data);
    return description_read(description, &held->data, &error) ? 1 : raise_error(lua, &error);
}

/* digest_weights(path) -> what stands for the file in a run's identity */
static int digest_weights(lua_State *lua) {
    Error error = {0};
    Digest digest;
    if (!config_digest_weights(luaL_checkstring(lua, 1), &digest, &error))
        return raise_error(lua, &error);
    lua_pushstring(lua, digest.hex);
    return 1;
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

/* The second argument is Inputs, from study/inputs.lua. */
static const HeldData *plan_on_inputs(lua_State *lua, const json_t *settings, RunPlan *plan) {
    lua_getfield(lua, 2, "data");
    const HeldData *held = luaL_checkudata(lua, -1, "data");
    Digest start;
    const bool starts = lua_getfield(lua, 2, "start") == LUA_TSTRING;
    snprintf(start.hex, sizeof start.hex, "%s", starts ? lua_tostring(lua, -1) : "");
    lua_pop(lua, 2);
    Error error = {0};
    if (!config_plan_from(settings, &held->data, starts ? &start : NULL, plan, &error))
        raise_error(lua, &error);
    return held;
}

static json_t *facts_of(const json_t *settings, const HeldData *held, const RunPlan *run) {
    /* clang-format off */
    return json_pack("{s[] s[] s[] ss ss sO sI si si si si sf}", "seeds", "ids", "released_ids",
        "effect", run->effect.hex,
        "test_set", description_test_images(held->description, settings).hex,
        "epochs", json_object_get(settings, "epochs"),
        "parameters", run->parameters,
        "classes", held->data.classes,
        "layers", run->layers,
        "train_images", run->train_images,
        "test_images", run->test_images,
        "operations", run->operations);
    /* clang-format on */
}

/* The entries of `settings` that the table at `index` has. */
static json_t *those_given(lua_State *lua, int index, const json_t *settings) {
    json_t *given = json_object();
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        json_object_set(given, lua_tostring(lua, -2), json_object_get(settings, lua_tostring(lua, -2)));
    return given;
}

/* plan(given, inputs, seeds) -> Facts. `seeds` is a list, or how many to count from the `seed` setting. */
static int plan(lua_State *lua) {
    json_t *settings = check_settings(lua, 1, NULL), *facts = NULL;
    json_t *converted = keep_json(lua, those_given(lua, 1, settings));
    const json_t *listed = lua_istable(lua, 3) ? check_json(lua, 3) : NULL;
    const size_t count = listed ? json_array_size(listed) : (size_t)luaL_checkinteger(lua, 3);
    const long long first = setting_integer(settings, "seed");
    const Setting *seed_setting = setting_find(common_settings, "seed");
    Error error = {0};
    for (size_t i = 0; i < count; i++) {
        json_t *typed = listed ? json_incref(json_array_get(listed, i)) : json_integer(first + (long long)i);
        json_t *seed = setting_convert(seed_setting, typed, &error);
        json_decref(typed);
        if (json_object_set_new(settings, "seed", seed) != 0)
            return raise_error(lua, &error);
        RunPlan run;
        const HeldData *held = plan_on_inputs(lua, settings, &run);
        facts = facts ? facts : keep_json(lua, facts_of(settings, held, &run));
        json_array_append(json_object_get(facts, "seeds"), seed);
        json_array_append_new(json_object_get(facts, "ids"), json_string(run.id.hex));
        json_array_append_new(json_object_get(facts, "released_ids"), json_string(run.released_id.hex));
    }
    json_object_set(facts, "converted", converted);
    push_json(lua, facts);
    return 1;
}

/* products(given, inputs) -> what the run will store, as config_products gives it, and its `class_names` */
static int products(lua_State *lua) {
    const json_t *settings = check_settings(lua, 1, NULL);
    RunPlan run;
    const HeldData *held = plan_on_inputs(lua, settings, &run);
    json_t *stored = keep_json(lua, config_products(settings, &run));
    json_t *names = output_names(settings, held->data.class_names);
    if (names)
        json_object_set_new(stored, "class_names", names);
    push_json(lua, stored);
    return 1;
}

static void set_text(json_t *row, const char *field, const char *text) {
    if (text)
        json_object_set_new(row, field, json_string(text));
}

static json_t *split_text(const char *text, const char *separator) {
    json_t *parts = json_array();
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        json_array_append_new(parts, json_stringn(text, end - text));
    json_array_append_new(parts, json_string(text));
    return parts;
}

static json_t *labels_by_value(const char *text) {
    json_auto_t *pairs = split_text(text, "; ");
    json_t *labels = json_object();
    for (size_t i = 0; text[0] && i < json_array_size(pairs); i++) {
        const char *pair = json_string_value(json_array_get(pairs, i)), *label = strchr(pair, '=') + 1;
        json_object_setn_new(labels, pair, label - 1 - pair, json_string(label));
    }
    return labels;
}

static void set_traits(json_t *row, unsigned traits) {
#define X(name) #name,
    static const char *const names[] = {SETTING_TRAITS(X)};
#undef X
    for (int bit = 0; bit < TRAIT_COUNT; bit++) {
        char field[32] = "";
        for (int i = 0; names[bit][i]; i++)
            field[i] = (char)tolower(names[bit][i]);
        json_object_set_new(row, field, json_boolean(traits >> bit & 1));
    }
}

/* SettingRow, of config.lua. */
static json_t *published(const Rule *rule, const Setting *setting) {
    static const char *const types[] = {"integer", "real", "flag", "choice", "words", "text"};
    static const char *const variations[] = {NULL, "epoch", "link", "channel"};
    const char *name = setting->name;
    /* clang-format off */
    json_t *row = json_pack("{ss ss so sb sb sb sb}",
        "name", name,
        "type", types[setting->type],
        "default", setting_default(setting),
        "own", setting_find(rule->settings, name) != NULL,
        "of_data", setting_find((const Setting *[]){data_settings, NULL}, name) != NULL,
        "speed_only", setting->role == ROLE_SPEED,
        "may_name_path", setting->names_path != NULL);
    /* clang-format on */
    set_traits(row, setting->traits);
    set_text(row, "help", setting->help);
    set_text(row, "label", setting->label);
    set_text(row, "symbol", setting->symbol);
    set_text(row, "short_label", setting->short_label);
    set_text(row, "needs", setting->needs);
    set_text(row, "varies", variations[setting->varies]);
    if (setting->type == SETTING_INTEGER || setting->type == SETTING_REAL)
        json_object_update_new(row, json_pack("{sf sf}", "low", setting->low, "high", setting->high));
    if (setting->choices)
        json_object_set_new(row, "choices", split_text(setting->choices, " "));
    if (setting->examples)
        json_object_set_new(row, "examples", split_text(setting->examples, "; "));
    if (setting->value_labels)
        json_object_set_new(row, "value_labels", labels_by_value(setting->value_labels));
    return row;
}

/* rows(rule?) -> a list of the rule's settings, its own first */
static int rows(lua_State *lua) {
    Error error = {0};
    lua_settop(lua, 1);
    json_t *given = keep_json(lua, json_pack("{sO*}", "rule", lua_isnil(lua, 1) ? NULL : check_json(lua, 1)));
    const Rule *rule = rule_find(given, &error);
    if (!rule)
        return raise_error(lua, &error);
    Setting *table = config_rows(rule);
    json_t *list = json_array();
    for (const Setting *setting = table; setting->name; setting++)
        json_array_append_new(list, published(rule, setting));
    free(table);
    return push_or_raise(lua, list, &error);
}

/* rules() -> the names of the rules that come with dbpc */
static int list_rules(lua_State *lua) {
    push_json(lua, keep_json(lua, split_text(rule_names().text, " ")));
    return 1;
}

/* names_path(key, value) -> whether this value of the setting is a file or folder */
static int names_path(lua_State *lua) {
    const Setting *setting =
        lua_type(lua, 1) == LUA_TSTRING ? setting_find(common_settings, lua_tostring(lua, 1)) : NULL;
    const bool is_text = lua_type(lua, 2) == LUA_TSTRING;
    lua_pushboolean(lua,
                    setting && setting->names_path && is_text && setting->names_path(lua_tostring(lua, 2)));
    return 1;
}

/* shortened(given, epochs) -> the settings of the shorter run from which this one can go on, or nil and why
 * not */
static int shortened(lua_State *lua) {
    Error error = {0};
    const int epochs = (int)luaL_checkinteger(lua, 2);
    json_t *shorter = config_shortened(check_settings(lua, 1, NULL), epochs, &error);
    if (shorter)
        return push_or_raise(lua, shorter, &error);
    lua_pushnil(lua);
    lua_pushstring(lua, error.message);
    return 2;
}

/* run_files() -> a list of the files that a run's folder may have */
static int list_run_files(lua_State *lua) {
    json_t *files = keep_json(lua, json_array());
    for (const RunFile *file = run_files; file->name; file++)
        json_array_append_new(files, json_pack("{ss ss sb sb}", "name", file->name, "help", file->help,
                                               "holds_weights", strstr(file->name, ".safetensors") != NULL,
                                               "of_condition", (file->moments & IN_CONDITION) != 0));
    push_json(lua, files);
    return 1;
}

/* is_known_data(name) -> whether it names a data set and not a path */
static int is_known_data(lua_State *lua) {
    lua_pushboolean(lua, dataset_is_known(luaL_checkstring(lua, 1)));
    return 1;
}

/* suggest(typed, valid) -> "; did you mean 'NAME'?" for the nearest in the list, or "" if none is near */
static int suggest(lua_State *lua) {
    Suggestion suggestion = {luaL_checkstring(lua, 1)};
    for (lua_Integer i = 1; lua_geti(lua, 2, i) != LUA_TNIL; i++) {
        suggestion_consider(&suggestion, luaL_tolstring(lua, -1, NULL));
        lua_pop(lua, 2);
    }
    lua_pushstring(lua, suggestion.text);
    return 1;
}

int open_settings(lua_State *lua) {
    static const luaL_Reg functions[] = {{"resolve", resolve},
                                         {"convert", convert},
                                         {"for_measuring", for_measuring},
                                         {"links", links},
                                         {"describe", describe},
                                         {"hold", hold},
                                         {"digest_weights", digest_weights},
                                         {"fetch", fetch},
                                         {"plan", plan},
                                         {"products", products},
                                         {"shortened", shortened},
                                         {"run_files", list_run_files},
                                         {"rows", rows},
                                         {"rules", list_rules},
                                         {"names_path", names_path},
                                         {"is_known_data", is_known_data},
                                         {"suggest", suggest},
                                         {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
