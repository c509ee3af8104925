/*
 * Where an exec was started, and the chain of such places through its ancestors, as text, Markdown or JSON.
 * `launches` may be NULL throughout, as it is for a log without native stacks: script lines are shown anyway.
 */
#pragma once
#include "format/json.h"
#include "format/terminal.h"
#include "launch/exec_site.h"

/** Appends "started at gen.sh:7 in build" if a script's line is known, and says whether it did. Raw bytes. */
bool launch_started_at_add(struct buffer *out, const struct exec *exec);
/** Appends "gen.sh:7 in build". `home` is from exec_site_home(); a long path outside it loses its start. */
void launch_script_frame_add(struct buffer *out, const struct script_frame *frame, struct slice home);
/** That text, escaped for a terminal and in at most `width` columns. The line's number is never cut. */
void launch_script_frame_fit(struct buffer *out, const struct script_frame *frame, struct slice home,
                             size_t width);
/** Appends "ci.py:12 > Makefile:88 > gen.sh:7 > sed" if any line is known, and says whether it did. Raw bytes.
 */
bool launch_summary_add(struct buffer *out, const struct resolved_launches *launches, const struct exec *exec);

/** Appends "FUNCTION at FILE:LINE", or "OBJECT+0xOFFSET". Raw bytes. */
void launch_call_add(struct buffer *out, const struct call *call);
/** That text for a terminal, into an empty buffer: shortened towards `width`, but with the file's name and
 * line. */
void launch_call_fit(struct buffer *out, const struct call *call, size_t width);
/** What to say of a launch's stack, such as that it is only the waiter's; NULL if it is what it seems. */
const char *launch_caveat(enum launch_evidence evidence);
/** launch_caveat(), but never NULL where there is no call to show. */
const char *launch_remark(enum launch_evidence evidence, bool has_calls);
/** "fork", "wait" and so on, for scripts; empty without a stack. */
struct slice launch_evidence_name(enum launch_evidence evidence);

/** Whether the two writers below have nothing to write, as for a root. */
bool launch_chain_is_empty(const struct resolved_launches *launches, const struct exec *exec);
/** Whole lines, each after `indent` spaces; nothing for a root. */
void launch_chain_write_text(const struct resolved_launches *launches, const struct exec *exec,
                             enum stack_detail detail, const struct terminal *terminal, size_t indent);
/** The items of a list that is nested in another. */
void launch_chain_write_markdown(const struct resolved_launches *launches, const struct exec *exec,
                                 enum stack_detail detail, FILE *out);

/** The value of an exec's `script`: its frames, or null. */
json_t *launch_script_json(const struct exec *exec);
json_t *launch_call_json(const struct call *call);
