/*
 * Pins processes to the least busy cores, for two tracers that share the machine. A process stays pinned until
 * it exits or execs, and the programs that it starts get all the cores back.
 */
#pragma once
#include <sched.h>
#include <stdatomic.h>

#include "base/idmap.h"
#include "base/vector.h"

/** How many processes are pinned to each core. It lies in shared memory. */
struct core_loads {
	atomic_int of[CPU_SETSIZE];
};

/** A range of the allowed cores, which wraps around. */
struct core_range {
	size_t first, count;
};

struct core_pin {
	pid_t pid;
	struct core_range cores;
};

/** The pins of one tracer. */
struct core_pins {
	struct core_loads *loads;
	cpu_set_t allowed;
	VECTOR(size_t) cores; /* the numbers of the allowed ones */
	VECTOR(struct core_pin) pins;
};

void core_pins_init(struct core_pins *pins, struct core_loads *loads);
void core_pins_deinit(struct core_pins *pins);

struct core_range core_pins_choose(const struct core_pins *pins, size_t count);
/** Does nothing to a process whose cores the command has restricted itself, as with taskset. */
void core_pins_add(struct core_pins *pins, pid_t pid, struct core_range cores);
/** Undoes the pin that a process had, or inherited, before its exec. */
void core_pins_note_exec(struct core_pins *pins, pid_t pid);
/** `tasks` has a key for each live process. */
void core_pins_drop_dead(struct core_pins *pins, const struct idmap *tasks);
