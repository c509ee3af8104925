/*
 * Any sequence of events among a few pids, straight into the model.
 * No text is parsed, so it explores far more orders.
 */
#include <assert.h>

#include "../support/memory_log.h"
#include "tree/blame.h"
#include "tree/findings.h"

#define BYTES_PER_EVENT 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int32_t pid_from(unsigned bits)
{
	static const int32_t pids[] = {TID_UNNAMED, 2, 3, 400, 401, 402, 403, 9000};
	return pids[bits % COUNT_OF(pids)];
}

static struct event event_from(const uint8_t *bytes, int64_t time_ns)
{
	struct event event = {bytes[0] % (EVENT_NAMED + 1), pid_from(bytes[1]), time_ns};
	int32_t other = pid_from(bytes[1] >> 3);
	unsigned flags = bytes[2];
	struct fate fate = flags & 1 ? (struct fate){END_SIGNAL, 9, -1} : (struct fate){END_EXIT, 0, 0};
	if (event.kind == EVENT_EXEC)
		event.exec =
		    (struct event_exec){SLICE("a"), SLICE("b\0a\0"), 2, .former_tid = flags & 1 ? other : TID_UNNAMED};
	else if (event.kind == EVENT_FORK)
		event.fork = (struct event_fork){other, flags & 1 ? pid_from(flags >> 5) : TID_UNNAMED, flags & 2,
		                                 flags & 4, flags & 8};
	else if (event.kind == EVENT_CHILD_DEATH)
		event.child_death = (struct event_child_death){
		    other ? other : 1, fate, flags & 2, flags & 4, flags & 8 ? UNKNOWN : flags >> 6, 5, 7};
	else if (event.kind == EVENT_WAIT)
		event.wait = (struct event_wait){other, flags & 1};
	else if (event.kind == EVENT_CHDIR)
		event.folder = (struct event_folder){slice_drop(SLICE("/a/../b/"), flags % 9), flags >> 7};
	else
		event.fate = fate;
	return event;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(forest_deinit) struct forest forest = {0};
	struct model *model = model_create(forest_consumer(&forest));
	struct event_sink sink = model_sink(model);
	int64_t now_ns = 0;
	for (; size >= BYTES_PER_EVENT; data += BYTES_PER_EVENT, size -= BYTES_PER_EVENT) {
		now_ns += ((int)(data[3] % 128) - 8) * NS_PER_MS;
		struct event event = event_from(data, now_ns);
		/* The same bytes, as evidence of waiting between two serials. */
		int64_t from_ns = data[0] / 16 * (20 * NS_PER_MS);
		struct wait_evidence evidence = {0, data[2] / 8 % (WAIT_SIGNALLED + 1), from_ns,
		                                 from_ns + data[3] * NS_PER_MS};
		VECTOR_PUSH(&forest.waits, {data[1] % 8, data[2] % 8, evidence});
		sink.accept(
		    sink.context,
		    &(struct event){EVENT_BLOCKED, event.tid,
		                    .blocked = {CAUSE_FIRST_BLOCKED + data[2] % (CAUSE_COUNT - CAUSE_FIRST_BLOCKED),
		                                slice_take(SLICE("/a"), data[0] & 2), evidence.from_ns,
		                                evidence.until_ns, data[2] * NS_PER_MS, 1, data[3] & 1}});
		if (event.kind != EVENT_NAMED || event.tid != TID_UNNAMED)
			sink.accept(sink.context, &event);
	}
	struct summary summary;
	model_finish(model, &(struct log_facts){.timed = true, .last_ns = now_ns}, &summary);
	model_destroy(model);

	/* The bytes that are left over may choose an exec as the root. */
	size_t root = size && summary.exec_count ? 1 + data[0] % summary.exec_count : FOREST_WHOLE;
	struct error *error = forest_finish_below(&forest, root);
	assert(!error && (forest.is_narrowed || forest.execs.count == summary.exec_count));
	VECTOR_EACH(node, &forest.execs)
		assert(exec_is_sane(node->exec));
	CLEANUP(critical_path_deinit) struct critical_path path = {0};
	CLEANUP(blame_deinit) struct blame blame = {0};
	critical_path_init(&path, &forest);
	findings_collect(&forest, &path, &summary, NULL);
	blame_init(&blame, &forest, &path, NULL);
	int64_t sum_ns = 0;
	VECTOR_EACH(row, &blame.rows)
		sum_ns += row->path_ns;
	assert(sum_ns == blame.total_ns);
	blame_condense(&blame, 2);
	blame_find_causes(&blame);
	VECTOR_EACH(cause, &blame.causes) {
		assert(cause->ns > 0);
		sum_ns -= cause->ns;
	}
	assert(sum_ns == 0);
	return 0;
}
