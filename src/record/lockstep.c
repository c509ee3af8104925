#include "record/lockstep.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/duration.h"
#include "base/vector.h"
#include "proc.h"
#include "tracer.h"

/* Two names that share a tally are taken for one, which at worst lets a process go early. */
#define TALLIES (1 << 18)
/* The sides are stuck when no task of either has been seen to run for this long. */
#define STUCK_NS (20 * NS_PER_MS)
#define LOOK_INTERVAL_NS (5 * NS_PER_MS)

/* The execs of one name, by side. */
struct exec_tally {
	atomic_uint reached[LOCKSTEP_SIDES];
	unsigned expected[LOCKSTEP_SIDES];
};

/* What one tracer shows the other. */
struct tracer_news {
	atomic_int pid;
	atomic_bool has_left;
	_Atomic int64_t looked_at_ns, busy_at_ns;
	_Atomic int64_t last_hold_ns; /* when the latest of its present holds began; 0 with none */
};

struct lockstep_board {
	struct tracer_news news[LOCKSTEP_SIDES];
	_Atomic int64_t patience_ns;
	struct exec_tally tallies[TALLIES];
};

struct exec_hold {
	pid_t pid;
	const struct exec_tally *tally;
	unsigned ordinal; /* among its side's execs of that name */
	int64_t since_ns;
};

struct lockstep {
	struct lockstep_board *board; /* shared; each tracer has a copy of the rest */
	lockstep_namer *name;
	size_t side;
	struct tracer_news *own, *other;
	VECTOR(struct exec_hold) holds; /* oldest first */
	struct buffer scratch;
};

struct lockstep *lockstep_create(lockstep_namer *name)
{
	struct lockstep *lockstep = xcalloc(1, sizeof(*lockstep));
	lockstep->name = name;
	lockstep->board =
	    mmap(NULL, sizeof(*lockstep->board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (lockstep->board == MAP_FAILED)
		alloc_failed();
	return lockstep;
}

void lockstep_destroy(struct lockstep *lockstep)
{
	munmap(lockstep->board, sizeof(*lockstep->board));
	VECTOR_FREE(&lockstep->holds);
	buffer_deinit(&lockstep->scratch);
	free(lockstep);
}

void lockstep_begin_round(struct lockstep *lockstep, int64_t patience_ns)
{
	struct lockstep_board *board = lockstep->board;
	memset(board->news, 0, sizeof(board->news));
	board->patience_ns = patience_ns;
	for (struct exec_tally *tally = board->tallies; tally < board->tallies + TALLIES; tally++) {
		for (size_t side = 0; side < LOCKSTEP_SIDES; side++) {
			tally->expected[side] = tally->reached[side];
			atomic_init(&tally->reached[side], 0);
		}
	}
}

void lockstep_leave(struct lockstep *lockstep, size_t side)
{
	lockstep->board->news[side].has_left = true;
}

bool lockstep_gave_up(const struct lockstep *lockstep)
{
	return lockstep->board->patience_ns < STUCK_NS;
}

static bool is_met(const struct lockstep *lockstep, const struct exec_hold *hold)
{
	return hold->tally->reached[!lockstep->side] >= hold->ordinal;
}

static bool holds(void *context, pid_t pid, struct slice path, struct slice arguments)
{
	struct lockstep *lockstep = context;
	if (!lockstep->own->pid)
		lockstep->own->pid = getpid();
	uint64_t digest = digest_of(lockstep->name(path, arguments, &lockstep->scratch));
	struct exec_tally *tally = &lockstep->board->tallies[digest % TALLIES];
	struct exec_hold hold = {pid, tally, ++tally->reached[lockstep->side], duration_now()};
	lockstep->own->busy_at_ns = hold.since_ns;

	if (is_met(lockstep, &hold)) {
		/* If this comes just before the other tracer sleeps, its next tick makes up for it. */
		if (lockstep->other->last_hold_ns && !lockstep->other->has_left)
			kill(lockstep->other->pid, TICK_SIGNAL);
		return false;
	}
	if (hold.ordinal > tally->expected[!lockstep->side] || lockstep_gave_up(lockstep))
		return false;
	VECTOR_PUSH(&lockstep->holds, hold);
	lockstep->own->last_hold_ns = hold.since_ns;
	return true;
}

static pid_t end_hold(struct lockstep *lockstep, size_t index)
{
	struct exec_hold *all = lockstep->holds.items;
	pid_t pid = all[index].pid;
	size_t left = --lockstep->holds.count;
	memmove(&all[index], &all[index + 1], (left - index) * sizeof(*all));
	lockstep->own->busy_at_ns = duration_now();
	lockstep->own->last_hold_ns = left ? all[left - 1].since_ns : 0;
	return pid;
}

/* The letter that ps shows, or 0. It follows the program's name, which can hold parentheses. */
static char state_of(pid_t tid, struct buffer *scratch)
{
	proc_read(tid, "stat", scratch);
	buffer_string(scratch);
	const char *name_end = slice_find_last(buffer_slice(scratch), ") ");
	return name_end ? name_end[2] : '\0';
}

/* CPU clocks would not do: on a busy machine a task can be ready for long without getting the core. */
static bool is_busy(struct lockstep *lockstep, const struct idmap *tasks)
{
	size_t stopped = 0;
	for (const struct idmap_slot *slot = tasks->slots; slot < tasks->slots + tasks->capacity; slot++) {
		char state = slot->value ? state_of((pid_t)slot->key, &lockstep->scratch) : '\0';
		stopped += state == 't';
		/* A wait for the disk ends by itself, and a stop that is not a hold is about to be served. */
		if (state == 'R' || state == 'D' || stopped > lockstep->holds.count)
			return true;
	}
	return false;
}

static void look_at_tasks(struct lockstep *lockstep, const struct idmap *tasks, int64_t now_ns)
{
	struct tracer_news *own = lockstep->own;
	if (now_ns - MAX(own->looked_at_ns, own->busy_at_ns) < LOOK_INTERVAL_NS)
		return;
	if (is_busy(lockstep, tasks))
		own->busy_at_ns = now_ns;
	own->looked_at_ns = now_ns;
}

static bool are_stuck(const struct lockstep *lockstep)
{
	const struct tracer_news *own = lockstep->own, *other = lockstep->other;
	int64_t looked_at_ns = MIN(own->looked_at_ns, other->looked_at_ns);
	return looked_at_ns - MAX(own->busy_at_ns, other->busy_at_ns) >= STUCK_NS;
}

static pid_t next_to_release(void *context, const struct idmap *tasks)
{
	struct lockstep *lockstep = context;
	bool frees_all = lockstep->other->has_left || lockstep_gave_up(lockstep);
	for (size_t i = 0; i < lockstep->holds.count;) {
		const struct exec_hold *hold = &lockstep->holds.items[i];
		if (!idmap_get(tasks, hold->pid))
			end_hold(lockstep, i); /* it was killed while it waited */
		else if (frees_all || is_met(lockstep, hold))
			return end_hold(lockstep, i);
		else
			i++;
	}
	if (!lockstep->holds.count && !lockstep->other->last_hold_ns)
		return 0;

	int64_t now_ns = duration_now(), patience_ns = lockstep->board->patience_ns;
	look_at_tasks(lockstep, tasks, now_ns);
	if (!lockstep->holds.count)
		return 0;
	/* Sides that poll for a held process never look stuck. */
	if (now_ns - lockstep->holds.items[0].since_ns > patience_ns) {
		lockstep->board->patience_ns = patience_ns / 2;
		return end_hold(lockstep, 0);
	}
	if (are_stuck(lockstep) && lockstep->own->last_hold_ns >= lockstep->other->last_hold_ns) {
		lockstep->board->patience_ns -= STUCK_NS;
		return end_hold(lockstep, lockstep->holds.count - 1);
	}
	return 0;
}

struct exec_holder lockstep_join(struct lockstep *lockstep, size_t side)
{
	lockstep->side = side;
	lockstep->own = &lockstep->board->news[side];
	lockstep->other = &lockstep->board->news[!side];
	return (struct exec_holder){holds, next_to_release, lockstep};
}
