/*
 * Wastes of time that the user can remove, each timed from the log. They overlap, so unlike blame's rows they
 * do not add up. docs/advice.md describes them.
 */
#pragma once
#include "tree/critical_path.h"
#include "tree/machine_load.h"

#define FINDING_EXAMPLES 3
#define MAX_FINDINGS 32

/* Each has one remedy. report/finding_words.c has its words, and its name in JSON, which several may share. */
enum finding_kind {
	FINDING_NO_JOBS,        /* a job runner was limited to one job */
	FINDING_LOST_JOBSERVER, /* an inner make could not reach the slots of the outer one */
	FINDING_POOL,           /* .NOTPARALLEL or a pool of ninja kept jobs apart */
	FINDING_JOB_CHAIN,      /* slots were free, but each job depends on the one before */
	FINDING_LATE_START,     /* a long job waited for a slot, and then ran alone */
	FINDING_CONFIGURE,      /* the checks of Autoconf, CMake or Meson */
	FINDING_GENERATOR,      /* the bookkeeping in the Makefiles that CMake writes */
	FINDING_DEPENDENCIES,   /* cargo or Go compiled code that a cache would hold */
	FINDING_TINY_EXECS,     /* a loop of short execs */
	FINDING_REPEAT,         /* a command ran again */
	FINDING_MAKE_SHELL,     /* make ran one $(shell) again */
	FINDING_SHELL_INIT,     /* an rc file had a tool print shell code */
	FINDING_WRAPPER,        /* a shim looked for the real program */
	FINDING_LAUNCHER,       /* npx started, only to start another program */
	FINDING_NESTED_SCRIPTS, /* `npm run` ran inside another */
	FINDING_BEFORE_EXEC,    /* processes were slow to get from their fork to their exec */
	FINDING_PROBE,          /* failed execs in a search of PATH */
	FINDING_SLEEP,          /* the user's sleep commands */
	FINDING_POLLING,        /* many sleep commands from one line */
	FINDING_TIMER_POLLING,  /* many short sleeps inside one program */
	FINDING_NAME_LOOKUP,    /* a wait on port 53 */
	FINDING_SYNC,           /* dpkg waited for the disk */
	FINDING_LOCK,           /* a wait for a file lock that another process of the run held */
	FINDING_OUTSIDE_LOCK,   /* the same, where the log does not show the holder */
	FINDING_HELD_PIPE,      /* a reader waited for a background process that had inherited its pipe */
	FINDING_PIPE_DEADLOCK,  /* a process was blocked on a pipe of one that waited for it */
	FINDING_LOCK_DEADLOCK,  /* the same for a lock */
	FINDING_TOO_MANY_JOBS,  /* the run's own jobs kept each other off the cores */
	FINDING_OTHER_LOAD,     /* other programs kept the run off the cores */
	FINDING_DAEMON,         /* a client waited for work outside the log */
	FINDING_SURVIVOR,       /* execs outlived the root; its time lies after the run */
	FINDING_KIND_COUNT,
};

struct finding_example {
	int64_t ns;
	uint32_t exec;  /* the first of those that it stands for */
	uint32_t count; /* similar execs, or repeats of it */
	uint32_t job;   /* of FINDING_POOL, a job of the runner `exec`; of FINDING_LATE_START, the one above `exec`;
	                   of a lock, a held pipe or a deadlock, the exec on the other side */
	bool is_users;  /* the command is written in a file that the user maintains */
};

struct blame_finding {
	enum finding_kind kind;
	int64_t ns;
	int64_t max_gain_ns;     /* the most that the remedy can save, which is no more than `ns`; or UNKNOWN */
	uint64_t count;          /* of the things that its sentence names; for an overload, of the cores */
	const struct tool *tool; /* if the remedy depends on the tool; else NULL */
	bool is_uncertain; /* the log lacks what would confirm it: a repeat's folder, or the cores for more jobs */
	struct finding_example examples[FINDING_EXAMPLES]; /* costliest first */
	size_t example_count;
};

struct findings {
	struct blame_finding items[MAX_FINDINGS]; /* those of at least 1% of the run, costliest first */
	size_t count;
	struct machine_load load;
	uint32_t costliest_exec; /* on the critical path; or FOREST_NONE */
};

/** An exec that a finding's sentence counts. No two findings have the same kind and tool. */
struct finding_mark {
	const struct tool *tool;
	uint32_t exec;
	enum finding_kind kind;
};

struct finding_marks VECTOR_OF(struct finding_mark);

/** Also appends to `marks`, unless that is NULL. Some may belong to findings that were too small to keep. */
struct findings findings_collect(const struct forest *forest, const struct critical_path *path,
                                 const struct summary *summary, struct finding_marks *marks);
