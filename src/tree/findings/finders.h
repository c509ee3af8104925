/* One function for each kind of finding. Each gives an `ns` of 0 where it finds nothing. */
#pragma once
#include "tree/findings.h"

struct finding_search {
	const struct forest *forest;
	const struct critical_path *path;
	const struct summary *summary;
	struct machine_load load;
	const uint32_t *label_counts; /* by label: its execs */
	/* By exec. */
	const uint32_t *shim_of; /* see shims_find() */
	uint16_t *kinds;         /* see findings_collect_marking() */
	bool *is_explained;      /* a shim or a configure script ran it, so that the remedy lies with them */
};

typedef struct blame_finding finder(const struct finding_search *search);

/* idle_cores.c */
finder find_no_jobs, find_late_start, find_serial;
/* repeated_work.c */
finder find_configure, find_tiny_execs, find_repeats;
/* delays.c */
finder find_sleeps, find_wrappers, find_before_exec, find_probes, find_daemon_clients, find_survivors;

/** Whether a process that has an exec was a subshell first, which ran other commands. */
bool finders_forked_before_exec(const struct forest *forest, uint32_t process);
