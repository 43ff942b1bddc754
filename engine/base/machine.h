/* The share of the machine that this process may use. */
#pragma once

#include <stddef.h>

/* The fewest that its affinity, its cgroups and Slurm's --cpus-per-task allow; at least 1. */
int machine_cores(void);

/* In bytes: the least of the machine's memory, its cgroups' limits and `ulimit -v`. */
size_t machine_memory(void);

/* The tightest limits on a process's cgroups and their parents, in version 1 or 2; INFINITY for none. */
typedef struct {
    double cores, bytes;
} CgroupLimits;

/* `root` stands before /proc and /sys: "" for this machine's. */
CgroupLimits cgroup_limits(const char *root);
