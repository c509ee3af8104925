/*
 * Processes and the programs that they ran: the model's output.
 *
 * Both are reference-counted. An exec holds its process, and a process holds its parent and the exec that
 * forked it, so keeping one exec keeps its ancestry readable (see MODEL_ANCESTORS_KEPT), and nothing else.
 * A consumer that keeps a whole run makes its execs compact instead, and then needs the processes no longer.
 * Consumers only read. Times count from the log's first timestamp, and are all 0 in a log that has none.
 */
#pragma once
#include "event/event.h"
#include "event/script.h"

#include "base/buffer.h"

/** Where the forks of one launch were made, best evidence first. Any may be NULL. */
struct launch_stacks {
	const struct stack *fork;        /* the parent's, at the fork */
	const struct stack *before_fork; /* the parent's, at the rt_sigprocmask before it */
	const struct stack *exec;        /* the child's, at its first exec: still the parent's program */
	const struct stack *wait;        /* the parent's, where it reaped the child */
	int64_t fork_ns;
};

struct process {
	uint32_t serial;              /* unique, rising in order of first appearance; there may be gaps */
	int32_t pid;                  /* TID_UNNAMED if the log never shows it */
	struct process *parent;       /* NULL for a root */
	int64_t start_ns;             /* its fork, or else its first event */
	int64_t end_ns;               /* its death; with no evidence of one, as far as it is measured */
	int64_t cpu_ns;               /* of all its execs and threads but not its children, or UNKNOWN */
	struct launch_stacks *stacks; /* NULL in a log without stacks */
	struct fate fate;
	bool traced;            /* it has lines of its own */
	bool awaited;           /* a wait without WNOHANG returned it */
	uint16_t reap_delay_ms; /* from its death to the wait that returned it, capped; 0 with no wait */

	/* The remaining fields are private to the model. */
	uint32_t references;
	uint32_t open_children;   /* unsettled children that it forked before any exec of its own */
	struct exec *owner;       /* what the parent was running at the fork, if it had made an exec by then */
	struct process *shortcut; /* an ancestor with the same process_owner() */
	struct exec *current;     /* held until the process retires */
	int64_t first_exec_ns, last_event_ns;
	int64_t probing_since_ns; /* the first of the failed execs since the last good one */
	int32_t inner_pid;        /* as its parent sees it, if that may be from inside a pid namespace; else 0 */
	uint8_t probe_count;
	uint8_t live_children; /* up to 255 */

	/* Set in lifecycle.c. */
	uint8_t stage : 2;           /* enum process_stage */
	uint8_t evidence : 2;        /* enum evidence: the best so far of its death */
	bool is_original : 1;        /* it appeared when no other process was alive */
	bool reuses_pid : 1;         /* late lines about the previous process with this pid may still come */
	bool is_shortcut_target : 1; /* the `shortcut` of a far descendant may point at it; set in exec.c */
	bool counts_in_owner : 1;    /* the start of its span has been given to its owner's self time */
	bool hides_child : 1;        /* it or a descendant is missing from the log, so its owner has no self time */

	/* Set in family.c and namespaces.c. */
	bool is_thread : 1; /* a thread, which is never reported */
	bool
	    is_placeholder : 1; /* made for a fork whose child is unknown or proved to be another; never reported */
	bool is_absorbed : 1;   /* it proved to be a thread of its parent, to which its ids now lead */
	bool is_linked_to : 1;  /* it is the parent of a process or a thread */
	bool has_children : 1;  /* it is the parent of a process */
	bool in_namespace : 1;  /* the pids that its forks return are not those on the log's lines */
	bool forked_untraced : 1;  /* with CLONE_UNTRACED, so it will have no lines */
	bool had_live_child : 1;   /* at some time since its last event */
	bool is_counted_live : 1;  /* in its parent's `live_children` */
	bool linked_by_report : 1; /* its parent is known only from a SIGCHLD or a wait */

	/* Set in execs.c and deaths.c. */
	bool saw_start : 1;         /* it made an exec before any fork */
	bool has_several_execs : 1; /* so its CPU time is not that of any one of them */
	bool has_exact_cpu : 1;     /* from the recorder or a wait, and not from SIGCHLD's ticks */
	bool waits_for_any : 1;     /* its latest wait names no child, and has not returned */
	bool is_asked_for : 1;      /* its parent has waited for it by pid */
	bool is_reaped : 1;         /* a wait has returned it, so its pid is free */
};

/**
 * The setting in which an exec began. What the log does not show is empty or NULL. The context lasts as long as
 * the exec is held.
 */
struct exec_context {
	struct slice cwd;                  /* absolute */
	struct slice package, hook;        /* cargo's or npm's package, and the npm script that is running */
	const struct script_stack *script; /* where a script started it */
	/* The nearest maintained place from which it or an ancestor was started. The line may be 0. */
	const struct script_frame *site;
	struct slice target;   /* the nearest one of make, CMake, Meson, ninja or npm that it was started for */
	struct job_limit jobs; /* what a job runner found in its environment: read it through tools/jobs.h */
};

/** Fields that few execs need, and that only those have room for. Read them with exec_extras(). */
struct exec_extras {
	struct exec *env_script; /* for the interpreter of a `#!/usr/bin/env` script, the exec just before */
	const struct stack *replaced_at; /* where the previous exec of this process called it, or NULL */
	int64_t probing_ns;              /* from the first of the failed execs that led up to it */
	uint64_t cut_arguments;          /* see exec_argument_is_cut() */
};

struct process_summary {
	struct exec *parent;
	const struct launch_stacks *stacks;
	int32_t pid;
	uint32_t serial;
};

/* The fields that passes over a whole run read most come first, so that they share a cache line. */
struct exec {
	uint32_t id; /* from 1, the same in every command */
	struct fate fate;
	int64_t start_ns, duration_ns;
	int64_t self_ns; /* or UNKNOWN */
	USAGE_MEMBERS;   /* cpu_ns and the rest of event/usage.h, with its forks until they exec */
	const struct exec_context *context; /* NULL if nothing is known: read it with exec_context() */
	union {
		struct {
			struct process *process;
			/* These are private to the model. */
			union {
				struct child_spans *spans; /* when its children ran; see self_time.h */
				int64_t
				    lone_start_ns; /* the start of its only child so far; this saves memory in a deep tree */
			};
			uint32_t open_children;
		};
		struct process_summary compact;
	};
	uint32_t argument_count, path_length, arguments_length;
	uint32_t references;
	uint8_t probe_count; /* how many failed execs led up to it, up to 255 */
	bool list_cut : 1;   /* more arguments followed than are shown */
	bool is_first : 1;   /* of its process */
	bool is_compact : 1;
	bool has_extras : 1;    /* they come before the text */
	bool was_masked : 1;    /* by the recorder, which knew every rule but not this environment */
	bool needs_masking : 1; /* see exec_arguments() */
	uint8_t
	    let_go : 3; /* enum let_go; if set, what it started is not in the log, and is part of its self time */

	/* The remaining fields are private to the model. */
	bool is_retired : 1;        /* its end is final */
	bool hides_child : 1;       /* something that it started is missing from the log, so it has no self time */
	bool has_lone_start : 1;    /* the inner union holds `lone_start_ns`, not `spans` */
	bool has_loader_folder : 1; /* its `cwd` comes from the dynamic loader's calls, the most reliable source */
	bool lacks_fork_cpu : 1;    /* the CPU time of a long subshell is missing from the log */
	bool knows_tracer_share : 1;
	bool shows_waits : 1;  /* as in struct log_facts */
	uint8_t measured;      /* bit N: usage[N] holds its own figure, and not only that of its forks */
	uint16_t tracer_share; /* of its self time: read it with exec_tracer_ns() */
	uint16_t secrets_id;   /* distinguishes commands that differ only in what is masked, or in environment */
	_Alignas(struct exec_extras) char data[]; /* any extras, then the path and each argument with a NUL */
};

static inline const struct exec_extras *exec_extras(const struct exec *exec)
{
	static const struct exec_extras none;
	return exec->has_extras ? (const void *)exec->data : &none;
}

static inline struct exec *exec_env_script(const struct exec *exec)
{
	return exec_extras(exec)->env_script;
}

/** The exec to take the name from: the script, for an interpreter that `#!/usr/bin/env` found; else itself. */
static inline const struct exec *exec_named(const struct exec *exec)
{
	return exec_env_script(exec) ? exec_env_script(exec) : exec;
}

static inline const struct exec_context *exec_context(const struct exec *exec)
{
	static const struct exec_context unknown;
	return exec->context ? exec->context : &unknown;
}

/** The exec's site if that is one of its own frames, and not an ancestor's; or NULL. */
static inline const struct script_frame *exec_script_site(const struct exec *exec)
{
	return script_stack_site(exec_context(exec)->script);
}

/** Its self time, or its whole duration if the log does not show that. */
static inline int64_t exec_own_ns(const struct exec *exec)
{
	return exec->self_ns == UNKNOWN ? exec->duration_ns : exec->self_ns;
}

#define WHOLE_TRACER_SHARE UINT16_MAX

/** The estimated part of its self time that is strace's own, or UNKNOWN. */
static inline int64_t exec_tracer_ns(const struct exec *exec)
{
	if (!exec->knows_tracer_share)
		return UNKNOWN;
	return exec->tracer_share ? (int64_t)((double)exec->self_ns * exec->tracer_share / WHOLE_TRACER_SHARE) : 0;
}

/** 1 if over half of its self time is strace's, 0 if not, or UNKNOWN. */
static inline int64_t exec_mostly_tracer(const struct exec *exec)
{
	return exec->knows_tracer_share ? exec->tracer_share > WHOLE_TRACER_SHARE / 2 : UNKNOWN;
}

/** Whether reports mark it: over half of its whole duration, children included, is strace's time in it. */
static inline bool exec_is_slowed_by_tracer(const struct exec *exec)
{
	return exec->tracer_share && exec_tracer_ns(exec) > exec->duration_ns / 2;
}

/** Empty when the log does not show it. A NUL follows it. */
static inline struct slice exec_path(const struct exec *exec)
{
	return (struct slice){exec->data + (exec->has_extras ? sizeof(struct exec_extras) : 0), exec->path_length};
}

/** Masks the secrets in its arguments. Only exec_arguments() and the model call this. */
void exec_mask_arguments(struct exec *exec);

/**
 * The arguments from argv[0] on, with secrets masked and each followed by a NUL: walk them with
 * slice_split(&rest, '\0', &argument). A streaming report looks at few of its execs, so those are masked on
 * first use. The execs of a model_store are masked from the start, and any thread may read them.
 */
static inline struct slice exec_arguments(const struct exec *exec)
{
	if (exec->needs_masking)
		exec_mask_arguments((struct exec *)exec);
	return (struct slice){slice_end(exec_path(exec)) + 1, exec->arguments_length};
}

/**
 * Replaces the contents of `out` with the arguments joined by spaces,
 * as patterns see them, and returns them.
 */
struct slice exec_join_arguments(const struct exec *exec, struct buffer *out);

/** Whether strace showed only a prefix. From index 63 on, whether it did so for any of those. */
static inline bool exec_argument_is_cut(const struct exec *exec, size_t index)
{
	return exec_extras(exec)->cut_arguments >> (index < 63 ? index : 63) & 1;
}

static inline bool exec_is_truncated(const struct exec *exec)
{
	return exec_extras(exec)->cut_arguments || exec->list_cut;
}

/** Whether the log shows the same path and arguments for both. */
static inline bool exec_is_same_command(const struct exec *a, const struct exec *b)
{
	return slice_equals(exec_arguments(a), exec_arguments(b)) && slice_equals(exec_path(a), exec_path(b)) &&
	       exec_extras(a)->cut_arguments == exec_extras(b)->cut_arguments && a->list_cut == b->list_cut &&
	       a->secrets_id == b->secrets_id;
}

static inline int64_t exec_end_ns(const struct exec *exec)
{
	return exec->start_ns + exec->duration_ns;
}

/** The exec that was running where this process was forked, looking through forks that never exec; or NULL. */
struct exec *process_owner(const struct process *process);

static inline struct exec *exec_parent(const struct exec *exec)
{
	return exec->is_compact ? exec->compact.parent : process_owner(exec->process);
}

static inline int32_t exec_pid(const struct exec *exec)
{
	return exec->is_compact ? exec->compact.pid : exec->process->pid;
}

/** The stacks of the fork that made its process; NULL in a log without stacks. */
static inline const struct launch_stacks *exec_launch_stacks(const struct exec *exec)
{
	return exec->is_compact ? exec->compact.stacks : exec->process->stacks;
}

/**
 * For an exec in a model_store, once the model is gone: replaces `process` with `compact`, which has all that
 * the functions above need.
 */
void exec_make_compact(struct exec *exec);

/** Whether a process was ended by a signal that asks it to stop. */
bool fate_is_stop(struct fate fate);

/** Order of start, then of id: the tie-break of every listing. */
int exec_compare_start(const struct exec *a, const struct exec *b);

/** An exec that has only its command, and no process or times. The caller frees it with free(). */
NEVER_NULL struct exec *exec_of_command(struct slice path, struct slice arguments, uint64_t cut_arguments);

/* Releasing NULL does nothing. No depth of ancestry makes these recurse. */
struct exec *exec_retain(struct exec *exec);
void exec_release(struct exec *exec);
struct process *process_retain(struct process *process);
void process_release(struct process *process);
