/*
 * What exectime knows about a program from its name: how to label it, what it does in a run, and its options.
 * To add a tool, add a row to tools/tool_table.c.
 */
#pragma once
#include "base/slice.h"

/** Which argument distinguishes one exec of a program from another. docs/labels.md describes the rules. */
enum label_kind {
	LABEL_NAME,       /* none: the label is the program's name */
	LABEL_SCRIPT,     /* the first operand is a script */
	LABEL_SHELL,      /* a script, or the command line after -c */
	LABEL_COMPILER,   /* the first source file, or else the output */
	LABEL_LINKER,     /* the output */
	LABEL_SUBCOMMAND, /* the first operand is a word that says what to do */
	LABEL_WRAPPER,    /* an operand is another command */
	LABEL_OPTION,     /* an option in `naming`, `shown` or `code` */
	LABEL_DELAY,      /* the first operand is a duration */
};

enum tool_role {
	ROLE_RUNS_JOBS = 1 << 0, /* waits for every child, and joins none by pipes */
	ROLE_READS_MAKEFILE = 1 << 1,
	ROLE_HAS_TARGETS = 1 << 2, /* a job runner whose operands say what to build */
	ROLE_TIMES_OUT = 1 << 3,   /* waits for its one child, even if it then kills it */
	ROLE_CALLS_STEPS = 1 << 4, /* only calls the steps of a package build in turn */
	ROLE_SHELL = 1 << 5,
	ROLE_LINKER = 1 << 6, /* combines the results of other jobs, as an archiver also does */
	ROLE_SLEEP = 1 << 7,
	ROLE_CLIENT = 1 << 8,              /* hands its work to a daemon */
	ROLE_FILTER = 1 << 9,              /* is seldom slower than the program that feeds it */
	ROLE_READS_INPUT = 1 << 10,        /* works on its standard input whatever its arguments */
	ROLE_READS_FILES = 1 << 11,        /* works on its standard input unless it is given a file */
	ROLE_READS_AFTER_SCRIPT = 1 << 12, /* the same, but its first operand is a script */
	ROLE_DEBUGGER = 1 << 13,           /* traces other processes, so the recorder lets go of it */
	ROLE_SELDOM_TRACES = 1 << 14, /* imports ptrace for a rarely used feature, and works under the recorder */
	ROLE_RUNS_GIVEN_COMMAND = 1 << 15, /* runs a command from its arguments, as every LABEL_WRAPPER also does */
	ROLE_GENERATED = 1 << 16,          /* a script that a tool puts into the project */
	ROLE_NO_FIXED_RESULT = 1 << 17,    /* is run for its effect or for a new answer, so no result can be kept */
	ROLE_LAUNCHER = 1 << 18,           /* finds a program in node_modules, and runs it */
	ROLE_RUNS_SCRIPTS = 1 << 19,       /* runs the scripts of package.json */
	ROLE_VERSION_MANAGER = 1 << 20,    /* has shims, and a subcommand `which` */
};

/** How a job runner is told how many jobs to run at once. Read it through tools/jobs.h. */
struct job_options {
	const char *options;  /* the first is the one to recommend */
	const char *variable; /* the environment variable that holds a number or options; or NULL */
	bool is_parallel_by_default;
	unsigned extra_jobs; /* how many more jobs than cores it runs by default */
	bool uses_jobserver; /* it takes its slots from a make above it */
	const char *setting; /* how to set `variable` for a job on each core */
	const char
	    *reorder; /* the remedy for a long job that starts late; NULL if the user has no say in the order */
	const char *unpool; /* the remedy for jobs that the build file keeps apart */
};

/** Every list is NULL, or words with one space between them. A remedy is a template for
 * report/finding_remedy.c. */
struct tool {
	const char *names; /* without a version or a target prefix */
	enum label_kind label;
	unsigned roles;     /* enum tool_role */
	const char *valued; /* options that take a value, which is left out of the label */
	const char *naming; /* options whose value is the label's subject */
	const char *shown;  /* options or subcommands that the label shows with the word after them: "-m pip" */
	const char *code;   /* options that the label shows alone, since their value is a program's text */
	unsigned skipped;   /* how many operands of a wrapper come before its command */
	const char *source_suffixes; /* if `naming` gives a unit that it compiles: those of the files that follow */
	struct job_options jobs;
	const char *launching, *scripting; /* with ROLE_RUNS_SCRIPTS: subcommands that run a program, or a script */
	const char *no_daemon;             /* options with which a client does the work itself */
	const char *profiler;              /* a command that shows where the tool's own time goes */
	const char *builtin;               /* what a shell can do in its place */
	const char *batch;                 /* the remedy if it starts a short command for each item */
	const char *no_sync, *skip_sync;   /* the options that stop it waiting for the disk, and that remedy */
	const char *always_synced;         /* a folder whose files it flushes even then */
	/* Lists of texts, one of which occurs in the arguments. */
	const char *check_marks;       /* of a child that is a configure check */
	const char *dependency_marks;  /* of the tool itself, when it compiles someone else's code */
	const char *bookkeeping_marks; /* of the tool itself, when a generated Makefile runs it to keep records */
	const char *generated_marks;   /* of the tool itself, when it reads a build file that a generator wrote */
	const char *cache;             /* the remedy for its checks or its dependencies */
};

/**
 * The row for a program's base name, which may have a version ("gcc-12") or a target prefix. An unknown program
 * gets a row of zeroes, never NULL. Any thread may call it.
 */
const struct tool *tool_find(struct slice program);

/** Whether the tool has any of the roles. */
static inline bool tool_has_role(const struct tool *tool, unsigned roles)
{
	return tool->roles & roles;
}

static inline bool tool_compiles(const struct tool *tool)
{
	return tool->label == LABEL_COMPILER || tool->source_suffixes;
}

static inline bool tool_is_interpreter(const struct tool *tool)
{
	return tool->label == LABEL_SHELL || tool->label == LABEL_SCRIPT;
}

/** Whether `name` is one of the names in the tool's row. */
static inline bool tool_is(const struct tool *tool, const char *name)
{
	return slice_is_in_list(slice_from_string(name), tool->names);
}
