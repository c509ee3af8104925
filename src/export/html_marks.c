/* What went wrong in a run, or is missing from its log, as JSON for the page. */
#include "html_data.h"

/* The statuses with which shells, make and posix_spawn() say that a program could not be run or found. */
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

static const struct {
	const char *name;
	enum page_flag bit;
} flags[] = {{"passes", FLAG_PASSES},           {"isCut", FLAG_CUT},       {"isFailed", FLAG_FAILED},
             {"isUnfinished", FLAG_UNFINISHED}, {"isTracer", FLAG_TRACER}, {"isUntraced", FLAG_UNTRACED}};

int64_t page_flags_of(const struct timeline *timeline, uint32_t index)
{
	const struct exec *exec = timeline->forest->execs.items[index].exec;
	struct fate fate = exec->fate;
	bool is_failed = fate.kind == END_SIGNAL || (fate.kind == END_EXIT && fate.exit_code > 0);
	return (timeline->path && timeline->path->passes[index] ? FLAG_PASSES : 0) |
	       (exec_is_truncated(exec) ? FLAG_CUT : 0) | (is_failed ? FLAG_FAILED : 0) |
	       (fate.kind == END_UNKNOWN ? FLAG_UNFINISHED : 0) |
	       (exec_is_slowed_by_tracer(exec) ? FLAG_TRACER : 0) | (exec->let_go ? FLAG_UNTRACED : 0);
}

static void write_flags(struct export_writer *writer, const struct timeline *timeline)
{
	json_int_t counts[COUNT_OF(flags)] = {0};
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++) {
		int64_t bits = page_flags_of(timeline, i);
		for (size_t flag = 0; flag < COUNT_OF(flags); flag++)
			counts[flag] += (bits & flags[flag].bit) != 0;
	}
	json_t *described = json_object();
	for (size_t flag = 0; flag < COUNT_OF(flags); flag++)
		json_set(described, flags[flag].name,
		         json_pack("{s: i, s: I}", "bit", flags[flag].bit, "count", counts[flag]));
	export_add_member(writer, "flags", described);
}

/* The recorder does not see an exec that fails, so in its logs the fork's status is the only evidence. */
static bool failed_to_start(const struct forest *forest, const struct forest_process *process)
{
	int status = process->fate.kind == END_EXIT ? process->fate.exit_code : 0;
	if (process->first_exec != FOREST_NONE || status <= 0)
		return false;
	/* A subshell passes on the status of its child, which is counted already. */
	for (uint32_t child = process->first_child; child != FOREST_NONE;
	     child = forest->processes.items[child].next_sibling)
		if (forest->processes.items[child].fate.exit_code == status)
			return false;
	return process->ends_in_failed_exec || status == STATUS_CANNOT_RUN || status == STATUS_NOT_FOUND;
}

/* Each is the exec that tried to start a command, the time at which the fork gave up, and its status. */
static void write_unstarted(struct export_writer *writer, const struct forest *forest)
{
	struct page_list list = page_list_begin(writer, "unstarted");
	VECTOR_EACH(process, &forest->processes) {
		if (!failed_to_start(forest, process))
			continue;
		export_add(page_list_next(&list), "[");
		struct page_list cells = {writer};
		page_list_add_number(&cells, page_id_of(forest, process->owner));
		page_list_add_number(&cells, process->span.end_ns);
		page_list_add_number(&cells, process->fate.exit_code);
		page_list_end(&cells);
	}
	page_list_end(&list);
}

void page_write_marks(struct export_writer *writer, const struct timeline *timeline)
{
	write_flags(writer, timeline);
	write_unstarted(writer, timeline->forest);
}
