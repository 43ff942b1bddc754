/* Runs on the 24 shrunken digits of the conformance cases. */
#pragma once

#include "base/files.h"
#include "base/memory.h"
#include "learn/rule.h"
#include "run/run.h"
#include "support/support.h"
#include "support/words.h"

const Dataset *tiny_data(void);

/* Both take over `given`. Without a folder nothing is stored. */
json_t *tiny_settings(json_t *given);
Run *tiny_open(json_t *given, const char *folder, Error *error);

/* Opens a run and trains it to its end. */
Run *tiny_train(json_t *given, const char *folder);

/* The built-in rules, those in Lua too, by index; NULL after the last. */
const Rule *tiny_rule_at(int index);

/* Settings under which a rule takes a few milliseconds, on a dense or a convolutional network. NULL if it
 * cannot use such a network. The text lasts until the next call. */
const char *tiny_rule(int index, bool convolutional);
