#include "base/files.h"

#include "support/support.h"

#include <glob.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static size_t count_of(const char *pattern) {
    glob_t found = {0};
    glob(scratch_path(pattern), 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void a_sweep_takes_the_dead_writers_file_and_spares_the_live_ones(void **state) {
    (void)state;
    AtomicFile file;
    Error error;
    const char *path = scratch_path("weights");
    const pid_t killed = fork();
    if (killed == 0)
        _exit(!atomic_open(&file, path, &error));
    waitpid(killed, NULL, 0);
    assert_true(atomic_open(&file, path, &error));
    assert_int_equal(count_of("weights.partial-*"), 2);
    folder_sweep(scratch_path(""));
    assert_int_equal(count_of("weights.partial-*"), 1);
    assert_true(atomic_commit(&file, &error));
    assert_int_equal(count_of("weights*"), 1);
}

static void another_hosts_file_stays_for_a_day_and_a_users_for_good(void **state) {
    (void)state;
    const char *names[] = {"a.partial-0badf00d-7ffffff0-00000001", "a.partial-0123456789abcdef",
                           "a.partial-results", "a.partial-2"};
    Error error;
    for (int i = 0; i < 4; i++)
        assert_true(file_write(scratch_path(names[i]), "", 0, &error));
    folder_sweep(scratch_path(""));
    assert_int_equal(count_of("a.*"), 4);
    for (int i = 0; i < 4; i++)
        assert_int_equal(utime(scratch_path(names[i]), &(struct utimbuf){1, 1}), 0);
    folder_sweep(scratch_path(""));
    for (int i = 0; i < 4; i++)
        assert_int_equal(path_exists(scratch_path(names[i])), i >= 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_takes_the_dead_writers_file_and_spares_the_live_ones),
        cmocka_unit_test(another_hosts_file_stays_for_a_day_and_a_users_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
