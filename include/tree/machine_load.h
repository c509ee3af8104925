/* How much CPU time a run took, and how many cores it could use. */
#pragma once
#include "tree/forest.h"

struct machine_load {
	int64_t elapsed_ns;
	int64_t cpu_ns;       /* of every exec; UNKNOWN unless the log records it for each */
	int64_t known_cpu_ns; /* the sum over the execs for which it does */
	int64_t millicores;   /* or UNKNOWN */
	int64_t core_wait_ns; /* of the execs for which it is known */
};

struct machine_load machine_load_of(const struct forest *forest, const struct summary *summary);
/** The share of the cores' time that known_cpu_ns is, from 0 to 100; UNKNOWN if the cores are. */
int64_t machine_load_percent(const struct machine_load *load);
