#include "core_pins.h"

#include <limits.h>
#include <stdbool.h>

void core_pins_init(struct core_pins *pins, struct core_loads *loads)
{
	*pins = (struct core_pins){loads};
	sched_getaffinity(0, sizeof(pins->allowed), &pins->allowed);
	for (size_t core = 0; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &pins->allowed))
			VECTOR_PUSH(&pins->cores, core);
}

void core_pins_deinit(struct core_pins *pins)
{
	VECTOR_FREE(&pins->cores);
	VECTOR_FREE(&pins->pins);
}

static size_t core_at(const struct core_pins *pins, struct core_range range, size_t index)
{
	return pins->cores.items[(range.first + index) % pins->cores.count];
}

static cpu_set_t set_of(const struct core_pins *pins, struct core_range range)
{
	cpu_set_t set;
	CPU_ZERO(&set);
	for (size_t i = 0; i < range.count; i++)
		CPU_SET(core_at(pins, range, i), &set);
	return set;
}

static void add_load(const struct core_pins *pins, struct core_range range, int amount)
{
	for (size_t i = 0; i < range.count; i++)
		pins->loads->of[core_at(pins, range, i)] += amount;
}

struct core_range core_pins_choose(const struct core_pins *pins, size_t count)
{
	/* A tie goes to the tracer's own core, since the scheduler has put the tracer where there is room. */
	size_t own_core = (size_t)sched_getcpu();
	struct core_range best = {0};
	int best_load = INT_MAX;
	for (struct core_range range = {0, count}; range.first < pins->cores.count; range.first++) {
		int load = 0;
		for (size_t i = 0; i < count; i++)
			load += pins->loads->of[core_at(pins, range, i)];
		if (load < best_load || (load == best_load && core_at(pins, range, 0) == own_core)) {
			best = range;
			best_load = load;
		}
	}
	return best;
}

void core_pins_add(struct core_pins *pins, pid_t pid, struct core_range cores)
{
	cpu_set_t current, wanted = set_of(pins, cores);
	if (sched_getaffinity(pid, sizeof(current), &current) != 0 || !CPU_EQUAL(&current, &pins->allowed))
		return;
	add_load(pins, cores, 1);
	VECTOR_PUSH(&pins->pins, {pid, cores});
	sched_setaffinity(pid, sizeof(wanted), &wanted);
}

static void drop_pin(struct core_pins *pins, size_t index)
{
	add_load(pins, pins->pins.items[index].cores, -1);
	pins->pins.items[index] = pins->pins.items[--pins->pins.count];
}

void core_pins_note_exec(struct core_pins *pins, pid_t pid)
{
	cpu_set_t current;
	if (!pins->pins.count || sched_getaffinity(pid, sizeof(current), &current) != 0)
		return;
	bool is_from_pin = false;
	for (size_t i = pins->pins.count; i-- > 0;) {
		cpu_set_t pinned = set_of(pins, pins->pins.items[i].cores);
		is_from_pin |= CPU_EQUAL(&current, &pinned);
		if (pins->pins.items[i].pid == pid)
			drop_pin(pins, i);
	}
	if (is_from_pin)
		sched_setaffinity(pid, sizeof(pins->allowed), &pins->allowed);
}

void core_pins_drop_dead(struct core_pins *pins, const struct idmap *tasks)
{
	for (size_t i = pins->pins.count; i-- > 0;)
		if (!idmap_get(tasks, pins->pins.items[i].pid))
			drop_pin(pins, i);
}
