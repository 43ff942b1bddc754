/* "native.formats": CSV, and JSON through Jansson. */
#include "lua/binding.h"

#include "base/cell.h"
#include "base/csv.h"

#include <nettle/base64.h>
#include <stdlib.h>

static int bad_text(lua_State *lua, const char *format, const char *cause) {
    Error error = {0};
    error_set(&error, ERROR_INPUT, "not valid %s: %s", format, cause);
    return raise_error(lua, &error);
}

/* The stack holds the list of rows, and above it the row being filled. */
static void add_cell(const char *text, size_t size, void *lua) {
    lua_pushlstring(lua, text, size);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static void end_row(char terminator, void *lua) {
    (void)terminator;
    const int width = (int)lua_rawlen(lua, -1);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    lua_createtable(lua, width, 0);
}

/* parse_csv(text) -> a list of rows, each a list of text */
static int parse_csv(lua_State *lua) {
    size_t size;
    const char *text = luaL_checklstring(lua, 1, &size);
    lua_newtable(lua);
    lua_newtable(lua);
    const bool whole = csv_split_whole((CsvSplitter){',', add_cell, end_row, lua}, text, size);
    lua_pop(lua, 1);
    return whole ? 1 : bad_text(lua, "CSV", "a quote is out of place");
}

/* to_cell(text) -> as a CSV file holds it */
static int to_cell(lua_State *lua) {
    const char *text = luaL_checkstring(lua, 1);
    char *cell = NULL;
    size_t size;
    FILE *stream = open_memstream(&cell, &size);
    cell_write(stream, text);
    fclose(stream);
    lua_pushlstring(lua, cell, size);
    free(cell);
    return 1;
}

/* is_formula(text) -> whether a spreadsheet would compute it */
static int is_formula(lua_State *lua) {
    lua_pushboolean(lua, cell_is_formula(luaL_checkstring(lua, 1)));
    return 1;
}

/* to_base64(bytes) -> text */
static int to_base64(lua_State *lua) {
    size_t size;
    const char *bytes = luaL_checklstring(lua, 1, &size);
    const size_t length = BASE64_ENCODE_RAW_LENGTH(size);
    luaL_Buffer text;
    base64_encode_raw(luaL_buffinitsize(lua, &text, length), size, (const uint8_t *)bytes);
    luaL_pushresultsize(&text, length);
    return 1;
}

/* parse_json(text) -> value */
static int parse_json(lua_State *lua) {
    json_error_t cause;
    const json_t *value = keep_json(lua, json_loads(luaL_checkstring(lua, 1), 0, &cause));
    if (!value)
        return bad_text(lua, "JSON", cause.text);
    push_json(lua, value);
    return 1;
}

/* to_json(table) -> indented text with sorted keys */
static int to_json(lua_State *lua) {
    char *text = json_dumps(check_json(lua, 1), JSON_INDENT(1) | JSON_SORT_KEYS);
    if (!text)
        return bad_text(lua, "UTF-8", "a path or a setting");
    lua_pushstring(lua, text);
    free(text);
    return 1;
}

/* check(value): raises an error for what JSON cannot hold */
static int check(lua_State *lua) {
    check_json(lua, 1);
    return 0;
}

int open_formats(lua_State *lua) {
    static const luaL_Reg functions[] = {{"parse_csv", parse_csv},   {"to_cell", to_cell},
                                         {"to_base64", to_base64},   {"is_formula", is_formula},
                                         {"parse_json", parse_json}, {"to_json", to_json},
                                         {"check", check},           {NULL, NULL}};
    luaL_newlib(lua, functions);
    return 1;
}
