#include "model/exec.h"

#include "base/alloc.h"
#include "base/signals.h"
#include "secret/redact.h"
#include "state.h"

struct exec *exec_assemble(struct arena *arena, const struct exec *head, struct slice path,
                           struct slice arguments, const struct exec_extras *extras)
{
	size_t extras_size = extras ? sizeof(*extras) : 0;
	size_t size = sizeof(struct exec) + extras_size + path.length + 1 + arguments.length;
	struct exec *exec = arena ? arena_take(arena, size) : xmalloc(size);
	*exec = *head;
	exec->has_extras = extras;
	if (extras)
		*exec_own_extras(exec) = *extras;
	char *text = exec->data + extras_size;
	if (path.length)
		memcpy(text, path.data, path.length);
	exec->path_length =
	    (uint32_t)(head->needs_masking ? redact_in_place(text, path.length, REDACT_NAME) : path.length);
	text[exec->path_length] = '\0';
	exec->arguments_length = (uint32_t)arguments.length;
	if (arguments.length)
		memcpy(text + exec->path_length + 1, arguments.data, arguments.length);
	return exec;
}

void exec_mask_arguments(struct exec *exec)
{
	uint64_t fingerprint;
	exec->needs_masking = false;
	char *arguments = (char *)slice_end(exec_path(exec)) + 1;
	size_t length = exec->was_masked ? redact_known_values(arguments, exec->arguments_length, &fingerprint)
	                                 : redact_argv(arguments, exec->arguments_length,
	                                               exec_extras(exec)->cut_arguments, &fingerprint);
	exec->arguments_length = (uint32_t)length;
	exec->secrets_id ^= (uint16_t)fingerprint;
}

struct exec *exec_of_command(struct slice path, struct slice arguments, uint64_t cut_arguments)
{
	struct exec head = {.is_first = true, .is_compact = true};
	for (struct slice rest = arguments, argument; slice_split(&rest, '\0', &argument);)
		head.argument_count++;
	return exec_assemble(NULL, &head, path, arguments, &(struct exec_extras){.cut_arguments = cut_arguments});
}

bool fate_is_stop(struct fate fate)
{
	const char *name = fate.kind == END_SIGNAL ? signal_name(fate.signal) : NULL;
	return name && slice_is_in_list(slice_from_string(name), "SIGTERM SIGKILL SIGINT SIGHUP SIGQUIT");
}

/*
 * Later calls skip the forks that this one had to look through,
 * so a deep chain of them costs its length once.
 */
struct exec *process_owner(const struct process *process)
{
	struct process *start = (struct process *)process, *top = start;
	while (!top->owner && top->shortcut)
		top = top->shortcut;
	while (start != top) {
		struct process *next = start->shortcut;
		if (next != top) {
			start->shortcut = top;
			top->is_shortcut_target = true;
		}
		start = next;
	}
	return top->owner;
}

void exec_make_compact(struct exec *exec)
{
	const struct process *process = exec->process;
	exec->compact =
	    (struct process_summary){process_owner(process), process->stacks, process->pid, process->serial};
	exec->is_compact = true;
}

struct slice exec_join_arguments(const struct exec *exec, struct buffer *out)
{
	out->length = 0;
	struct slice arguments = exec_arguments(exec);
	buffer_add(out, slice_take(arguments, arguments.length - 1));
	for (size_t i = 0; i < out->length; i++)
		if (!out->data[i])
			out->data[i] = ' ';
	return buffer_slice(out);
}

int exec_compare_start(const struct exec *a, const struct exec *b)
{
	return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns) : COMPARE(a->id, b->id);
}

struct exec *exec_retain(struct exec *exec)
{
	if (exec)
		exec->references++;
	return exec;
}

struct process *process_retain(struct process *process)
{
	if (process)
		process->references++;
	return process;
}

/* The caller holds the exec's process, so releasing the exec cannot free any ancestor. */
static void release_within_process(struct exec *exec)
{
	while (exec && --exec->references == 0) {
		struct exec *script = exec_env_script(exec);
		exec->process->references--;
		if (!exec->has_lone_start)
			free(exec->spans);
		context_release(exec->context);
		free(exec);
		exec = script;
	}
}

void exec_release(struct exec *exec)
{
	if (!exec)
		return;
	if (exec->references > 1) {
		exec->references--;
		return;
	}
	struct process *process = process_retain(exec->process);
	release_within_process(exec);
	process_release(process);
}

void process_release(struct process *process)
{
	while (process && --process->references == 0) {
		struct process *parent = process->parent;
		release_within_process(process->owner);
		free(process->stacks);
		free(process);
		process = parent;
	}
}
