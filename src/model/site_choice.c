#include "site_choice.h"

/* From worst to best. Among frames of one rank, the nearest is the site. */
enum site_rank {
	RANK_NEVER,
	RANK_FOREIGN,       /* a line of a generated or installed file */
	RANK_IMPLICIT_RULE, /* a maintained file, from which a tool made a rule of its own */
	RANK_HELPER_SCRIPT, /* a maintained script that only runs its arguments */
	RANK_MAINTAINED,
};

static enum site_rank rank_of(const struct script_frame *frame)
{
	if (!frame || !frame->file.length || frame->flags & SCRIPT_LIBRARY ||
	    (!frame->line && !script_frame_has_target(frame)))
		return RANK_NEVER;
	if (frame->flags & SCRIPT_INSTALLED)
		return RANK_FOREIGN;
	if (frame->flags & SCRIPT_GENERATED)
		return frame->flags & SCRIPT_DEFINITION ? RANK_IMPLICIT_RULE : RANK_FOREIGN;
	return frame->flags & SCRIPT_HELPER && !frame->function.length ? RANK_HELPER_SCRIPT : RANK_MAINTAINED;
}

const struct script_frame *site_choice_frame(const struct script_stack *stack,
                                             const struct script_frame *inherited)
{
	const struct script_frame *best = NULL;
	for (const struct script_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
		/* A helper function is the site only if the line of no caller is known. */
		bool replaces_helper = best && best->flags & SCRIPT_HELPER && rank_of(frame) >= RANK_HELPER_SCRIPT;
		if (replaces_helper || rank_of(frame) > rank_of(best))
			best = frame;
	}
	return rank_of(best) >= rank_of(inherited) ? best : NULL;
}

struct slice site_choice_target(const struct script_stack *stack, struct slice inherited)
{
	/* The user did not name the targets of a generated makefile, so only its definition counts. */
	for (const struct script_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
		if (script_frame_has_target(frame) &&
		    (frame->flags & SCRIPT_DEFINITION || !(frame->flags & SCRIPT_GENERATED)))
			return frame->function;
	return inherited;
}
