/* Says what a system call that takes long is waiting for. */
#pragma once
#include "event/cause.h"
#include "open_files.h"

/** What a long gap means after a call that is on one line and has no -T time. */
enum gap_meaning {
	GAP_IS_WAIT,      /* such calls block, and programs seldom compute right after them */
	GAP_IS_COMPUTING, /* such calls return at once, as a read of a file nearly always does */
	GAP_IS_UNCLEAR,
};

struct call_cause {
	enum cause cause; /* CAUSE_CPU if the call does not block */
	enum gap_meaning gap;
	int64_t timeout_ns; /* INT64_MAX for none */
};

/** `arguments` follows the "(", and may lack the result. Replaces `on` with the file or the peer. */
struct call_cause call_cause_of(const struct open_files *table, const struct map *fifos, struct slice name,
                                struct slice arguments, struct buffer *on);
