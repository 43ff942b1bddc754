#include "base/machine.h"

#include "base/files.h"
#include "support/support.h"

#include <libgen.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void put(const char *root, const char *name, const char *text) {
    const Path path = path_join(scratch_path(root), name);
    Path folder = path;
    Error error;
    assert_true(folder_create(dirname(folder.text), &error));
    assert_true(file_write(path.text, text, strlen(text), &error));
}

static void assert_limits(const char *root, double cores, double bytes) {
    const CgroupLimits limits = cgroup_limits(scratch_path(root));
    if (limits.cores != cores || limits.bytes != bytes)
        fail_msg("%s has %g cores and %g bytes", root, limits.cores, limits.bytes);
}

static void version_2_takes_the_tightest_parent(void **state) {
    (void)state;
    assert_limits("v2", INFINITY, INFINITY);
    put("v2", "proc/self/cgroup", "0::/slurm/job_7/step:0\n");
    put("v2", "sys/fs/cgroup/slurm/job_7/step:0/cpu.max", "max 100000\n");
    put("v2", "sys/fs/cgroup/slurm/job_7/step:0/memory.max", "max\n");
    put("v2", "sys/fs/cgroup/slurm/job_8/memory.max", "1000\n");
    assert_limits("v2", INFINITY, INFINITY);
    put("v2", "sys/fs/cgroup/slurm/job_7/memory.max", "8589934592\n");
    put("v2", "sys/fs/cgroup/slurm/memory.max", "99999999999\n");
    put("v2", "sys/fs/cgroup/slurm/cpu.max", "250000 100000\n");
    assert_limits("v2", 2.5, 8589934592);
}

static void version_1_has_a_tree_for_each_controller(void **state) {
    (void)state;
    put("v1", "proc/self/cgroup", "9:name=systemd:/\nnonsense\n4:memory:/job\n2:cpu,cpuacct:/docker/abc\n");
    put("v1", "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("v1", "sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4096\n");
    put("v1", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("v1", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_limits("v1", INFINITY, 4096);
    put("v1", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n"); /* as a container sees it */
    assert_limits("v1", 3, 4096);
}

static void slurm_and_affinity_only_lower_the_cores(void **state) {
    (void)state;
    unsetenv("SLURM_CPUS_PER_TASK");
    const int cores = machine_cores();
    setenv("SLURM_CPUS_PER_TASK", "1", 1);
    assert_int_equal(machine_cores(), 1);
    setenv("SLURM_CPUS_PER_TASK", "many", 1);
    assert_int_equal(machine_cores(), cores);
    setenv("SLURM_CPUS_PER_TASK", "9999", 1);
    assert_int_equal(machine_cores(), cores);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(machine_cores(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_2_takes_the_tightest_parent),
        cmocka_unit_test(version_1_has_a_tree_for_each_controller),
        cmocka_unit_test(slurm_and_affinity_only_lower_the_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
