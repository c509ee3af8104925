/* What the exports have in common. */
#pragma once
#include "export/export.h"
#include "format/json.h"

/** Appends text from the log as UTF-8 that a viewer can show: no control character, and masked if `redact`. */
void export_add_text(struct buffer *out, struct slice text, bool redact);
/** What export_add_text() appends, as a JSON string. */
json_t *export_text(struct slice text, bool redact);
/** The arguments as one would type them, as a JSON string. */
json_t *export_arguments(const struct exec *exec, bool redact);
/** An array of the warnings, masked like other text, since they may quote the log. */
json_t *export_warnings(const struct export_source *source);

/** An array with a line of text for each call. */
json_t *export_calls(const struct resolved_stack *stack, enum stack_detail detail);
