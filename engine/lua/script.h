/* The door from C to the Lua library in engine/lua/library. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* Calls function(request) of a library module in a fresh interpreter. Nil comes back as JSON's null. */
json_t *script_call(const char *module, const char *function, const json_t *request, Error *error);
