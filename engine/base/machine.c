#include "base/machine.h"

#include "base/files.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The index-th word of a file, if it is a positive number. For no limit, cgroups write "max" or -1. */
static double number_in(const char *folder, const char *name, int index) {
    char words[2][32] = {"", ""};
    FILE *file = fopen(path_join(folder, name).text, "re");
    if (!file)
        return NAN;
    const double number = fscanf(file, "%31s %31s", words[0], words[1]) > index ? atof(words[index]) : 0;
    fclose(file);
    return number > 0 ? number : NAN;
}

/* fmin passes over NaN. */
static void tighten(CgroupLimits *limits, const char *group) {
    limits->cores = fmin(limits->cores, number_in(group, "cpu.max", 0) / number_in(group, "cpu.max", 1));
    limits->cores = fmin(limits->cores,
                         number_in(group, "cpu.cfs_quota_us", 0) / number_in(group, "cpu.cfs_period_us", 0));
    limits->bytes = fmin(limits->bytes, number_in(group, "memory.max", 0));
    limits->bytes = fmin(limits->bytes, number_in(group, "memory.limit_in_bytes", 0));
}

/* A line is ID:CONTROLLERS:PATH, with no controllers in version 2. A container may see only the top of the
 * path, which is then its own group. */
CgroupLimits cgroup_limits(const char *root) {
    CgroupLimits limits = {INFINITY, INFINITY};
    FILE *groups = fopen(path_join(root, "proc/self/cgroup").text, "re");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        char *path = strsep(&rest, "\n");
        const Path top = path_join(path_join(root, "sys/fs/cgroup").text, controllers ? controllers : "");
        for (char *end = path ? strchr(path, '\0') : NULL; end; end = strrchr(path, '/')) {
            *end = '\0';
            tighten(&limits, path_join(top.text, path).text);
        }
    }
    if (groups)
        fclose(groups);
    return limits;
}

static CgroupLimits own_limits;

static void read_own_limits(void) {
    own_limits = cgroup_limits("");
}

static CgroupLimits limits_of_this_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_own_limits);
    return own_limits;
}

int machine_cores(void) {
    cpu_set_t allowed;
    double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    const char *granted = getenv("SLURM_CPUS_PER_TASK");
    if (granted && atoi(granted) > 0)
        cores = fmin(cores, atoi(granted));
    /* Down, since threads that wait for each other all stall when one of them is throttled. */
    return (int)fmax(1, fmin(cores, limits_of_this_process().cores));
}

size_t machine_memory(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = fmin(bytes, (double)limit.rlim_cur);
    return (size_t)fmin(bytes, limits_of_this_process().bytes);
}
