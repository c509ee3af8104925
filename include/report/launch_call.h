/* Formats one native stack frame of a launch, and says how reliable its stack is. */
#pragma once
#include "launch/exec_site.h"

/** Appends "FUNCTION at FILE:LINE", or "OBJECT+0xOFFSET". Raw bytes. */
void launch_call_add(struct buffer *out, const struct call *call);
/** That text for a terminal, into an empty buffer: shortened towards `width`, but with the file's name and
 * line. */
void launch_call_fit(struct buffer *out, const struct call *call, size_t width);
/** A warning about a launch's stack, such as that it was taken at the wait and not the fork; or NULL. */
const char *launch_caveat(enum launch_evidence evidence);
/** launch_caveat(), but never NULL where there is no call to show. */
const char *launch_remark(enum launch_evidence evidence, bool has_calls);
/** "fork", "wait" and so on, for scripts; empty without a stack. */
struct slice launch_evidence_name(enum launch_evidence evidence);
