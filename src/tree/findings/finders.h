/* What the finders share. Each finder looks for one family of findings, and adds what it finds to the search.
 */
#pragma once
#include "../predict/gains.h"
#include "base/map.h"
#include "tree/findings.h"

struct finding_search {
	const struct forest *forest;
	const struct critical_path *path;
	const struct summary *summary;
	struct findings findings;
	struct job_graph jobs; /* empty with one core, where no order or number of jobs gains anything */
	struct gains gains;
	VECTOR(struct tally *) tallies; /* see tally_for() */
	struct map groups;              /* see tally_group() */
	const uint32_t *label_counts;   /* by label: its execs */
	struct finding_marks *marks;    /* NULL if they are not wanted */
	/* By exec. */
	uint32_t *kinds;      /* bit `1 << kind` is set once a tally of that kind has it */
	const bool *is_users; /* see ownership.h */
	bool *is_explained;   /* an earlier finder has the remedy for it, so that later ones leave it alone */
	bool *is_polling;     /* it is a sleep in a polling loop, or the check beside that sleep */
};

/** Keeps the finding if it is large enough to report. */
void findings_add(struct finding_search *search, struct blame_finding finding);
/** Notes that the finding's sentence counts this exec. */
void findings_mark(struct finding_search *search, const struct blame_finding *finding, uint32_t exec);

typedef void finder(struct finding_search *search);

finder find_serial_jobs;                                               /* serial_jobs.c */
finder find_late_start;                                                /* late_start.c */
finder find_configure, find_build_overheads;                           /* build_tools.c */
finder find_repeats, find_tiny_execs;                                  /* repeated_work.c */
finder find_shell_init, find_launchers, find_before_exec, find_probes; /* slow_starts.c */
finder find_sleeps, find_blocked, find_daemon_clients, find_survivors; /* delays.c */
finder find_waits;                                                     /* waits.c */
finder find_overload;                                                  /* overload.c */

/** Extends `is_explained` to all that the marked execs started. */
void finders_explain_descendants(struct finding_search *search);

/** Whether a process that has an exec was a subshell first, which ran other commands. */
bool finders_forked_before_exec(const struct forest *forest, uint32_t process);
