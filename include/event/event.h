/*
 * What happened in a trace, free of strace's syntax: the parser's output and the model's input. Plain data.
 * Slices are valid only during the call that delivers the event.
 */
#pragma once
#include "base/duration.h"
#include "event/cause.h"
#include "event/facts.h"
#include "event/file_version.h"
#include "event/job_limit.h"
#include "event/let_go.h"
#include "event/script.h"
#include "event/stack.h"
#include "event/usage.h"
#include "event/wait_evidence.h"

/** Stands for a task whose id the log has not shown. */
#define TID_UNNAMED 0

enum event_kind {
	EVENT_EXEC, /* a successful exec, at the time when the call began */
	EVENT_FAILED_EXEC,
	EVENT_FORK_BEGIN, /* the task is inside a fork; its child may show up before the EVENT_FORK that always
	                     follows */
	EVENT_FORK,       /* at the time when the call began */
	EVENT_EXIT_GROUP,
	EVENT_DEATH,       /* the tracer saw this task die */
	EVENT_CHILD_DEATH, /* the task learned from SIGCHLD or a wait that a child of its died */
	EVENT_WAIT,        /* a wait began, or ended without reporting a death */
	EVENT_CHDIR,
	EVENT_ALIVE, /* something else that shows the task to be there, such as a signal that it received */
	EVENT_NAMED, /* the task known so far as TID_UNNAMED has this id */

	/* Details. They do not show that a task is alive, and the processes and their ids are the same with and
	 * without them. */
	EVENT_FACTS, /* first of all */
	EVENT_FIRST_DETAIL = EVENT_FACTS,
	EVENT_STACK,   /* the stack of the event just before, which was an exec, a fork or a wait */
	EVENT_USAGE,   /* what the task has used since its fork or its last exec, measured as that stretch ends */
	EVENT_CONTEXT, /* the folder, package and script line of the task's current exec */
	EVENT_WAIT_EVIDENCE,
	EVENT_LET_GO,          /* the recorder has stopped tracing the task, at its current exec */
	EVENT_BLOCKED,         /* its times count from the start of the process */
	EVENT_BLOCKED_IN_CALL, /* likewise, from the calls of an strace log; its times count from the start of the
	                          log */
	EVENT_FILE,            /* a file that the task, or what it started, named */
	EVENT_FOLDER,          /* a call shows the task's working folder */
	EVENT_STOPS,           /* only carries `tracer_ns` */
	EVENT_CALL, /* any line of any system call; only on request, and before the other events of that line */
};

enum end_kind {
	END_UNKNOWN,
	END_EXEC,
	END_EXIT,
	END_SIGNAL,
};

struct fate {
	uint8_t kind;      /* enum end_kind */
	uint8_t signal;    /* for signal_name(); 0 if unknown */
	int16_t exit_code; /* -1 if unknown */
};

struct event_exec {
	struct slice path;      /* decoded; empty if the log does not show it */
	struct slice arguments; /* decoded, each followed by a NUL */
	uint32_t argument_count;
	uint64_t cut_arguments; /* bit N: argument N is only a prefix; bit 63 stands for all the later ones too */
	bool list_cut;          /* more arguments followed, or none are shown */
	bool detached;          /* the tracer let go of the task here, so nothing that it starts is shown */
	int32_t former_tid;     /* the thread that made the call, if it was not the leader; else TID_UNNAMED */
};

#define FORK_FAILED (-1)

struct event_fork {
	int32_t child; /* as the forking task sees it; FORK_FAILED; or TID_UNNAMED if the call never returned */
	int32_t traced_child;  /* as the log numbers it, where that is stated; else TID_UNNAMED */
	bool thread, untraced; /* CLONE_THREAD, CLONE_UNTRACED */
	bool announced;        /* by an EVENT_FORK_BEGIN */
};

struct event_child_death {
	int32_t child; /* as the parent sees it */
	struct fate fate;
	bool by_wait, blocking;
	int64_t returned_after_ns; /* a wait on one line has the time at which it began; UNKNOWN without -T */
	int64_t own_cpu_ns, family_cpu_ns; /* without and with the children that it reaped; or UNKNOWN */
};

struct event_wait {
	int32_t child; /* the one that it names, as the parent sees it; else TID_UNNAMED */
	bool is_open;  /* it has not returned, or is to be restarted */
};

enum folder_source {
	FOLDER_FROM_CHDIR,
	FOLDER_FROM_FCHDIR,
	FOLDER_FROM_GETCWD,
	FOLDER_FROM_DESCRIPTOR, /* AT_FDCWD under -y */
	FOLDER_FROM_LOADER,     /* the same, in the call by which the dynamic loader opens its cache */
};

struct event_folder {
	struct slice path; /* of a change: may be relative; "." if it failed, and empty if it is not shown */
	enum folder_source source;
};

/** A slice is empty if the log does not record it. */
struct event_context {
	struct slice cwd, package, hook;
	const struct script_frame *frames; /* innermost first */
	uint32_t frame_count;
	struct job_limit jobs;
	uint16_t secrets_id; /* as in struct exec */
};

struct event_stack {
	const struct stack *stack;
	const struct stack
	    *preceding; /* for a fork: that of the rt_sigprocmask before it in the same thread, or NULL */
};

struct event_usage {
	USAGE_MEMBERS;
};

enum call_part {
	CALL_WHOLE, /* has the time at which the call began */
	CALL_START,
	CALL_RESUMED, /* has the time at which the call returned */
};

struct event_call {
	enum call_part part;
	struct slice name;
	struct slice text;  /* the line without its columns, as strace wrote it; long ones are cut */
	int64_t elapsed_ns; /* from -T, or UNKNOWN */
};

struct event {
	enum event_kind kind;
	int32_t tid;
	int64_t time_ns; /* since the log's first timestamp; 0 throughout a log that has none */
	union {
		struct event_exec exec;
		struct event_fork fork;
		struct fate fate; /* EVENT_EXIT_GROUP and EVENT_DEATH */
		struct event_child_death child_death;
		struct event_wait wait;
		struct event_folder folder;    /* EVENT_CHDIR and EVENT_FOLDER */
		const struct log_facts *facts; /* filled in as the log is read, and valid until it ends */
		struct event_context context;
		struct wait_evidence wait_evidence;
		enum let_go let_go;
		struct blocked_time blocked;
		struct file_version file;
		struct event_stack stack;
		struct event_usage usage;
		struct event_call call;
	};
	int64_t tracer_ns; /* about how long strace has held the task up since its last event */
};

struct event_sink {
	void (*accept)(void *context, const struct event *event);
	void *context;
};
