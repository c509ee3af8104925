/*
 * Finds the process that holds a file lock. /proc/locks names the process that took it, which in a shell script
 * is a `flock` that has long exited, and names none for a lock of an open file description. So this looks for a
 * descriptor of the same file whose fdinfo shows a lock.
 */
#include "../proc.h"
#include "watched.h"

static bool shows_lock(struct wait_watcher *watcher, const struct watched_process *process, int descriptor,
                       int64_t file)
{
	if (descriptors_describe(watched_pid(process), descriptor).id != file)
		return false;
	proc_read_path(proc_descriptor_path(watched_pid(process), "fdinfo", descriptor).text, &watcher->scratch);
	return slice_find(buffer_slice(&watcher->scratch), "\nlock:");
}

/* -1 if it has none. */
static int find_locked_descriptor(struct wait_watcher *watcher, const struct watched_process *process,
                                  int64_t file)
{
	int numbers[MAX_DESCRIPTORS];
	size_t count = proc_list_numbers(watched_pid(process), "fd", numbers, COUNT_OF(numbers));
	for (size_t i = 0; i < count; i++)
		if (shows_lock(watcher, process, numbers[i], file))
			return numbers[i];
	return -1;
}

/* Children inherit most kinds of lock, so the oldest holder stands for the rest. */
static struct watched_process *search(struct wait_watcher *watcher, struct watched_process *waiter)
{
	struct watched_process *oldest = NULL;
	VECTOR_EACH(other, &watcher->live) {
		if (*other == waiter || (*other)->exit_ns || (oldest && oldest->start_ns <= (*other)->start_ns))
			continue;
		int descriptor = find_locked_descriptor(watcher, *other, waiter->lock.file);
		if (descriptor >= 0) {
			oldest = *other;
			waiter->lock.holder_descriptor = descriptor;
		}
	}
	return oldest;
}

struct watched_process *locks_find_holder(struct wait_watcher *watcher, struct watched_process *waiter,
                                          int64_t now_ns)
{
	struct lock_wait *lock = &waiter->lock;
	struct watched_process *holder = waiter->stretch.kind == WAIT_LOCK ? waiter->stretch.peer : NULL;
	if (holder && !holder->exit_ns && shows_lock(watcher, holder, lock->holder_descriptor, lock->file))
		return holder;
	/* A holder that is not traced is never found, so each search in vain doubles the time until the next. */
	if (holder || lock->cpu_ns != waiter->leader.cpu_ns)
		lock->searched_ns = lock->since_ns = now_ns;
	if (now_ns - lock->searched_ns < lock->searched_ns - lock->since_ns)
		return NULL;
	lock->cpu_ns = waiter->leader.cpu_ns;
	lock->searched_ns = now_ns;
	return search(watcher, waiter);
}
