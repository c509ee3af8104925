/* Finds how many cores the recorded command may use. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** The smaller of this process's affinity and its cgroups' CPU limit, in thousandths of a core. */
int64_t machine_millicores(void);

/**
 * The tightest CPU limit of a cgroup (v1 or v2) and those above it, or INT64_MAX if there is none. The texts
 * are those of /proc/self/cgroup and /proc/self/mountinfo.
 */
int64_t machine_cgroup_millicores(struct slice cgroups, struct slice mounts);
/** The CPU time so far of all processes but this one, on the cores that this one may use; or UNKNOWN. */
int64_t machine_busy_ns(void);
