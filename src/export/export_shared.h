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
/** An array of such strings. `texts` may be NULL. */
json_t *export_texts(const struct strings *texts, bool redact);
/** An array of the warnings, masked like other text, since they may quote the log. */
json_t *export_warnings(const struct export_source *source);

/** Writes a member of an object that has others before it, taking over `value`. */
void export_write_member(FILE *out, const char *key, json_t *value);

/** Appends "/src/gen.sh:7 in build", with the whole path. Raw bytes. */
void export_add_frame(struct buffer *out, const struct script_frame *frame);
/** An array with that text for each frame. STACKS_SHORT leaves out those of libraries, if there are others. */
json_t *export_frames(const struct script_stack *stack, enum stack_detail detail, bool redact);
/** The string "gen.sh:7 in build" for the user's own line, or NULL. `stack` may be NULL. */
json_t *export_site(const struct script_stack *stack, struct slice home, bool redact);
/** An array with a line of text for each call. */
json_t *export_calls(const struct resolved_stack *stack, enum stack_detail detail);
