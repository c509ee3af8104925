/*
 * Keeps two recordings in step: a process waits at its exec until the other side reaches the same exec. The two
 * can then be pinned to the same core, where they meet the same noise.
 *
 * The two tracers share memory. A process waits only for an exec that both sides are expected to make. The
 * other side may still never get there, so a wait also ends when nothing runs on either side, or when it has
 * lasted longer than the round's patience. Both cases reduce the patience, and once it is used up nothing is
 * held. That bounds the time that a round can lose.
 */
#pragma once
#include "base/buffer.h"
#include "record/record.h"

#define LOCKSTEP_SIDES 2

/** Returns the name by which the two sides match an exec. It may store the name in `out`. */
typedef struct slice lockstep_namer(struct slice path, struct slice arguments, struct buffer *out);

struct lockstep;

NEVER_NULL struct lockstep *lockstep_create(lockstep_namer *name);
void lockstep_destroy(struct lockstep *lockstep);

/**
 * Both sides will make `count` execs with this name, and each two that meet are to share `cores` cores; 0
 * leaves them unpinned. Call it before the first round.
 */
void lockstep_expect(struct lockstep *lockstep, struct slice name, size_t count, size_t cores);
/** Call it while neither side runs, before the recording processes are forked. */
void lockstep_begin_round(struct lockstep *lockstep, int64_t patience_ns);
/** Returns the holder for the recording that this process makes. */
struct exec_holder lockstep_join(struct lockstep *lockstep, size_t side);
/** The side's recording has ended, so the other side need not wait for it. */
void lockstep_leave(struct lockstep *lockstep, size_t side);
/** Whether the round used up its patience, so that the sides ran independently from then on. */
bool lockstep_gave_up(const struct lockstep *lockstep);
