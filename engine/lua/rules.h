/* Learning rules in Lua: a user's files, and those of baselines/, which the program carries. */
#pragma once

/* Lets rule_find find them. */
void lua_rules_install(void);
