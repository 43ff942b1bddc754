/* The methods with which a script looks inside a run. Each gives an array with a row for each image. */
#include "lua/arrays.h"
#include "lua/script_run.h"
#include "run/samples.h"

#include <string.h>

#define SPLITS "train validation test"

static const Setting options[] = {
    {"split", SETTING_CHOICE, "test", .choices = SPLITS},
    {"count", SETTING_INTEGER, "0", .high = 2e9},
    {"labelled", SETTING_FLAG, "false"},
    {"from", SETTING_CHOICE, "below", .choices = "below above"},
    {0},
};

/* Reads the table of options at `index`. The view that it gives is that of the prediction. */
static Inspection check_options(lua_State *lua, int index, bool labelled) {
    const ScriptRun *self = check_script_run(lua);
    lua_settop(lua, index);
    if (!lua_isnil(lua, index))
        luaL_checktype(lua, index, LUA_TTABLE);
    json_t *given =
        keep_json(lua, json_pack("{ss sb}", "split", split_names[self->split], "labelled", labelled));
    json_object_update(given, check_json(lua, index));
    Error error = {0};
    const json_t *chosen =
        keep_json(lua, settings_resolve((const Setting *[]){options, NULL}, given, NULL, &error));
    if (!chosen)
        luaL_error(lua, "%s", error.message);
    const Split split = setting_choice(chosen, "split", SPLITS);
    const int images = run_images(self->run, split), count = (int)setting_integer(chosen, "count");
    if (split == SPLIT_TEST && setting_has_word(run_settings(self->run), "skip", "test"))
        luaL_error(lua, "the run has no test images, since it has skip = test, as a tune's trials do");
    if (images == 0)
        luaL_error(lua, "the run has no %s images", split_names[split]);
    return (Inspection){.split = split,
                        .count = count > 0 && count < images ? count : images,
                        .labelled = setting_flag(chosen, "labelled"),
                        .view = setting_is(chosen, "from", "below") ? VIEW_FROM_BELOW : VIEW_FROM_ABOVE};
}

static Inspection check_layer_and_options(lua_State *lua, bool labelled) {
    const int layers = run_layers(check_script_run(lua)->run);
    const lua_Integer layer = luaL_checkinteger(lua, 2);
    if (layer < 1 || layer > layers)
        luaL_error(lua, "there is no layer %I; the image is 1, and the last is %d", layer, layers);
    Inspection inspection = check_options(lua, 3, labelled);
    inspection.layer = (int)layer;
    return inspection;
}

static Array *push_view(lua_State *lua, Inspection inspection, View view) {
    Run *run = check_script_run(lua)->run;
    inspection.view = view;
    const Shape shape = run_shape(run, view == VIEW_RECONSTRUCTION ? 1 : inspection.layer);
    const size_t sizes[] = {inspection.count, shape.channels, shape.height, shape.width};
    Array *array = push_array(lua, shape.height * shape.width == 1 ? 2 : 4, sizes);
    Error error = {0};
    if (!run_inspect(run, &inspection, array->values, &error))
        luaL_error(lua, "%s", error.message);
    return array;
}

/* run:activities(layer, options?) */
static int activities(lua_State *lua) {
    push_view(lua, check_layer_and_options(lua, false), VIEW_ACTIVITY);
    return 1;
}

/* run:reconstructions(layer, options?) */
static int reconstructions(lua_State *lua) {
    push_view(lua, check_layer_and_options(lua, false), VIEW_RECONSTRUCTION);
    return 1;
}

/* run:predictions(layer, options?) */
static int predictions(lua_State *lua) {
    const Inspection inspection = check_layer_and_options(lua, false);
    push_view(lua, inspection, inspection.view);
    return 1;
}

/* run:errors(layer, options?). Without the label, a forward pass would leave no error from below. */
static int errors(lua_State *lua) {
    const Inspection inspection = check_layer_and_options(lua, true);
    const Array *predicted = push_view(lua, inspection, inspection.view);
    Array *difference = push_view(lua, inspection, VIEW_ACTIVITY);
    for (size_t i = 0; i < difference->count; i++)
        difference->values[i] -= predicted->values[i];
    return 1;
}

static int push_classes(lua_State *lua, bool guessed) {
    const Inspection inspection = check_options(lua, 2, false);
    const Run *run = check_script_run(lua)->run;
    if (guessed && !run_plan(run)->classifies)
        return luaL_error(lua, "the run's last layer is a latent one, so it guesses no classes");
    if (!guessed && !run_has_labels(run))
        return luaL_error(lua, "the run's images have no labels");
    const size_t count = inspection.count;
    int *classes = lua_newuserdatauv(lua, 2 * count * sizeof(int), 0);
    run_classes(check_script_run(lua)->run, inspection.split, inspection.count, classes,
                guessed ? classes + count : NULL);
    Array *array = push_array(lua, 1, &count);
    for (size_t i = 0; i < count; i++)
        array->values[i] = (float)classes[guessed * count + i];
    return 1;
}

/* run:labels(options?) */
static int labels(lua_State *lua) {
    return push_classes(lua, false);
}

/* run:guesses(options?) */
static int guesses(lua_State *lua) {
    return push_classes(lua, true);
}

/* run:samples(count) -> images that the rule generates */
static int samples(lua_State *lua) {
    Run *run = check_script_run(lua)->run;
    const lua_Integer count = luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, count >= 1 && count <= 1000000, 2, "from 1 to 1,000,000");
    const Shape shape = run_shape(run, 1);
    Array *array = push_array(lua, 4, (size_t[]){count, shape.channels, shape.height, shape.width});
    Error error = {0};
    return run_draw_samples(run, (int)count, array->values, &error) ? 1
                                                                    : luaL_error(lua, "%s", error.message);
}

/* run:classify(images) -> guesses, outputs */
static int classify(lua_State *lua) {
    Run *run = check_script_run(lua)->run;
    const Array *images = check_array(lua, 2);
    const Shape shape = run_shape(run, 1);
    const size_t count = images->sizes[0], sides[] = {shape.channels, shape.height, shape.width};
    if (images->rank != 4 || memcmp(images->sizes + 1, sides, sizeof sides) != 0)
        return luaL_error(lua, "this run classifies arrays of [image, %d, %d, %d]", shape.channels,
                          shape.height, shape.width);
    int *classes = lua_newuserdatauv(lua, count * sizeof(int), 0);
    Array *guessed = push_array(lua, 1, &count);
    Array *outputs = push_array(lua, 2, (size_t[]){count, shape_size(run_shape(run, run_layers(run)))});
    Error error = {0};
    if (!run_classify(run, (int)count, images->values, classes, outputs->values, &error))
        return luaL_error(lua, "%s", error.message);
    for (size_t i = 0; i < count; i++)
        guessed->values[i] = (float)classes[i];
    return 2;
}

static int free_weights(lua_State *lua) {
    array_file_free(lua_touserdata(lua, 1));
    return 0;
}

/* run:weights(link or name) */
static int weights(lua_State *lua) {
    Run *run = check_script_run(lua)->run;
    const char *name = lua_type(lua, 2) == LUA_TNUMBER
                           ? lua_pushfstring(lua, "w%I", luaL_checkinteger(lua, 2))
                           : luaL_checkstring(lua, 2);
    ArrayFile *file = memset(lua_newuserdatauv(lua, sizeof *file, 0), 0, sizeof *file);
    close_with(lua, "weights", free_weights);
    run_export_weights(run, file);
    const NamedArray *found = array_file_find(file, name);
    if (found) {
        memcpy(push_array(lua, found->rank, found->sizes)->values, found->values,
               found->count * sizeof(float));
        return 1;
    }
    const char *names = lua_pushliteral(lua, "");
    for (int i = 0; i < file->count; i++) {
        names = lua_pushfstring(lua, "%s %s", names, file->arrays[i].name);
        lua_replace(lua, -2);
    }
    return luaL_error(lua, "the run has no weights '%s'; it has%s", name, names);
}

/* run:layers() -> L */
static int layers(lua_State *lua) {
    lua_pushinteger(lua, run_layers(check_script_run(lua)->run));
    return 1;
}

/* run:settings() -> a copy of them */
static int settings(lua_State *lua) {
    push_json(lua, run_settings(check_script_run(lua)->run));
    return 1;
}

void add_inspection(lua_State *lua) {
    static const luaL_Reg methods[] = {{"activities", activities},   {"reconstructions", reconstructions},
                                       {"predictions", predictions}, {"errors", errors},
                                       {"labels", labels},           {"guesses", guesses},
                                       {"weights", weights},         {"layers", layers},
                                       {"settings", settings},       {"samples", samples},
                                       {"classify", classify},       {NULL, NULL}};
    luaL_setfuncs(lua, methods, 0);
}
