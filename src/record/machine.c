#include "machine.h"

#include <sched.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/duration.h"
#include "base/quoted.h"
#include "proc.h"

#define NO_LIMIT INT64_MAX
#define MILLI 1000

static bool list_has(struct slice list, const char *name)
{
	for (struct slice item; slice_split(&list, ',', &item);)
		if (slice_is(item, name))
			return true;
	return false;
}

static struct slice field(struct slice line, int index)
{
	struct slice part = SLICE("");
	while (index-- >= 0)
		if (!slice_split(&line, ' ', &part))
			return SLICE("");
	return part;
}

/* mountinfo writes a space in a path as \040. */
static void add_unescaped(struct buffer *out, struct slice path)
{
	for (struct cursor cur = cursor_from_slice(path); !cursor_at_end(&cur);) {
		char byte = *cur.at++;
		buffer_add_char(out, byte == '\\' && !cursor_at_end(&cur) ? quoted_take_escape(&cur) : byte);
	}
}

static void add_file(struct buffer *out, struct slice folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%.*s/%s", SLICE_ARGS(folder), name);
	AUTO_BUFFER struct buffer text = {0};
	proc_read_path(path, &text);
	buffer_add(out, slice_trim(buffer_slice(&text)));
	buffer_add_char(out, ' ');
}

/* No limit reads "max" in v2 and "-1" in v1. */
static int64_t limit_of_folder(struct slice folder, bool is_v2)
{
	AUTO_BUFFER struct buffer text = {0};
	add_file(&text, folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
	if (!is_v2)
		add_file(&text, folder, "cpu.cfs_period_us");
	struct cursor cur = cursor_from_slice(buffer_slice(&text));
	int64_t quota, period;
	if (!cursor_decimal(&cur, &quota) || !cursor_skip_blanks(&cur) || !cursor_decimal(&cur, &period) ||
	    period == 0 || quota > NO_LIMIT / MILLI)
		return NO_LIMIT;
	return MAX(quota * MILLI / period, 1);
}

/* In a container the mount's root may be the cgroup itself, and what lies above cannot be seen. */
static int64_t limit_under_mount(struct slice mount, struct slice cgroup, bool is_v2)
{
	const char *dash = slice_find(mount, " - ");
	struct slice kind = dash ? slice_between(dash + strlen(" - "), slice_end(mount)) : SLICE("");
	if (!slice_is(field(kind, 0), is_v2 ? "cgroup2" : "cgroup") || !(is_v2 || list_has(field(kind, 2), "cpu")))
		return NO_LIMIT;

	AUTO_BUFFER struct buffer root = {0};
	add_unescaped(&root, slice_is(field(mount, 3), "/") ? SLICE("") : field(mount, 3));
	struct slice below = slice_drop(cgroup, root.length);
	if (!slice_starts_with(cgroup, buffer_string(&root)) || (below.length && below.data[0] != '/'))
		return NO_LIMIT;

	AUTO_BUFFER struct buffer folder = {0};
	add_unescaped(&folder, field(mount, 4));
	int64_t lowest = limit_of_folder(buffer_slice(&folder), is_v2);
	for (struct slice name; slice_split(&below, '/', &name);) {
		buffer_addf(&folder, "/%.*s", SLICE_ARGS(name));
		int64_t limit = limit_of_folder(buffer_slice(&folder), is_v2);
		lowest = MIN(lowest, limit);
	}
	return lowest;
}

int64_t machine_cgroup_millicores(struct slice cgroups, struct slice mounts)
{
	int64_t lowest = NO_LIMIT;
	for (struct slice path, number, controllers; slice_split(&cgroups, '\n', &path);) {
		if (!slice_split(&path, ':', &number) || !slice_split(&path, ':', &controllers))
			continue;
		bool is_v2 = controllers.length == 0;
		if (!is_v2 && !list_has(controllers, "cpu"))
			continue;
		for (struct slice rest = mounts, mount; slice_split(&rest, '\n', &mount);) {
			int64_t limit = limit_under_mount(mount, path, is_v2);
			lowest = MIN(lowest, limit);
		}
	}
	return lowest;
}

int64_t machine_millicores(void)
{
	AUTO_BUFFER struct buffer cgroups = {0};
	AUTO_BUFFER struct buffer mounts = {0};
	proc_read(getpid(), "cgroup", &cgroups);
	proc_read(getpid(), "mountinfo", &mounts);
	int64_t limit = machine_cgroup_millicores(buffer_slice(&cgroups), buffer_slice(&mounts));
	int64_t allowed = (int64_t)cores_count() * MILLI;
	return MIN(limit, allowed);
}

/* A core's line has its ticks in user, nice, system, idle, iowait, irq and softirq mode, and then more. */
int64_t machine_busy_ns(void)
{
	static const bool is_busy[] = {true, true, true, false, false, true, true};
	AUTO_BUFFER struct buffer text = {0};
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0 || !proc_read_path("/proc/stat", &text))
		return UNKNOWN;
	int64_t total = 0, core, ticks;
	for (struct slice rest = buffer_slice(&text), line; slice_split(&rest, '\n', &line);) {
		struct cursor cur = cursor_from_slice(line);
		if (!cursor_skip(&cur, "cpu") || !cursor_decimal(&cur, &core) || !CPU_ISSET((size_t)core, &allowed))
			continue;
		for (size_t i = 0; i < COUNT_OF(is_busy) && cursor_skip_blanks(&cur) && cursor_decimal(&cur, &ticks);
		     i++)
			total += is_busy[i] ? ticks : 0;
	}
	return total ? total * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) - proc_cpu_ns(getpid()) : UNKNOWN;
}
