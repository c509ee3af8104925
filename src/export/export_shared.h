/* What the exports have in common. */
#pragma once
#include "export/export.h"
#include "format/json.h"

/** Appends text from the log as UTF-8 that a viewer can show: no control character, and masked if `redact`. */
void export_add_text(struct buffer *out, struct slice text, bool redact);
/** The same as a JSON string. */
json_t *export_text(struct slice text, bool redact);
/** Likewise for the arguments, as one would type them. */
json_t *export_arguments(const struct exec *exec, bool redact);
/** The messages may quote the log. */
json_t *export_warnings(const struct timeline *timeline);

/** NULL if the launch has no stack, or none is wanted. */
const struct resolved_stack *export_stack_of(const struct timeline *timeline, struct launch launch);
/** An array with a line of text for each call. */
json_t *export_calls(const struct resolved_stack *stack, enum stack_detail detail);

/** Calls `visit` whenever the number of active processes changes, and with 0 when the last one ends. */
void export_each_activity(const struct timeline *timeline,
                          void (*visit)(void *context, int64_t from_ns, uint32_t active), void *context);
