#include "record/lockstep.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/map.h"
#include "core_pins.h"
#include "proc.h"
#include "tracer.h"

/* The sides are stuck when no task of either has been seen to run for this long. */
#define STUCK_NS (20 * NS_PER_MS)
#define CHECK_INTERVAL_NS (5 * NS_PER_MS)

/* The Nth execs of one name on the two sides have a meeting, which is in one of these states. */
enum {
	MEETING_EMPTY,
	MEETING_WAITING,
	MEETING_COMPLETE, /* plus the first of the cores that the two share */
};

/* What one tracer shows the other. */
struct tracer_status {
	atomic_int pid;
	atomic_bool has_left;
	_Atomic int64_t checked_at_ns, busy_at_ns;
	_Atomic int64_t last_hold_ns; /* when the latest of its current holds began; 0 with none */
};

struct lockstep_board {
	struct tracer_status status[LOCKSTEP_SIDES];
	_Atomic int64_t patience_ns;
	struct core_loads loads;
	atomic_uint meetings[];
};

struct expected_execs {
	size_t first_meeting, count, cores;
	size_t reached; /* by this tracer's side */
};

struct exec_hold {
	pid_t pid;
	const atomic_uint *meeting;
	size_t cores;
	int64_t since_ns;
};

struct lockstep {
	struct lockstep_board *board; /* shared; each tracer has its own copy of the rest */
	struct map expected;          /* from a name to a struct expected_execs */
	size_t meeting_count;
	lockstep_namer *name;
	struct tracer_status *own, *other;
	VECTOR(struct exec_hold) holds; /* oldest first */
	struct core_pins pins;
	struct buffer scratch;
};

struct lockstep *lockstep_create(lockstep_namer *name)
{
	struct lockstep *lockstep = xcalloc(1, sizeof(*lockstep));
	lockstep->name = name;
	return lockstep;
}

static size_t board_size(const struct lockstep *lockstep)
{
	return sizeof(*lockstep->board) + lockstep->meeting_count * sizeof(*lockstep->board->meetings);
}

void lockstep_destroy(struct lockstep *lockstep)
{
	if (lockstep->board)
		munmap(lockstep->board, board_size(lockstep));
	map_deinit(&lockstep->expected);
	VECTOR_FREE(&lockstep->holds);
	core_pins_deinit(&lockstep->pins);
	buffer_deinit(&lockstep->scratch);
	free(lockstep);
}

void lockstep_expect(struct lockstep *lockstep, struct slice name, size_t count, size_t cores)
{
	struct expected_execs *expected = map_obtain(&lockstep->expected, name, sizeof(*expected));
	*expected = (struct expected_execs){lockstep->meeting_count, count, cores};
	lockstep->meeting_count += count;
}

void lockstep_begin_round(struct lockstep *lockstep, int64_t patience_ns)
{
	if (!lockstep->board)
		lockstep->board =
		    mmap(NULL, board_size(lockstep), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (lockstep->board == MAP_FAILED)
		alloc_failed();
	memset(lockstep->board, 0, board_size(lockstep));
	lockstep->board->patience_ns = patience_ns;
}

void lockstep_leave(struct lockstep *lockstep, size_t side)
{
	lockstep->board->status[side].has_left = true;
}

bool lockstep_gave_up(const struct lockstep *lockstep)
{
	return lockstep->board->patience_ns < STUCK_NS;
}

/* The second exec to arrive chooses the cores, since the load may have changed while the first one waited. */
static void complete_meeting(struct lockstep *lockstep, pid_t pid, atomic_uint *meeting, size_t core_count)
{
	struct core_range cores = {0};
	if (core_count) {
		cores = core_pins_choose(&lockstep->pins, core_count);
		core_pins_add(&lockstep->pins, pid, cores);
	}
	*meeting = MEETING_COMPLETE + (unsigned)cores.first;
	/* If this comes just before the other tracer sleeps, its next tick makes up for it. */
	if (lockstep->other->last_hold_ns && !lockstep->other->has_left)
		kill(lockstep->other->pid, TICK_SIGNAL);
}

static bool holds(void *context, pid_t pid, struct slice path, struct slice arguments)
{
	struct lockstep *lockstep = context;
	if (!lockstep->own->pid)
		lockstep->own->pid = getpid();
	int64_t now_ns = duration_now();
	lockstep->own->busy_at_ns = now_ns;
	core_pins_note_exec(&lockstep->pins, pid);
	struct expected_execs *expected =
	    map_find(&lockstep->expected, lockstep->name(path, arguments, &lockstep->scratch));
	if (!expected || expected->reached == expected->count || lockstep_gave_up(lockstep))
		return false;

	atomic_uint *meeting = &lockstep->board->meetings[expected->first_meeting + expected->reached++];
	if (atomic_exchange(meeting, MEETING_WAITING) == MEETING_WAITING) {
		complete_meeting(lockstep, pid, meeting, expected->cores);
		return false;
	}
	VECTOR_PUSH(&lockstep->holds, {pid, meeting, expected->cores, now_ns});
	lockstep->own->last_hold_ns = now_ns;
	return true;
}

static pid_t end_hold(struct lockstep *lockstep, size_t index)
{
	struct exec_hold *all = lockstep->holds.items, hold = all[index];
	size_t left = --lockstep->holds.count;
	memmove(&all[index], &all[index + 1], (left - index) * sizeof(*all));
	lockstep->own->busy_at_ns = duration_now();
	lockstep->own->last_hold_ns = left ? all[left - 1].since_ns : 0;
	unsigned state = *hold.meeting;
	if (state >= MEETING_COMPLETE && hold.cores)
		core_pins_add(&lockstep->pins, hold.pid, (struct core_range){state - MEETING_COMPLETE, hold.cores});
	return hold.pid;
}

/* CPU clocks would not do: on a busy machine a task can be ready for long without getting the core. */
static bool is_busy(struct lockstep *lockstep, const struct idmap *tasks)
{
	size_t stopped = 0;
	for (const struct idmap_slot *slot = tasks->slots; slot < tasks->slots + tasks->capacity; slot++) {
		char state = slot->value ? proc_state((pid_t)slot->key, &lockstep->scratch) : '\0';
		stopped += state == 't';
		/* A wait for the disk ends by itself, and a stop that is not a hold is about to be served. */
		if (state == 'R' || state == 'D' || stopped > lockstep->holds.count)
			return true;
	}
	return false;
}

static void check_tasks(struct lockstep *lockstep, const struct idmap *tasks, int64_t now_ns)
{
	struct tracer_status *own = lockstep->own;
	if (now_ns - MAX(own->checked_at_ns, own->busy_at_ns) < CHECK_INTERVAL_NS)
		return;
	if (is_busy(lockstep, tasks))
		own->busy_at_ns = now_ns;
	own->checked_at_ns = now_ns;
}

static bool are_stuck(const struct lockstep *lockstep)
{
	const struct tracer_status *own = lockstep->own, *other = lockstep->other;
	int64_t checked_at_ns = MIN(own->checked_at_ns, other->checked_at_ns);
	return checked_at_ns - MAX(own->busy_at_ns, other->busy_at_ns) >= STUCK_NS;
}

static pid_t next_to_release(void *context, const struct idmap *tasks)
{
	struct lockstep *lockstep = context;
	core_pins_drop_dead(&lockstep->pins, tasks);
	bool releases_all = lockstep->other->has_left || lockstep_gave_up(lockstep);
	for (size_t i = 0; i < lockstep->holds.count;) {
		const struct exec_hold *hold = &lockstep->holds.items[i];
		if (!idmap_get(tasks, hold->pid))
			end_hold(lockstep, i); /* it was killed while it waited */
		else if (releases_all || *hold->meeting >= MEETING_COMPLETE)
			return end_hold(lockstep, i);
		else
			i++;
	}
	if (!lockstep->holds.count && !lockstep->other->last_hold_ns)
		return 0;

	int64_t now_ns = duration_now(), patience_ns = lockstep->board->patience_ns;
	check_tasks(lockstep, tasks, now_ns);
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
	core_pins_init(&lockstep->pins, &lockstep->board->loads);
	lockstep->own = &lockstep->board->status[side];
	lockstep->other = &lockstep->board->status[!side];
	return (struct exec_holder){holds, next_to_release, lockstep};
}
