/*
 * Every process and exec of a run, linked by index, for the analyses that need the whole picture.
 *
 * Start from all zeroes, read the run with forest_consumer(), then call forest_finish(). The links allow any
 * walk without recursion. A child may outlive its parent, and in a damaged log it may even start before it.
 */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"
#include "model/model.h"

/** No such index. */
#define FOREST_NONE UINT32_MAX
/** In place of an exec's id: the whole run. */
#define FOREST_WHOLE SIZE_MAX

/** Whatever the log says, 0 <= start_ns <= end_ns, so any two such times can be subtracted. */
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
};

struct forest_process {
	struct process *process;
	uint32_t parent, first_child, next_sibling; /* processes, in order of start */
	uint32_t first_exec;
	struct span span; /* a copy, which saves every walk a cache miss for each process */
};

/** A label's text lies in `label_text`, from the previous label's `end` to its own. */
struct forest_label {
	uint64_t end : 48, program_length : 16;
};

/** Evidence that one process waited for another. Either may be outside a narrowed forest. */
struct forest_wait {
	uint32_t waiter, peer; /* serials of processes */
	struct wait_evidence evidence;
};

struct forest_arrivals VECTOR_OF(void *);

struct forest {
	size_t threads;                          /* the most that finishing it may use; 0 for one on each core */
	VECTOR(struct forest_exec) execs;        /* in order of start */
	VECTOR(struct forest_process) processes; /* in order of start */
	VECTOR(struct forest_label) labels;      /* each once, in byte order */
	VECTOR(struct forest_wait) waits;        /* in the log's order */
	uint32_t first_root_exec, first_root_process; /* those without a parent are siblings too */
	int64_t start_ns, end_ns; /* the root's lifetime; with several, from the first start to the last end */
	bool is_narrowed;         /* by forest_finish_below() */

	struct buffer label_text;
	struct forest_arrivals execs_by_id,
	    processes_by_serial; /* until it is finished; NULL where a number is unused */
	uint32_t *index_by_id;
	size_t id_limit, serial_limit;
};

struct model_consumer forest_consumer(struct forest *forest);
void forest_finish(struct forest *forest);
/**
 * Instead of forest_finish(): keeps only the exec with this id, those that replaced it, and all that they
 * started. An id of FOREST_WHOLE keeps everything. Fails if no exec has the id.
 */
MUST_CHECK struct error *forest_finish_below(struct forest *forest, size_t id);
void forest_deinit(struct forest *forest);

/** The index of an exec; FOREST_NONE for NULL, and for one that forest_finish_below() left out. */
uint32_t forest_index_of(const struct forest *forest, const struct exec *exec);

/** How the first root that failed ended; if none did, how the last did. */
struct fate forest_root_fate(const struct forest *forest);

/** Raw bytes, which last as long as the forest. */
static inline struct slice forest_label(const struct forest *forest, uint32_t label)
{
	const char *text = buffer_slice(&forest->label_text).data;
	const struct forest_label *labels = forest->labels.items;
	return slice_between(text + (label ? labels[label - 1].end : 0), text + labels[label].end);
}

/** The start of a label that names the program. */
static inline struct slice forest_program(const struct forest *forest, uint32_t label)
{
	return slice_take(forest_label(forest, label), forest->labels.items[label].program_length);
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

static inline int64_t span_length(struct span span)
{
	return span.end_ns - span.start_ns;
}

static inline struct span forest_exec_span(const struct forest *forest, uint32_t index)
{
	const struct exec *exec = forest->execs.items[index].exec;
	int64_t start = MAX(exec->start_ns, 0), end = duration_add(exec->start_ns, MAX(exec->duration_ns, 0));
	return (struct span){start, MAX(start, end)};
}

static inline struct span forest_process_span(const struct forest *forest, uint32_t index)
{
	return forest->processes.items[index].span;
}
