/* Starts execs, and counts the ones that fail. */
#include "secret/redact.h"
#include "state.h"

/* `env -S python3 -u SCRIPT` and the like put a few options before the script. */
#define SCRIPT_INDEX_LIMIT 8

/* As the log has them. Reading them through exec_arguments() would mask every exec of a streaming report. */
static struct slice logged_arguments(const struct exec *exec)
{
	return (struct slice){slice_end(exec_path(exec)) + 1, exec->arguments_length};
}

/* Whether `exec` is the interpreter to which env handed the script that `previous` named. */
static bool runs_script(const struct exec *exec, const struct exec *previous)
{
	struct slice script = exec_path(previous), argument;
	struct slice rest = slice_find(script, REDACT_MASK) ? exec_arguments(exec) : logged_arguments(exec);
	if (exec_env_script(previous) || !script.length || !slice_split(&rest, '\0', &argument))
		return false;
	for (size_t index = 1; index <= SCRIPT_INDEX_LIMIT && slice_split(&rest, '\0', &argument); index++) {
		if (slice_equals(argument, script))
			return true;
		/* Files in one folder share the start of their paths, so a truncated path must also have the same
		 * arguments. */
		if (exec_argument_is_cut(exec, index) && argument.length &&
		    slice_equals(argument, slice_take(script, argument.length)))
			return exec->list_cut || exec->argument_count - index == previous->argument_count;
		if (!slice_starts_with(argument, "-"))
			return false;
	}
	return false;
}

static struct exec *exec_create(struct model *model, struct process *process, const struct event *event)
{
	const struct event_exec *call = &event->exec;
	struct exec_extras extras = {
	    .probing_ns = process->probe_count ? MAX(event->time_ns - process->probing_since_ns, 0) : 0,
	    .cut_arguments = call->cut_arguments,
	};
	struct exec head = {
	    .id = (uint32_t)++model->summary.exec_count,
	    .argument_count = call->argument_count,
	    .process = process_retain(process),
	    .start_ns = event->time_ns,
	    .duration_ns = UNKNOWN,
	    .self_ns = UNKNOWN,
	    .probe_count = process->probe_count,
	    .fate = {END_UNKNOWN, 0, -1},
	    .list_cut = call->list_cut,
	    .was_masked = model->facts && model->facts->is_masked,
	    .needs_masking = true,
	    .is_first = !process->current,
	    .hides_child = call->detached,
	    .references = model_first_holds(model),
	};
	usage_set_unknown(head.usage);
	/* Only an exec that replaces another can get the rest of the extras later. */
	bool needs_extras = !head.is_first || extras.probing_ns || extras.cut_arguments;
	return exec_assemble(model->consumer.store ? &model->consumer.store->execs : NULL, &head, call->path,
	                     call->arguments, needs_extras ? &extras : NULL);
}

/* strace cuts each argument after as many bytes as -s gives, and the list after as many arguments. */
static uint64_t string_limit_of(const struct exec *exec)
{
	struct slice rest = logged_arguments(exec), argument;
	for (size_t i = 0; i < 63 && slice_split(&rest, '\0', &argument); i++)
		if (exec_argument_is_cut(exec, i))
			return argument.length;
	size_t longest = exec->list_cut ? exec->argument_count : 0;
	while (slice_split(&rest, '\0', &argument))
		longest = MAX(longest, argument.length);
	return longest;
}

struct exec *execs_accept(struct model *model, struct process *process, const struct event *event)
{
	if (event->exec.former_tid != TID_UNNAMED)
		family_absorb_thread(model, process, event->exec.former_tid);

	struct summary *summary = &model->summary;
	struct exec *previous = process->current, *exec = exec_create(model, process, event);
	if (exec_is_truncated(exec)) {
		uint64_t limit = string_limit_of(exec);
		summary->string_limit = MAX(summary->string_limit, limit);
		summary->truncated_exec_count++;
	}
	summary->pathless_exec_count += !exec->path_length;
	summary->detached_exec_count += event->exec.detached;
	process->current = exec;
	process->probe_count = 0;
	process->waits_for_any = false;
	const struct exec *above = previous || !model->contexts.has_scripts ? previous : process_owner(process);
	exec->context = contexts_inherit(&model->contexts, above ? above->context : NULL);
	if (model->folders.count)
		folders_note_exec(model, process);
	if (previous) {
		process->has_several_execs = true;
		exec_own_extras(exec)->env_script = runs_script(exec, previous) ? exec_retain(previous) : NULL;
		exec_close(model, previous, exec->start_ns);
	} else {
		process->first_exec_ns = exec->start_ns;
		process->start_ns = MIN(process->start_ns, exec->start_ns);
		process->saw_start = !process->has_children;
		process_count_in_owner(model, process);
	}
	if (model->consumer.store && exec->needs_masking)
		exec_mask_arguments(exec);
	return exec;
}

void execs_accept_failure(struct model *model, struct process *process, const struct event *event)
{
	model->summary.failed_exec_count++;
	if (!process->probe_count)
		process->probing_since_ns = event->time_ns;
	process->probe_count += process->probe_count < UINT8_MAX;
}

static struct slice either(struct slice first, struct slice second)
{
	return first.length ? first : second;
}

void execs_accept_context(struct model *model, struct exec *exec, const struct event_context *logged)
{
	const struct exec_context *before = exec->context, *known = exec_context(exec);
	struct event_context all = {either(logged->cwd, known->cwd), either(logged->package, known->package),
	                            either(logged->hook, known->hook), logged->frames, logged->frame_count};
	all.jobs = logged->jobs.source == JOB_SOURCE_UNKNOWN ? known->jobs : logged->jobs;
	if (!all.frame_count && known->script) {
		all.frames = known->script->frames;
		all.frame_count = known->script->count;
	}
	exec->secrets_id ^= logged->secrets_id;
	exec->context = contexts_obtain(&model->contexts, &all, before);
	context_release(before);
}
