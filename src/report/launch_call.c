#include "report/launch_call.h"

#include "format/escape.h"
#include "format/terminal.h"
#include "symbol/location.h"

#define MIN_FUNCTION_WIDTH 24

void launch_call_add(struct buffer *out, const struct call *call)
{
	if (call->location)
		location_add(out, call->location);
	else
		location_add_address(out, call->frame);
}

const char *launch_caveat(enum launch_evidence evidence)
{
	switch (evidence) {
	case LAUNCH_AT_WAIT:
		return "where it waited; the launch has no stack";
	case LAUNCH_CUT_SHORT:
		return "stack cut short";
	case LAUNCH_NO_STACK:
		return "no stack";
	default:
		return NULL;
	}
}

const char *launch_remark(enum launch_evidence evidence, bool has_calls)
{
	return launch_caveat(evidence) || has_calls ? launch_caveat(evidence) : "in the C library";
}

struct slice launch_evidence_name(enum launch_evidence evidence)
{
	static const char *const names[] = {
	    [LAUNCH_AT_FORK] = "fork", [LAUNCH_BEFORE_FORK] = "before_fork", [LAUNCH_AT_EXEC] = "exec",
	    [LAUNCH_AT_WAIT] = "wait", [LAUNCH_CUT_SHORT] = "cut_short",     [LAUNCH_NO_STACK] = ""};
	return slice_from_string(names[evidence]);
}

/* Keeps the end of the path and the start of the function's name, which are the most informative. */
void launch_call_fit(struct buffer *out, const struct call *call, size_t width)
{
	AUTO_BUFFER struct buffer raw = {0};
	launch_call_add(&raw, call);
	escape_terminal(out, buffer_slice(&raw));
	if (terminal_text_width(buffer_slice(out)) <= width || !call->location)
		return;

	size_t excess = terminal_text_width(buffer_slice(out)) - width;
	AUTO_BUFFER struct buffer function = {0};
	AUTO_BUFFER struct buffer file = {0};
	struct source_location fitted = *call->location;
	struct slice tail = fitted.file;
	const char *slash;
	while (fitted.file.length - tail.length < excess + 3 && tail.length > 1 &&
	       (slash = memchr(tail.data + 1, '/', tail.length - 1)))
		tail = slice_between(slash, slice_end(tail));
	if (fitted.file.length - tail.length > 3) {
		excess -= MIN(excess, fitted.file.length - tail.length - 3);
		buffer_add_string(&file, terminal_ellipsis());
		fitted.file = tail;
	}
	escape_terminal(&file, fitted.file);
	fitted.file = buffer_slice(&file);

	raw.length = 0;
	escape_terminal(&raw, fitted.function);
	size_t full_width = terminal_text_width(buffer_slice(&raw));
	terminal_add_fitted(&function, fitted.function,
	                    MAX(full_width - MIN(excess, full_width), MIN_FUNCTION_WIDTH), CUT_MIDDLE);
	fitted.function = buffer_slice(&function);
	out->length = 0;
	location_add(out, &fitted);
}
