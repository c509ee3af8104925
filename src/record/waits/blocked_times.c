/*
 * Adds up the time for which each process is blocked, by cause, and writes the `blocked` lines.
 *
 * Of the time between two samples, what the process spent neither on a core nor waiting for one goes to the
 * reason that was seen at either sample. That is right even where each wait is much shorter than the time
 * between samples.
 */
#include "../proc.h"
#include "watched.h"

/* In a loop of short waits, samples can find the process running for this long. */
#define STILL_WAITING_NS (40 * NS_PER_MS)
/* Less is mostly the time for which the recorder itself held the process. */
#define MIN_LOGGED_NS (2 * NS_PER_MS)
#define MAX_WINDOWS 8

static void write_window(struct wait_watcher *watcher, struct watched_process *process,
                         const struct blocked_window *window, bool is_open)
{
	int64_t from_ns = MAX(window->from_ns - process->start_ns, 0);
	int64_t until_ns = MAX(window->until_ns - process->start_ns, from_ns);
	/* The line that follows an open one replaces it, so it must be written however short the window is. */
	if (is_open || window->ns >= MIN_LOGGED_NS || process->blocked.has_open_line)
		log_lines_add_blocked(watcher->lines, watched_pid(process),
		                      &(struct blocked_time){window->cause, slice_from_string(window->on), from_ns,
		                                             until_ns, MIN(MAX(window->ns, 0), until_ns - from_ns),
		                                             window->count, is_open});
	process->blocked.has_open_line = is_open;
}

static void close_windows(struct wait_watcher *watcher, struct watched_process *process)
{
	VECTOR_EACH(window, &process->blocked.windows) {
		write_window(watcher, process, window, false);
		free(window->on);
	}
	process->blocked.windows.count = 0;
}

/* The window that was added to last is kept at the end. */
static struct blocked_window *latest_window(const struct blocked_account *account)
{
	return account->windows.count ? &account->windows.items[account->windows.count - 1] : NULL;
}

static struct blocked_window *obtain_window(struct wait_watcher *watcher, struct watched_process *process,
                                            int64_t from_ns)
{
	struct blocked_account *account = &process->blocked;
	struct slice on = buffer_slice(&process->reason.on);
	VECTOR_EACH(window, &account->windows) {
		if (window->cause != process->reason.cause || !slice_is(on, window->on))
			continue;
		struct blocked_window found = *window;
		*window = *latest_window(account);
		*latest_window(account) = found;
		return latest_window(account);
	}
	if (account->windows.count == MAX_WINDOWS)
		close_windows(watcher, process);
	VECTOR_PUSH(&account->windows, {process->reason.cause, slice_dup(on), from_ns, from_ns});
	return latest_window(account);
}

/* A wait for a child, or on what may well be a child's pipe, is not time of the process's own. */
static bool is_own_wait(const struct wait_watcher *watcher, const struct watched_process *process)
{
	const struct wait_reason *reason = &process->reason;
	bool is_vague = reason->cause == CAUSE_UNKNOWN || (reason->cause == CAUSE_PIPE && !reason->on.length &&
	                                                   !stretches_is_on_outside_pipe(watcher, process));
	return cause_is_blocked(reason->cause) && !(is_vague && process->child_count);
}

/* Negative if a wait for a core began before the last sample: the kernel counts such a wait only as it ends. */
static int64_t take_idle_ns(struct watched_process *process, int64_t from_ns, int64_t now_ns, int64_t cpu_ns)
{
	struct blocked_account *account = &process->blocked;
	int64_t idle_ns = now_ns - from_ns;
	if (cpu_ns == account->cpu_ns)
		return idle_ns;
	int64_t core_wait_ns = proc_read_schedule(watched_pid(process)).core_wait_ns;
	if (core_wait_ns != UNKNOWN) {
		idle_ns -= core_wait_ns - account->core_wait_ns;
		account->core_wait_ns = core_wait_ns;
	}
	return idle_ns - MIN(cpu_ns - account->cpu_ns, now_ns - from_ns);
}

static bool is_still_waiting(const struct blocked_account *account, int64_t now_ns)
{
	return account->windows.count && (account->is_blocked || now_ns - account->blocked_ns <= STILL_WAITING_NS);
}

static void add_interval(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns,
                         int64_t cpu_ns, bool is_blocked)
{
	struct blocked_account *account = &process->blocked;
	struct blocked_window *before = is_still_waiting(account, now_ns) ? latest_window(account) : NULL;
	int64_t from_ns = MAX(account->sampled_ns, process->changed_ns);
	int64_t idle_ns = before || is_blocked ? take_idle_ns(process, from_ns, now_ns, cpu_ns) : 0;
	bool is_same = before && before->cause == process->reason.cause &&
	               slice_is(buffer_slice(&process->reason.on), before->on);
	/* It has moved on to another wait, at a moment that was not seen. */
	bool is_shared =
	    !is_same && (before || account->was_in_other_wait) && cause_is_blocked(process->reason.cause);
	idle_ns /= is_shared ? 2 : 1;
	if (before && !is_same) {
		before->ns += idle_ns;
		before->until_ns = MAX(before->until_ns, idle_ns > 0 ? from_ns + idle_ns : 0);
	}
	if (is_blocked) {
		idle_ns = is_same ? idle_ns : MAX(idle_ns, 0);
		struct blocked_window *window = obtain_window(watcher, process, now_ns - idle_ns);
		window->ns += idle_ns;
		window->until_ns = account->blocked_ns = now_ns;
		window->count += cpu_ns != account->cpu_ns;
	}
}

void blocked_times_update(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	struct blocked_account *account = &process->blocked;
	int64_t cpu_ns = process->leader.cpu_ns;
	if (cpu_ns == UNKNOWN || process->is_foreign)
		return;
	bool is_blocked = is_own_wait(watcher, process);
	add_interval(watcher, process, now_ns, cpu_ns, is_blocked);
	account->has_run |= cpu_ns != account->cpu_ns || is_blocked != account->is_blocked;
	account->is_blocked = is_blocked;
	account->was_in_other_wait = !is_blocked && cause_is_blocked(process->reason.cause);
	if (account->was_in_other_wait)
		account->blocked_ns = 0;
	account->sampled_ns = now_ns;
	account->cpu_ns = cpu_ns;
}

void blocked_times_close(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	struct blocked_account *account = &process->blocked;
	process->reason.cause = CAUSE_CPU;
	int64_t cpu_ns = is_still_waiting(account, now_ns) ? proc_cpu_ns(watched_pid(process)) : UNKNOWN;
	if (cpu_ns != UNKNOWN) {
		add_interval(watcher, process, now_ns, cpu_ns, false);
		account->cpu_ns = cpu_ns;
	}
	close_windows(watcher, process);
	account->is_blocked = account->was_in_other_wait = false;
	account->blocked_ns = 0;
}

void blocked_times_flush(struct wait_watcher *watcher, struct watched_process *process)
{
	struct blocked_account *account = &process->blocked;
	if (!account->has_run)
		return;
	account->has_run = false;
	if (!account->is_blocked || !account->windows.count) {
		close_windows(watcher, process);
		return;
	}
	/* A single wait stays in one piece. A window of many is closed, so that its time stays where it was. */
	struct blocked_window current = account->windows.items[--account->windows.count];
	close_windows(watcher, process);
	if (current.count > 1) {
		write_window(watcher, process, &current, false);
		current = (struct blocked_window){current.cause, current.on, current.until_ns, current.until_ns};
	}
	write_window(watcher, process, &current, true);
	VECTOR_PUSH(&account->windows, current);
}

void blocked_times_deinit(struct blocked_account *account)
{
	VECTOR_EACH(window, &account->windows)
		free(window->on);
	VECTOR_FREE(&account->windows);
}
