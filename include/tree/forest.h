/*
 * Every process and exec of a run, linked by index, for the analyses that need the whole picture.
 *
 * Start from all zeroes, read the run with forest_consumer(), then call forest_finish(). The links allow any
 * walk without recursion. A child may outlive its parent, and in a damaged log it may even start before it.
 */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/model.h"
#include "tools/tool.h"
#include "tree/attribution.h"

/** No such index. */
#define FOREST_NONE UINT32_MAX
/** In place of an exec's id: the whole run. */
#define FOREST_WHOLE SIZE_MAX

/** Even for a damaged log, 0 <= start_ns <= end_ns, so any two such times can be subtracted. */
struct span {
	int64_t start_ns, end_ns;
};

/** The children of an exec are all those whose exec_parent() it is, in order of start. */
struct forest_exec {
	struct exec *exec;
	uint32_t process;
	uint32_t parent, first_child, next_sibling;
	uint32_t successor; /* the next exec of the same process, which is also a later sibling */
	uint32_t label;
	int64_t start_ns; /* of its span: a copy, which saves most walks a cache miss for each exec */
};

struct forest_process {
	struct span span;
	int64_t cpu_ns; /* of all its execs and threads but not its children, or UNKNOWN */
	uint32_t parent, first_child, next_sibling; /* processes, in order of start */
	uint32_t first_exec;
	uint32_t owner; /* the exec that was running where it was forked */
	struct fate fate;
	uint16_t reap_delay_ms; /* as in struct process */
	bool awaited;
	bool ends_in_failed_exec; /* the last exec that it tried failed */
};

/** A label's text lies in `label_text`, from the previous label's `end` to its own. */
struct forest_label {
	uint64_t end : 48, program_length : 16;
};

/** Evidence that one process waited for another. */
struct forest_wait {
	uint32_t waiter, peer;         /* processes; until the forest is finished, their serials */
	struct wait_evidence evidence; /* once it is finished, with times that count from the log's start */
};

/** A window in which an exec, or a fork that it owns, was blocked. */
struct forest_blocked {
	uint32_t exec, process; /* until the forest is finished, an id and a serial */
	struct blocked_time time;
};

struct forest_file {
	uint32_t process; /* until the forest is finished, its serial */
	struct file_version version;
};

struct forest_blocked_list {
	const struct forest_blocked *items;
	size_t count;
};

struct forest_arrivals VECTOR_OF(void *);

struct forest {
	size_t threads;                          /* how many may work at finishing it */
	VECTOR(struct forest_exec) execs;        /* in order of start; each is compact, with no struct process */
	VECTOR(struct forest_process) processes; /* in order of start */
	VECTOR(struct forest_label) labels;      /* each once, in byte order */
	VECTOR(struct forest_wait) waits;        /* in the log's order */
	VECTOR(struct forest_blocked) blocked;   /* by exec, then by start */
	VECTOR(struct forest_file) files;        /* in the log's order */
	uint32_t first_root_exec, first_root_process; /* those without a parent are siblings too */
	int64_t start_ns, end_ns; /* the root's lifetime; with several, from the first start to the last end */
	bool is_narrowed;         /* by forest_finish_below() */
	bool is_watched;          /* the recorder looked for what each process was blocked on */
	struct attribution attribution;

	struct model_store store;
	struct buffer label_text;
	struct map blocked_names, file_paths;
	const struct tool **tools; /* by label */
	struct forest_arrivals execs_by_id,
	    processes_by_serial; /* until it is finished; NULL where a number is unused */
	uint32_t *index_by_id;
	size_t id_limit;
};

struct model_consumer forest_consumer(struct forest *forest);
void forest_finish(struct forest *forest);
/**
 * Instead of forest_finish(): keeps only the exec with this id, those that replaced it, and all that they
 * started. An id of FOREST_WHOLE keeps everything. Fails if no exec has the id.
 */
MUST_CHECK struct error *forest_finish_below(struct forest *forest, size_t id);
void forest_deinit(struct forest *forest);

struct forest_blocked_list forest_blocked_of(const struct forest *forest, uint32_t exec);

/** The index of an exec; FOREST_NONE for NULL, and for one that forest_finish_below() left out. */
static inline uint32_t forest_index_of(const struct forest *forest, const struct exec *exec)
{
	return exec ? forest->index_by_id[exec->id] : FOREST_NONE;
}

/**
 * If the exec is the interpreter of a `#!/usr/bin/env` script, that script; else FOREST_NONE. The two are one
 * run of a program, so a count that holds the script leaves out the interpreter.
 */
static inline uint32_t forest_env_script(const struct forest *forest, uint32_t exec)
{
	return forest_index_of(forest, exec_env_script(forest->execs.items[exec].exec));
}

/** How the first root that failed ended; if none did, how the last did. */
struct fate forest_root_fate(const struct forest *forest);

/** Raw bytes, which last as long as the forest. */
static inline struct slice forest_label(const struct forest *forest, uint32_t label)
{
	const char *text = buffer_slice(&forest->label_text).data;
	const struct forest_label *labels = forest->labels.items;
	return slice_between(text + (label ? labels[label - 1].end : 0), text + labels[label].end);
}

static inline struct slice forest_exec_label(const struct forest *forest, uint32_t exec)
{
	return forest_label(forest, forest->execs.items[exec].label);
}

/** The start of a label that names the program. */
static inline struct slice forest_program(const struct forest *forest, uint32_t label)
{
	return slice_take(forest_label(forest, label), forest->labels.items[label].program_length);
}

/** What follows the program in an exec's label. */
static inline struct slice forest_subject(const struct forest *forest, uint32_t exec)
{
	uint32_t label = forest->execs.items[exec].label;
	return slice_drop(forest_label(forest, label), forest_program(forest, label).length + 1);
}

static inline const struct tool *forest_tool(const struct forest *forest, uint32_t exec)
{
	return forest->tools[forest->execs.items[exec].label];
}

/** Whether the exec's program has any of the roles. `exec` may be FOREST_NONE. */
static inline bool exec_has_role(const struct forest *forest, uint32_t exec, unsigned roles)
{
	return exec != FOREST_NONE && tool_has_role(forest_tool(forest, exec), roles);
}

/** From the root's start to its end. */
static inline int64_t forest_elapsed_ns(const struct forest *forest)
{
	return forest->end_ns - forest->start_ns;
}

/** Whether the exec is the first of its process in the forest. */
static inline bool forest_starts_process(const struct forest *forest, uint32_t exec)
{
	return forest->processes.items[forest->execs.items[exec].process].first_exec == exec;
}

/** The last exec of a process, or FOREST_NONE. */
static inline uint32_t forest_last_exec(const struct forest *forest, uint32_t process)
{
	uint32_t exec = forest->processes.items[process].first_exec;
	while (exec != FOREST_NONE && forest->execs.items[exec].successor != FOREST_NONE)
		exec = forest->execs.items[exec].successor;
	return exec;
}

/** The exec that was running where a process was forked, or FOREST_NONE. */
static inline uint32_t forest_owner(const struct forest *forest, uint32_t process)
{
	return forest->processes.items[process].owner;
}

/** The last exec of a process, or for a subshell the script that it is part of; or FOREST_NONE. */
static inline uint32_t forest_final_program(const struct forest *forest, uint32_t process)
{
	uint32_t exec = forest_last_exec(forest, process);
	return exec == FOREST_NONE ? forest_owner(forest, process) : exec;
}

/** Sets `marks`, which is by exec, for an exec and its ancestors. `exec` may be FOREST_NONE. */
static inline void forest_mark_ancestry(const struct forest *forest, uint32_t exec, bool *marks)
{
	for (; exec != FOREST_NONE && !marks[exec]; exec = forest->execs.items[exec].parent)
		marks[exec] = true;
}

/** The folder that the run's paths are shown relative to. Empty if it is not known. */
static inline struct slice forest_home(const struct forest *forest)
{
	return forest->execs.count ? exec_site_home(forest->execs.items[0].exec) : SLICE("");
}

/** The innermost frame that started the exec, even in a file that the user does not maintain; or NULL. */
static inline const struct script_frame *forest_innermost_frame(const struct forest *forest, uint32_t exec)
{
	const struct script_stack *script = exec_context(forest->execs.items[exec].exec)->script;
	return script && script->count ? &script->frames[0] : NULL;
}

/** Whether make ran the exec for a $(shell), and not for a recipe. */
static inline bool forest_is_shell_function(const struct forest *forest, uint32_t exec)
{
	const struct script_frame *frame = forest_innermost_frame(forest, exec);
	return frame && frame->language == SCRIPT_MAKE && !frame->function.length;
}

/** Cuts off the part of the span that lies before `earliest_ns`. */
static inline struct span span_from(int64_t earliest_ns, struct span span)
{
	int64_t start_ns = MAX(span.start_ns, earliest_ns);
	return (struct span){start_ns, MAX(start_ns, span.end_ns)};
}

static inline int64_t span_length(struct span span)
{
	return span.end_ns - span.start_ns;
}

static inline struct span forest_exec_span(const struct forest *forest, uint32_t index)
{
	const struct exec *exec = forest->execs.items[index].exec;
	int64_t start = forest->execs.items[index].start_ns;
	int64_t end = duration_add(exec->start_ns, MAX(exec->duration_ns, 0));
	return (struct span){start, MAX(start, end)};
}

static inline struct span forest_process_span(const struct forest *forest, uint32_t index)
{
	return forest->processes.items[index].span;
}

/** The span of the exec's process. */
static inline struct span forest_life_of(const struct forest *forest, uint32_t exec)
{
	return forest_process_span(forest, forest->execs.items[exec].process);
}

/** Whether it is a shell that was given its script with -c. */
static inline bool exec_is_inline_shell(const struct forest *forest, uint32_t exec)
{
	return exec_has_role(forest, exec, ROLE_SHELL) && slice_find(forest_exec_label(forest, exec), " -c");
}
