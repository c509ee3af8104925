/* Starts the command and its tracer, and stands in for the command until both have ended. */
#include "record/record.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signals.h"
#include "log_lines.h"
#include "proc.h"
#include "relay.h"
#include "tracer.h"

/* CI systems send SIGKILL a few seconds after SIGTERM. */
#define STUCK_AFTER_NS NS_PER_SECOND
#define STUCK_CHECK_NS (100 * NS_PER_MS)

/* Memory that the supervisor shares with its two children. */
struct mailbox {
	bool command_was_released;
	int exec_errno;
	struct tracer_link link;
	char tracer_error[PATH_MAX + 256];
};

struct supervisor {
	const struct record_request *request;
	struct log_file log;
	struct capture *capture;
	struct script_sites *scripts;
	struct mailbox *mailbox;
	sigset_t inherited_mask;
	struct sigaction inherited_sigchld;
	pid_t self, command, tracer; /* a child is 0 when there is none */
	int tracer_status;
};

/* Keeps the log and the sockets off descriptors 0 to 2. The command still finds closed what was closed. */
static void occupy_standard_descriptors(void)
{
	int descriptor;
	while ((descriptor = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && descriptor <= STDERR_FILENO)
		continue;
	close_pointee(&descriptor);
}

/*
 * The recorder's own descriptors are close-on-exec, which distinguishes them from inherited ones. Files stay
 * open, since closing one would release this process's locks.
 */
static bool is_inherited_stream(int descriptor)
{
	struct stat status;
	return descriptor > STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0 && fstat(descriptor, &status) == 0 &&
	       !S_ISREG(status.st_mode);
}

/* This lets the other end of a pipe see it close when the command closes it. */
static void close_inherited_streams(void)
{
	DIR *folder = opendir("/proc/self/fd");
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		int descriptor = (int)strtol(entry->d_name, NULL, 10);
		if (is_inherited_stream(descriptor))
			close(descriptor);
	}
	if (folder)
		closedir(folder);

	AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (nothing >= 0) {
		dup2(nothing, STDIN_FILENO);
		dup2(nothing, STDOUT_FILENO);
	}
}

static void take_over_signals(struct supervisor *supervisor)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &supervisor->inherited_mask);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &supervisor->inherited_sigchld);
}

static void restore_signals(const struct supervisor *supervisor)
{
	sigaction(SIGCHLD, &supervisor->inherited_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &supervisor->inherited_mask, NULL);
}

static _Noreturn void become_command(const struct supervisor *supervisor, int starter)
{
	/* Yama lets only ancestors trace, unless the tracee names a process whose descendants may. */
	prctl(PR_SET_PTRACER, (unsigned long)supervisor->self);
	char byte = 0;
	if (send(starter, &byte, 1, MSG_NOSIGNAL) != 1 || recv(starter, &byte, 1, 0) != 1)
		_exit(EXIT_FAILURE);
	prctl(PR_SET_PTRACER, 0UL);

	supervisor->mailbox->command_was_released = true;
	restore_signals(supervisor);
	execvp(supervisor->request->argv[0], (char *const *)supervisor->request->argv);
	supervisor->mailbox->exec_errno = errno;
	_exit(EXIT_FAILURE);
}

static void finish_log(struct supervisor *supervisor, struct strings *warnings)
{
	AUTO_BUFFER struct buffer lines = {0};
	if (supervisor->capture)
		capture_add_names(supervisor->capture, &lines, warnings);
	script_sites_add_notes(supervisor->scripts, warnings);
	log_file_write(&supervisor->log, buffer_slice(&lines));
	VECTOR_EACH(warning, warnings)
		supervisor->request->warn(*warning);
}

static _Noreturn void become_tracer(struct supervisor *supervisor, int starter)
{
	/* Otherwise it would get what `killall exectime` sends, and take that for a signal to the group. */
	prctl(PR_SET_NAME, "record-tracer");

	close_inherited_streams();

	struct strings warnings = {0};
	struct error *error = tracer_run(&(struct tracer_job){
	    supervisor->self, supervisor->command, starter, &supervisor->log, supervisor->capture,
	    supervisor->scripts, supervisor->request, &warnings, &supervisor->mailbox->link});
	if (!error)
		finish_log(supervisor, &warnings);
	if (!error)
		error = log_file_finish(&supervisor->log);
	if (!error && !supervisor->request->replaced_logs)
		error = log_file_check_path(&supervisor->log);
	if (error)
		snprintf(supervisor->mailbox->tracer_error, sizeof(supervisor->mailbox->tracer_error), "%s",
		         error->message);
	error_destroy(error);
	strings_deinit(&warnings);
	log_file_close(&supervisor->log, true);
	capture_destroy(supervisor->capture);
	script_sites_destroy(supervisor->scripts);
	exit(EXIT_SUCCESS);
}

/*
 * The command waits for a byte from the tracer.
 * If tracing fails, the socket closes and the child exits without running the command.
 */
static struct error *start_children(struct supervisor *supervisor)
{
	int sockets[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
		return error_errno("cannot start the command");
	AUTO_CLOSE int starter = sockets[0];
	fflush(NULL);

	pid_t command = fork();
	if (command == 0) {
		close(starter);
		become_command(supervisor, sockets[1]);
	}
	close(sockets[1]);
	if (command < 0)
		return error_errno("cannot start the command");
	supervisor->command = command;

	char ready;
	pid_t tracer = recv(starter, &ready, 1, 0) == 1 ? fork() : -1;
	if (tracer == 0)
		become_tracer(supervisor, starter);
	if (tracer < 0)
		return error_errno("cannot start the tracer");
	supervisor->tracer = tracer;
	return NULL;
}

/* As the first process of a container, the supervisor also inherits every orphan. */
static void reap(struct supervisor *supervisor, struct record_outcome *outcome)
{
	int status;
	for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
		if (WIFSTOPPED(status)) {
			if (child == supervisor->command)
				relay_mirror_stop(child, WSTOPSIG(status));
			else if (child == supervisor->tracer)
				relay_resume_tracer(child);
		} else if (child == supervisor->command) {
			supervisor->mailbox->link.command_status = outcome->wait_status = status;
			relay_reclaim_terminal(child);
			supervisor->command = 0;
		} else if (child == supervisor->tracer) {
			supervisor->tracer_status = status;
			supervisor->tracer = 0;
		}
	}
}

static bool must_wait(const struct supervisor *supervisor)
{
	/* After a timeout the tracer ends only once it has done all it can to end the command. */
	return supervisor->tracer || (supervisor->command && !supervisor->mailbox->link.has_timed_out);
}

static void supervise(struct supervisor *supervisor, struct record_outcome *outcome)
{
	struct tracer_link *link = &supervisor->mailbox->link;
	sigset_t all;
	sigfillset(&all);
	int64_t stuck_at_ns = 0;
	while (must_wait(supervisor)) {
		siginfo_t received;
		int number =
		    sigtimedwait(&all, &received, stuck_at_ns ? &(struct timespec){.tv_nsec = STUCK_CHECK_NS} : NULL);
		if (signal_asks_to_end(number)) {
			outcome->interrupted = true;
			link->cancel_ns = duration_now();
			link->cancel_signal = number;
			if (number == SIGTERM && !stuck_at_ns && supervisor->request->on_stuck)
				stuck_at_ns = link->cancel_ns + STUCK_AFTER_NS;
		}
		if (number == SIGCHLD)
			reap(supervisor, outcome);
		else if (number > 0 && supervisor->command)
			relay_forward(&received, supervisor->tracer, supervisor->command);
		if (stuck_at_ns && duration_now() >= stuck_at_ns) {
			stuck_at_ns = 0;
			if (supervisor->command && supervisor->log.is_regular)
				supervisor->request->on_stuck(supervisor->log.path);
		}
	}
	/* A signal that came during the last reap() must not end this process before the log is saved. */
	for (int number; (number = sigtimedwait(&all, NULL, &(struct timespec){0})) > 0;)
		outcome->interrupted |= signal_asks_to_end(number);
	outcome->timed_out = link->has_timed_out;
}

static struct error *explain_exec_failure(const char *program, int code)
{
	if (code == ENOENT && !strchr(program, '/'))
		return error_format("cannot run '%s': command not found; check its spelling and PATH", program);
	if (code == ENOENT && access(program, F_OK) == 0)
		return error_format("cannot run '%s': its interpreter is missing; check its #! line or its loader",
		                    program);
	errno = code;
	return error_errno("cannot run '%s'", program);
}

static struct error *conclude(const struct supervisor *supervisor, struct record_outcome *outcome)
{
	const struct mailbox *mailbox = supervisor->mailbox;
	outcome->exec_errno = mailbox->exec_errno;
	outcome->ran = mailbox->command_was_released && !mailbox->exec_errno;
	if (mailbox->exec_errno)
		return explain_exec_failure(supervisor->request->argv[0], mailbox->exec_errno);
	if (mailbox->tracer_error[0])
		return error_format("%s", mailbox->tracer_error);
	if (supervisor->tracer_status != 0 || !outcome->ran)
		return error_format("the tracing process ended early, so '%s' is incomplete; record again",
		                    supervisor->log.path);
	return NULL;
}

static struct error *run_with_log(struct supervisor *supervisor, struct record_outcome *outcome)
{
	supervisor->mailbox =
	    mmap(NULL, sizeof(*supervisor->mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (supervisor->mailbox == MAP_FAILED)
		alloc_failed();
	supervisor->mailbox->link.command_status = STATUS_NOT_KNOWN;

	take_over_signals(supervisor);
	struct error *error = start_children(supervisor);
	if (supervisor->request->is_last)
		close_inherited_streams();
	supervise(supervisor, outcome);
	restore_signals(supervisor);

	error = error_first(error, conclude(supervisor, outcome));
	munmap(supervisor->mailbox, sizeof(*supervisor->mailbox));
	return error;
}

struct error *record_run(const struct record_request *request, struct record_outcome *outcome)
{
	*outcome = (struct record_outcome){0};
	if (!proc_is_usable())
		return error_format(
		    "cannot record without the /proc of this PID namespace; run `mount -t proc proc /proc`");
	occupy_standard_descriptors();

	struct supervisor supervisor = {.request = request, .self = getpid()};
	if (request->frame_limit)
		TRY(capture_create(request->frame_limit, &supervisor.capture));
	if (!request->skips_scripts)
		supervisor.scripts = script_sites_create();
	struct error *error = log_file_open(&supervisor.log, request->log_path, request->no_redact);
	if (!error) {
		outcome->log_is_file = supervisor.log.is_regular;
		error = run_with_log(&supervisor, outcome);
		log_file_close(&supervisor.log, outcome->ran);
	}
	capture_destroy(supervisor.capture);
	script_sites_destroy(supervisor.scripts);
	return error;
}

void record_die_by_signal(int signal_number)
{
	/* A limit of 0 alone does not stop a dump that goes to a pipe. */
	prctl(PR_SET_DUMPABLE, 0UL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	signal(signal_number, SIG_DFL);
	sigset_t set = relay_set_of(signal_number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(signal_number);
}
