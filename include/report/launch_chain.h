/*
 * Where an exec was started, and the chain of such places through its ancestors, as text or Markdown.
 * `launches` may be NULL throughout, as it is for a log without native stacks: script lines are shown anyway.
 */
#pragma once
#include "format/document.h"
#include "report/launch_call.h"

/** Appends "gen.sh:7 in build". `home` is from exec_site_home(); a long path outside it loses its start. */
void launch_script_frame_add(struct buffer *out, const struct script_frame *frame, struct slice home);
/** That text, escaped for a terminal and in at most `width` columns. The line's number is never cut. */
void launch_script_frame_fit(struct buffer *out, const struct script_frame *frame, struct slice home,
                             size_t width);
/** Appends "ci.py:12 > Makefile:88 > gen.sh:7 > sed" if any line is known, and says whether it did. Raw bytes.
 */
bool launch_summary_add(struct buffer *out, const struct resolved_launches *launches, const struct exec *exec);

/** Whether there is no chain to write, as for a root. */
bool launch_chain_is_empty(const struct resolved_launches *launches, const struct exec *exec);
/** Whole lines, each after `indent` spaces, or in Markdown the items of a nested list. Nothing for a root. */
void launch_chain_write(const struct resolved_launches *launches, const struct exec *exec,
                        enum stack_detail detail, const struct document *document, size_t indent);
