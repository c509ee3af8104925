/* Frame lines, alone and as a stack with the recorder's notes. */
#include <assert.h>

#include "launch/launch.h"
#include "parse/stacks.h"
#include "symbol/location.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice text = {(const char *)data, size}, line;
	struct stack_table *table = stack_table_create();
	for (struct slice rest = text; slice_split(&rest, '\n', &line);)
		if (!stack_table_note_object(table, line) && line.length % 2)
			stack_table_note_name(table, line);
	const struct stack *stack = stack_table_intern(table, text);
	assert(stack == stack_table_intern(table, text));
	stack_table_finish(table);

	AUTO_FREE struct resolved_stack *resolved =
	    xmalloc(sizeof(*resolved) + stack->count * sizeof(*resolved->frames));
	resolved->count = stack->count;
	for (uint32_t i = 0; i < stack->count; i++)
		resolved->frames[i] = (struct resolved_frame){stack->frames[i], stack->frames[i]->given};
	struct calls calls = {0};
	launch_list_shown_calls(resolved, STACKS_SHORT, &calls);
	assert(calls.count <= SHORT_CALL_COUNT);

	AUTO_BUFFER struct buffer shown = {0};
	launch_list_shown_calls(resolved, STACKS_FULL, &calls);
	VECTOR_EACH(call, &calls)
		if (call->location)
			location_add(&shown, call->location);
	assert(!slice_find(buffer_slice(&shown), "\n"));
	VECTOR_FREE(&calls);
	stack_table_destroy(table);
	return 0;
}
