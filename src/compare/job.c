#include "job.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/duration.h"
#include "stop_signals.h"

/* After SIGTERM, a compiler removes its temporary files. */
#define GRACE_NS (500 * NS_PER_MS)
/* Some processes cannot be killed, such as another user's, or one that is blocked on a failed disk. */
#define KILL_TIMEOUT_NS (5 * NS_PER_SECOND)
#define REAP_INTERVAL_NS (10 * NS_PER_MS)
#define SIGNAL_CHECK_MS 50

/* Small enough to be written to a pipe atomically. */
struct job_report {
	int wait_status;
	char error[PIPE_BUF - sizeof(int)];
};

static struct error *redirect(int descriptor, const char *path, int flags)
{
	int opened = open(path, flags, 0600);
	if (opened < 0 || dup2(opened, descriptor) < 0)
		return error_errno("cannot open '%s'", path);
	if (opened != descriptor)
		close(opened);
	return NULL;
}

static struct error *set_up_worker(const struct job_plan *plan)
{
	setsid();
	/* exectime ignores these signals, and the command must not inherit that. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
	TRY(redirect(STDIN_FILENO, plan->input_path ? plan->input_path : "/dev/null", O_RDONLY));
	TRY(redirect(STDOUT_FILENO, plan->output_path, writing));
	TRY(redirect(STDERR_FILENO, plan->errors_path ? plan->errors_path : plan->output_path, writing));
	if (chdir(plan->folder) != 0)
		return error_errno("cannot enter '%s'", plan->folder);
	setenv("PWD", plan->folder, 1);
	for (size_t i = 0; plan->environment && i < plan->environment->count; i++)
		putenv(plan->environment->items[i]);
	return NULL;
}

static struct error *run_unrecorded(const struct job_plan *plan, int *wait_status)
{
	pid_t child;
	errno = posix_spawnp(&child, plan->argv[0], NULL, NULL, (char *const *)plan->argv, environ);
	if (errno == ENOENT)
		return error_format("cannot run '%s': command not found; install it, or check PATH", plan->argv[0]);
	if (errno || waitpid(child, wait_status, 0) < 0)
		return error_errno("cannot run '%s'", plan->argv[0]);
	return NULL;
}

/*
 * The recorder's warnings are dropped. No verdict depends on script lines, and reading the log repeats the
 * warning about programs that could not be named.
 */
static void drop_warning(const char *message)
{
	(void)message;
}

static struct error *run_recorded(const struct job_plan *plan, int *wait_status)
{
	struct record_request request = {.argv = plan->argv, .log_path = plan->log_path, .warn = drop_warning};
	struct exec_holder holder;
	if (plan->lockstep) {
		holder = lockstep_join(plan->lockstep, plan->side);
		request.holder = &holder;
	}
	struct record_outcome outcome;
	struct error *error = record_run(&request, &outcome);
	if (plan->lockstep)
		lockstep_leave(plan->lockstep, plan->side);
	*wait_status = outcome.wait_status;
	return error;
}

static _Noreturn void become_worker(const struct job_plan *plan, int pipe_end)
{
	struct job_report report = {0};
	/* If the caller has standard descriptors closed, the pipe may be one of them. */
	pipe_end = fcntl(pipe_end, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	struct error *error = set_up_worker(plan);
	if (!error)
		error = (plan->log_path ? run_recorded : run_unrecorded)(plan, &report.wait_status);
	if (error)
		snprintf(report.error, sizeof(report.error), "%s", error->message);
	_exit(write(pipe_end, &report, sizeof(report)) == sizeof(report) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Returns whether any child is left. */
static bool reap(void)
{
	pid_t child;
	while ((child = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
		continue;
	return child == 0;
}

/* A child's process group holds only what the job started, since the worker began a session. */
static void signal_children(int number)
{
	DIR *proc = opendir("/proc");
	for (const struct dirent *entry; proc && (entry = readdir(proc));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		siginfo_t unused;
		if (pid <= 0 || waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
			continue;
		pid_t group = getpgid(pid);
		kill(group > 1 && group != getpgrp() ? -group : pid, number);
	}
	if (proc)
		closedir(proc);
}

/* When a child dies, the keeper inherits its children, and finds them in the next iteration. */
static void end_descendants(void)
{
	if (!reap())
		return;
	signal_children(SIGTERM);
	signal_children(SIGCONT);
	for (int64_t start_ns = duration_now(); reap() && duration_now() - start_ns < KILL_TIMEOUT_NS;) {
		if (duration_now() - start_ns > GRACE_NS)
			signal_children(SIGKILL);
		nanosleep(&(struct timespec){.tv_nsec = REAP_INTERVAL_NS}, NULL);
	}
}

/* Begins with every signal blocked. */
static _Noreturn void become_keeper(const struct job_plan *plan, pid_t caller, int pipe_end)
{
	setsid();
	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	prctl(PR_SET_PDEATHSIG, (unsigned long)SIGTERM);
	pid_t worker = getppid() == caller ? fork() : -1;
	if (worker == 0)
		become_worker(plan, pipe_end);
	close(pipe_end);

	sigset_t awaited;
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGTERM);
	sigaddset(&awaited, SIGCHLD);
	while (worker > 0 && sigwaitinfo(&awaited, NULL) != SIGTERM)
		reap();
	end_descendants();
	_exit(EXIT_SUCCESS);
}

struct error *job_start(struct job_handle *job, const struct job_plan *plan)
{
	TRY(stop_signals_check());
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return error_errno("cannot start '%s'", plan->argv[0]);
	fflush(NULL);
	sigset_t all, before;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	pid_t caller = getpid(), keeper = fork();
	if (keeper == 0)
		become_keeper(plan, caller, ends[1]);
	struct error *error = keeper < 0 ? error_errno("cannot start '%s'", plan->argv[0]) : NULL;
	sigprocmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	if (error)
		close(ends[0]);
	else
		*job = (struct job_handle){keeper, ends[0]};
	return error;
}

static struct error *take_report(struct job_handle *job)
{
	struct job_report report;
	ssize_t length = read(job->report, &report, sizeof(report));
	close(job->report);
	job->report = -1;
	if (length != sizeof(report))
		return error_format("the process that ran the command was killed, or could not be started");
	job->wait_status = report.wait_status;
	return report.error[0] ? error_format("%s", report.error) : NULL;
}

struct error *job_await(struct job_handle *jobs, size_t count, size_t *index)
{
	struct pollfd reports[LOCKSTEP_SIDES];
	for (size_t i = 0; i < count; i++)
		reports[i] = (struct pollfd){jobs[i].report, POLLIN};
	for (;;) {
		poll(reports, count, SIGNAL_CHECK_MS);
		TRY(stop_signals_check());
		for (size_t i = 0; i < count; i++) {
			if (reports[i].revents) {
				*index = i;
				return take_report(&jobs[i]);
			}
		}
	}
}

void job_end(struct job_handle *job)
{
	if (!job->keeper)
		return;
	kill(job->keeper, SIGTERM);
	RETRY_ON_EINTR(waitpid(job->keeper, NULL, 0));
	close_pointee(&job->report);
	*job = (struct job_handle){0};
}
