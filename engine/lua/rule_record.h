/* Running a rule's Lua over a network's outline, for the instructions that the engine replays. */
#pragma once

#include "learn/rule.h"

typedef struct LuaRule {
    Rule rule;           /* first, so that it leads back to the rest */
    json_t *description; /* from rule.describe; it holds the text of the rule and of its settings */
    Setting *settings;
    struct LuaRule *next;
} LuaRule;

Recording *lua_rule_record(const Learner *learner, json_t *settings, Error *error);
