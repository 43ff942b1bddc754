/* The door from C to the Lua library in engine/lua/library. */
#pragma once

#include "run/run.h"

/* Calls function(request) of a library module in a fresh interpreter. Nil comes back as JSON's null. */
json_t *script_call(const char *module, const char *function, const json_t *request, Error *error);

/* The metrics that a study defines in Lua, ready to be measured. `request` is from study/own_metrics.lua. */
typedef struct lua_State OwnMetrics;
OwnMetrics *own_metrics_open(const json_t *request, Error *error);

/* Measures those that the run lacks, and stores them if it has ended. `condition` is the id of a test-time
 * condition, or NULL. `score` gets what early stopping goes by, if that is one of them. These functions take
 * NULL for a study without such metrics. */
bool own_metrics_measure(OwnMetrics *metrics, Run *run, const char *condition, double *score, Error *error);
bool own_metrics_store(OwnMetrics *metrics, Error *error);
void own_metrics_close(OwnMetrics *metrics);
