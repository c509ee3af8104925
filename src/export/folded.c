/* Folded stacks: "make;cc a.c;cc1 a.c 1080000", the input of flamegraph.pl, inferno and speedscope. */
#include <inttypes.h>

#include "export_shared.h"
#include "format/escape.h"

/* flamegraph.pl takes two numbers at the end of a line for a comparison of two profiles. */
static bool ends_in_number(struct slice name)
{
	size_t length = name.length;
	while (length && strchr("0123456789.", name.data[length - 1]))
		length--;
	return length && name.data[length - 1] == ' ';
}

static void add_name(struct buffer *out, struct slice name)
{
	size_t start = out->length;
	escape_controls(out, name);
	for (size_t i = start; i < out->length; i++)
		if (out->data[i] == ';')
			out->data[i] = ',';
	if (out->length == start || ends_in_number(slice_drop(buffer_slice(out), start)))
		buffer_add_char(out, '_');
}

/* The line that started an exec stands between it and its parent. */
static void add_frame(struct buffer *out, const struct forest *forest, const struct flame_frame *frame)
{
	if (frame->site) {
		add_name(out, map_key(frame->site));
		buffer_add_char(out, ';');
	}
	add_name(out, frame->label == FLAME_ELIDED ? SLICE("(deeper levels)") : forest_label(forest, frame->label));
}

/* The names of one frame and its ancestors. The next frame mostly shares all but the last. */
struct spelled_stack {
	struct buffer text;
	uint32_t depth;
	uint32_t frames[FLAME_MAX_DEPTH + 3]; /* by depth */
	size_t lengths[FLAME_MAX_DEPTH + 3];  /* by depth: the length of `text` up to that frame's end */
};

static void spell(struct spelled_stack *stack, const struct forest *forest, const struct flame *flame,
                  uint32_t frame)
{
	const struct flame_frame *frames = flame->frames.items;
	uint32_t depth = frames[frame].depth, shared = depth;
	for (; shared && (shared > stack->depth || stack->frames[shared] != frame); frame = frames[frame].parent)
		stack->frames[shared--] = frame;

	stack->text.length = stack->lengths[shared];
	for (stack->depth = shared; stack->depth < depth;) {
		if (stack->depth++)
			buffer_add_char(&stack->text, ';');
		add_frame(&stack->text, forest, &frames[stack->frames[stack->depth]]);
		stack->lengths[stack->depth] = stack->text.length;
	}
}

void export_folded(FILE *out, const struct forest *forest, const struct flame *flame)
{
	struct spelled_stack stack = {0};
	for (uint32_t frame = 0; frame < flame->frames.count; frame++) {
		int64_t us = duration_add(flame->frames.items[frame].self_ns, NS_PER_US / 2) / NS_PER_US;
		if (!us)
			continue;
		spell(&stack, forest, flame, frame);
		fprintf(out, "%s %" PRId64 "\n", buffer_string(&stack.text), us);
	}
	buffer_deinit(&stack.text);
}
