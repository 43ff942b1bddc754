#pragma once

#include <stdbool.h>

/* Whether dbpc wrote this: the folder of a run, a study or an evaluation, or a contact sheet. */
bool is_own_output(const char *path, bool is_folder);
