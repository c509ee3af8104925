/*
 * Keeps two recordings in step: a process waits at its exec until the other side reaches the same one.
 *
 * The two tracers share memory and need no third party. A process waits only for an exec that the other side
 * made in the round before. Even so the other side may never get there, so a wait also ends when nothing runs
 * on either side, or when it has outlasted the round's patience. Both use up patience, and without any nothing
 * is held: the time that a round can lose is bounded.
 */
#pragma once
#include "base/buffer.h"
#include "record/record.h"

#define LOCKSTEP_SIDES 2

/** Gives the name by which the two sides know an exec. It may use `out` for it. */
typedef struct slice lockstep_namer(struct slice path, struct slice arguments, struct buffer *out);

struct lockstep;

/** Before the processes that record are forked. */
NEVER_NULL struct lockstep *lockstep_create(lockstep_namer *name);
void lockstep_destroy(struct lockstep *lockstep);

/** While neither side runs. Nothing is held in the first round, which shows what to expect. */
void lockstep_begin_round(struct lockstep *lockstep, int64_t patience_ns);
/** For the one recording of this process. */
struct exec_holder lockstep_join(struct lockstep *lockstep, size_t side);
/** The side's recording has ended, so the other need not wait for it. */
void lockstep_leave(struct lockstep *lockstep, size_t side);
/** Whether the round used up its patience, so that the sides ran free from then on. */
bool lockstep_gave_up(const struct lockstep *lockstep);
