/* Everything under a folder, in an order that does not depend on the file system. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* An array of the files' paths from `folder`. Links are followed. Hidden files, the litter that macOS and
 * Office leave, and our own output are passed over. */
json_t *folder_list(const char *folder, Error *error);
