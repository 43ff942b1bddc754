/* A run in the hands of a script. */
#pragma once

#include "lua/binding.h"
#include "run/run.h"

typedef struct {
    Run *run;
    bool lent;    /* to a study's metric, which may only look at it, and only while it is called */
    Split split;  /* what it shows unless asked for another */
    Dataset data; /* unless it is lent */
} ScriptRun;

/* Pushes one that has no run yet. */
ScriptRun *push_script_run(lua_State *lua);

/* The one on which a method was called. */
ScriptRun *check_script_run(lua_State *lua);

/* Adds the methods that look inside a run to the table on top of the stack. */
void add_inspection(lua_State *lua);
