#include "support/support.h"

#include "base/files.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Arena *scratch_names;
static char scratch_folder[] = "/tmp/dbpc-test-XXXXXX";

static void remove_scratch(void) {
    Error error;
    folder_remove(scratch_folder, &error);
    arena_destroy(scratch_names);
}

const char *scratch_path(const char *name) {
    if (!scratch_names) {
        assert_non_null(mkdtemp(scratch_folder));
        scratch_names = arena_create();
        atexit(remove_scratch);
    }
    Path *path = arena_allocate(scratch_names, sizeof *path);
    *path = path_join(scratch_folder, name);
    return path->text;
}

void assert_close(double got, double want, double tolerance) {
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%.9g is not within %g of %.9g", got, tolerance, want);
}

void assert_bad_input(const Error *error, const char *words) {
    assert_int_equal(error->kind, ERROR_INPUT);
    if (!strstr(error->message, words))
        fail_msg("\"%s\" does not mention \"%s\"", error->message, words);
}
