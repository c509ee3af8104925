#include "cancellation.h"

#include <dirent.h>
#include <signal.h>

#include "proc.h"

#define BURST_NS (100 * NS_PER_MS)
/* A command that succeeds later than this after a signal has handled it and carried on. */
#define MAX_WIND_UP_NS (10 * NS_PER_SECOND)
#define KILL_AFTER_NS (5 * NS_PER_SECOND)
/* SIGKILL does not end a process of another user, or one that is stuck in the kernel. */
#define GIVE_UP_AFTER_NS (KILL_AFTER_NS + 2 * NS_PER_SECOND)

void cancellation_note_signal(struct cancellation *cancellation, int64_t epoch_ns, int signal_number,
                              bool is_for_command)
{
	if (epoch_ns - cancellation->last_signal_ns > BURST_NS || epoch_ns < cancellation->first_signal_ns)
		cancellation->first_signal_ns = epoch_ns;
	cancellation->last_signal_ns = epoch_ns;
	if (is_for_command) {
		cancellation->cancelled_ns = cancellation->first_signal_ns;
		cancellation->signal_number = signal_number;
	}
}

void cancellation_note_command_end(const struct cancellation *cancellation, struct journal *journal,
                                   struct stop death)
{
	if (journal->has_begun && cancellation->cancelled_ns && !cancellation->timed_out_ns &&
	    (death.status != 0 || death.stamp.epoch_ns - cancellation->cancelled_ns < MAX_WIND_UP_NS))
		log_lines_add_cancellation(&journal->lines, cancellation->cancelled_ns, cancellation->signal_number);
}

static bool is_unseen(const struct cancellation *cancellation, pid_t pid)
{
	VECTOR_EACH(known, &cancellation->unseen)
		if (*known == pid)
			return true;
	return false;
}

/* Adds the processes whose parent is part of the command. Returns whether there were any. */
static bool add_unseen_children(struct cancellation *cancellation, const struct journal *journal)
{
	size_t count = cancellation->unseen.count;
	AUTO_BUFFER struct buffer stat = {0};
	DIR *folder = opendir("/proc");
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid <= 0 || journal_knows(journal, pid) || is_unseen(cancellation, pid) ||
		    !proc_read(pid, "stat", &stat))
			continue;
		int64_t parent = proc_stat_number(buffer_slice(&stat), PROC_STAT_PARENT);
		if (parent > 0 && (journal_knows(journal, (pid_t)parent) || is_unseen(cancellation, (pid_t)parent)))
			VECTOR_PUSH(&cancellation->unseen, pid);
	}
	if (folder)
		closedir(folder);
	return cancellation->unseen.count > count;
}

static void signal_all(struct cancellation *cancellation, const struct journal *journal, int signal_number)
{
	while (add_unseen_children(cancellation, journal))
		continue;
	journal_signal_all(journal, signal_number);
	VECTOR_EACH(pid, &cancellation->unseen)
		kill(*pid, signal_number);
}

void cancellation_time_out(struct cancellation *cancellation, struct journal *journal, int64_t epoch_ns)
{
	cancellation->timed_out_ns = epoch_ns;
	watcher_flush(journal->watcher, epoch_ns);
	log_lines_add_cancellation(&journal->lines, epoch_ns, 0);
	signal_all(cancellation, journal, SIGTERM);
	signal_all(cancellation, journal, SIGCONT);
}

bool cancellation_follow_up(struct cancellation *cancellation, const struct journal *journal, int64_t epoch_ns)
{
	/* The dead are dropped at once, before their ids can be given to other processes. */
	AUTO_BUFFER struct buffer scratch = {0};
	for (size_t i = cancellation->unseen.count; i-- > 0;) {
		char state = proc_state(cancellation->unseen.items[i], &scratch);
		if (!state || state == 'Z')
			cancellation->unseen.items[i] = cancellation->unseen.items[--cancellation->unseen.count];
	}
	int64_t waited_ns = epoch_ns - cancellation->timed_out_ns;
	if (waited_ns >= KILL_AFTER_NS)
		signal_all(cancellation, journal, SIGKILL);
	return (journal->tasks.count || cancellation->unseen.count) && waited_ns < GIVE_UP_AFTER_NS;
}
