/* Divides self time, and time on the critical path, among causes. */
#include "tree/causes.h"

#include "base/idmap.h"

/* The windows of an exec, read once from front to back for spans that come in order. */
struct window_cursor {
	const struct forest_blocked *at, *end;
	VECTOR(const struct forest_blocked *) open; /* those before `at` that may reach into a later span */
};

/* Appends what `process` was blocked on within `span`, and returns how much of the span is left. */
static int64_t add_blocked(struct cause_times *times, struct window_cursor *cursor, uint32_t process,
                           struct span span)
{
	for (; cursor->at < cursor->end && cursor->at->time.from_ns < span.end_ns; cursor->at++)
		VECTOR_PUSH(&cursor->open, cursor->at);
	int64_t left_ns = span_length(span);
	size_t kept = 0;
	VECTOR_EACH(window, &cursor->open) {
		const struct blocked_time *time = &(*window)->time;
		if (time->until_ns <= span.start_ns)
			continue;
		cursor->open.items[kept++] = *window;
		int64_t shared_ns = MIN(time->until_ns, span.end_ns) - MAX(time->from_ns, span.start_ns);
		if ((*window)->process != process || shared_ns <= 0)
			continue;
		int64_t ns = MIN(causes_share(shared_ns, time->ns, time->until_ns - time->from_ns), left_ns);
		if (ns)
			VECTOR_PUSH(times, {time->cause, time->on, ns});
		left_ns -= ns;
	}
	cursor->open.count = kept;
	return left_ns;
}

static struct window_cursor windows_of(const struct forest *forest, uint32_t exec)
{
	struct forest_blocked_list list = forest_blocked_of(forest, exec);
	return list.count ? (struct window_cursor){list.items, list.items + list.count} : (struct window_cursor){0};
}

/* Appends what the exec was blocked on while none of its children ran, and returns the rest of its self time.
 */
static int64_t add_own_blocked(struct cause_times *times, const struct forest *forest, uint32_t exec)
{
	const struct forest_exec *execs = forest->execs.items;
	struct window_cursor cursor = windows_of(forest, exec);
	struct span life = forest_exec_span(forest, exec);
	int64_t left_ns = execs[exec].exec->self_ns, from_ns = life.start_ns;
	size_t first = times->count;
	for (uint32_t child = execs[exec].first_child;
	     (cursor.at < cursor.end || cursor.open.count) && from_ns < life.end_ns;
	     child = execs[child].next_sibling) {
		struct span busy =
		    child == FOREST_NONE ? (struct span){life.end_ns, life.end_ns} : forest_exec_span(forest, child);
		if (busy.start_ns > from_ns)
			add_blocked(times, &cursor, execs[exec].process,
			            (struct span){from_ns, MIN(busy.start_ns, life.end_ns)});
		from_ns = MAX(from_ns, busy.end_ns);
		if (child == FOREST_NONE)
			break;
	}
	VECTOR_FREE(&cursor.open);
	for (size_t i = first; i < times->count; i++)
		left_ns -= times->items[i].ns = MIN(times->items[i].ns, left_ns);
	return left_ns;
}

void causes_add_exec(struct cause_times *times, const struct forest *forest, uint32_t exec)
{
	if (forest->execs.items[exec].exec->self_ns <= 0)
		return;
	int64_t awake_ns = add_own_blocked(times, forest, exec);
	causes_split_awake(times, forest->execs.items[exec].exec, awake_ns, awake_ns);
}

/* What the pass over the path knows of an exec that has windows. */
struct blocked_exec {
	struct window_cursor cursor;
	int64_t awake_ns;
};

struct path_pass {
	const struct forest *forest;
	const struct critical_path *path;
	struct idmap blocked_execs; /* by exec: struct blocked_exec */
	size_t next_fork;           /* among the path's `forks` */
	struct cause_times parts;
};

static void free_blocked_exec(void *value)
{
	struct blocked_exec *blocked = value;
	VECTOR_FREE(&blocked->cursor.open);
	free(blocked);
}

static void find_blocked_execs(struct path_pass *pass)
{
	VECTOR_EACH(window, &pass->forest->blocked) {
		if (idmap_get(&pass->blocked_execs, window->exec))
			continue;
		struct blocked_exec *blocked = xmalloc(sizeof(*blocked));
		bool has_self = pass->forest->execs.items[window->exec].exec->self_ns > 0;
		*blocked =
		    (struct blocked_exec){windows_of(pass->forest, window->exec),
		                          has_self ? add_own_blocked(&pass->parts, pass->forest, window->exec) : 0};
		idmap_put(&pass->blocked_execs, window->exec, blocked);
		pass->parts.count = 0;
	}
}

/* Like add_blocked(), for whichever of the exec's processes the path was in at each moment. */
static int64_t add_blocked_on_path(struct path_pass *pass, struct window_cursor *cursor, uint32_t own_process,
                                   struct span span)
{
	const struct critical_path *path = pass->path;
	int64_t left_ns = 0;
	for (; pass->next_fork < path->forks.count; pass->next_fork++) {
		const struct path_fork *fork = &path->forks.items[pass->next_fork];
		if (fork->span.start_ns >= span.end_ns)
			break;
		if (fork->span.start_ns < span.start_ns)
			continue;
		left_ns +=
		    add_blocked(&pass->parts, cursor, own_process, (struct span){span.start_ns, fork->span.start_ns});
		left_ns += add_blocked(&pass->parts, cursor, fork->process, fork->span);
		span.start_ns = fork->span.end_ns;
	}
	return left_ns + add_blocked(&pass->parts, cursor, own_process, span);
}

static void split_segment(struct path_pass *pass, size_t index)
{
	const struct path_segment *segment = &pass->path->segments.items[index];
	struct span span = critical_path_span(pass->path, index);
	if (segment->exec == FOREST_NONE || segment->pipeline != PATH_NO_PIPELINE) {
		VECTOR_PUSH(&pass->parts, {CAUSE_UNKNOWN, .ns = span_length(span)});
		return;
	}
	const struct forest_exec *node = &pass->forest->execs.items[segment->exec];
	struct blocked_exec *blocked = idmap_get(&pass->blocked_execs, segment->exec);
	if (blocked) {
		int64_t left_ns = add_blocked_on_path(pass, &blocked->cursor, node->process, span);
		causes_split_awake(&pass->parts, node->exec, left_ns, MAX(blocked->awake_ns, left_ns));
	} else {
		causes_split_awake(&pass->parts, node->exec, span_length(span),
		                   MAX(node->exec->self_ns, pass->path->charged_ns[segment->exec]));
	}
}

void causes_visit_path(const struct forest *forest, const struct critical_path *path, cause_visitor *visit,
                       void *context)
{
	struct path_pass pass = {forest, path};
	find_blocked_execs(&pass);
	for (size_t i = 0; i < path->segments.count; i++) {
		split_segment(&pass, i);
		VECTOR_EACH(part, &pass.parts)
			visit(context, i, *part);
		pass.parts.count = 0;
	}
	idmap_deinit(&pass.blocked_execs, free_blocked_exec);
	VECTOR_FREE(&pass.parts);
}

int64_t causes_blocked_ns(const struct forest *forest, uint32_t exec, enum cause cause)
{
	struct forest_blocked_list list = forest_blocked_of(forest, exec);
	int64_t ns = 0;
	VECTOR_EACH(window, &list)
		if (window->time.cause == cause)
			ns = duration_add(ns, window->time.ns);
	return ns;
}

bool causes_are_known(const struct forest *forest)
{
	return forest->blocked.count ||
	       (forest->execs.count &&
	        (forest->execs.items[0].exec->core_wait_ns != UNKNOWN || forest->execs.items[0].exec->shows_waits));
}
