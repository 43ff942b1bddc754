/* Runs each *_test.lua of this folder inside the interpreter, where it can require the library. */
#include "support/support.h"

#include "base/memory.h"
#include "lua/script.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static void passes(void **path) {
    Error error = {0};
    json_auto_t *request = json_string(*path), *answer = script_call("_G", "dofile", request, &error);
    if (!answer)
        fail_msg("%s", error.message);
}

int main(void) {
    glob_t found;
    if (glob(DBPC_SOURCE_DIR "/tests/lua/*_test.lua", 0, NULL, &found) != 0)
        return 1;
    struct CMUnitTest *tests = allocate(found.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = strrchr(found.gl_pathv[i], '/') + 1,
                                       .test_func = passes,
                                       .initial_state = found.gl_pathv[i]};
    const int failed = _cmocka_run_group_tests("lua", tests, found.gl_pathc, NULL, NULL);
    free(tests);
    globfree(&found);
    return failed;
}
