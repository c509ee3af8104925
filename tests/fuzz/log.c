/*
 * Any bytes as a log, through the parser, the model and the text of each exec.
 * The first byte picks the settings.
 */
#include <assert.h>

#include "../support/memory_log.h"
#include "label/label.h"
#include "report/command_line.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_exec(void *context, struct exec *exec)
{
	++*(uint64_t *)context;
	assert(exec_is_sane(exec));
	AUTO_BUFFER struct buffer text = {0};
	size_t width = 8 + exec->arguments_length % 64;
	command_line_add_fitted(&text, exec, width);
	assert(terminal_text_width(buffer_slice(&text)) <= width);
	label_of(exec, &text);
	const struct exec_context *known = exec_context(exec);
	assert(!known->cwd.length || known->cwd.data[0] == '/');
	for (uint32_t i = 0; known->script && i < known->script->count; i++) {
		assert(known->script->frames[i].language < SCRIPT_LANGUAGE_COUNT);
		buffer_add(&text, known->script->frames[i].file);
		buffer_add(&text, known->script->frames[i].function);
	}
}

static void check_process(void *context, struct process *process)
{
	(void)context;
	assert(process->end_ns >= process->start_ns && !process->open_children);
}

static void check_call(void *context, struct exec *exec, const struct event *event)
{
	(void)context;
	assert(!exec || exec->id);
	assert(event->kind != EVENT_CALL || event->call.name.length <= event->call.text.length);
}

static void check_wait(void *context, const struct process *waiter, const struct process *peer,
                       const struct wait_evidence *evidence)
{
	(void)context;
	assert(waiter->serial && peer->serial && evidence->kind <= WAIT_SIGNALLED);
}

static void check_blocked(void *context, const struct process *process, struct exec *exec,
                          const struct blocked_time *time)
{
	(void)context;
	assert(process->serial && exec->id && cause_is_blocked(time->cause));
	assert(time->from_ns >= 0 && time->ns >= 0 && time->ns <= time->until_ns - time->from_ns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	unsigned settings = size ? data[0] : 0;
	struct parse_request request = {.wants_calls = settings & 1,
	                                .wants_blocked = settings & 4,
	                                .allows_untimed = true,
	                                .block_size = settings & 2 ? 300 : 8192};
	uint64_t exec_count = 0;
	struct model_store store = {0};
	struct model_consumer consumer = {check_exec,
	                                  check_process,
	                                  check_call,
	                                  &exec_count,
	                                  .store = settings & 4 ? &store : NULL,
	                                  .on_wait = check_wait,
	                                  .on_blocked = check_blocked};
	struct summary summary = {0};
	struct error *error =
	    memory_log_read((struct slice){(const char *)data, size}, request, consumer, &summary);
	assert(error || exec_count == summary.exec_count);
	error_destroy(error);
	arena_deinit(&store.execs);
	arena_deinit(&store.processes);
	return 0;
}
