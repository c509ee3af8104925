#include "coprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cursor.h"

/* Both ends lie above the standard descriptors, even where the parent was started without those. */
static bool open_pipe(int *reader, int *writer)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	for (int i = 0; i < 2; i++) {
		if (ends[i] <= STDERR_FILENO) {
			AUTO_CLOSE int low = ends[i];
			ends[i] = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		}
	}
	*reader = ends[0];
	*writer = ends[1];
	return ends[0] >= 0 && ends[1] >= 0;
}

/* Runs in the child, and returns only on failure. posix_spawn() could not ask for the parent-death signal. */
static void exec_child(const char *const *argv, const char *hidden_variable, pid_t parent, int input,
                       int output)
{
	/* With its own process group, one kill() also reaches the children of a wrapper script. */
	if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
		return;
	signal(SIGPIPE, SIG_DFL);
	if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0)
		return;
	close(STDERR_FILENO);
	if (open("/dev/null", O_WRONLY) < 0 && errno != ENOENT)
		return;
	unsetenv(hidden_variable);
	execvp(argv[0], (char *const *)argv);
}

static int spawn(struct coprocess *child, const char *const *argv, const char *hidden_variable)
{
	AUTO_CLOSE int output_writer = -1;
	AUTO_CLOSE int failure_reader = -1;
	AUTO_CLOSE int failure_writer = -1;
	if (!open_pipe(&child->input_reader, &child->input) || !open_pipe(&child->output, &output_writer) ||
	    !open_pipe(&failure_reader, &failure_writer) || fcntl(child->input, F_SETFL, O_NONBLOCK) != 0 ||
	    fcntl(child->output, F_SETFL, O_NONBLOCK) != 0)
		return errno;

	pid_t parent = getpid();
	child->pid = fork();
	if (child->pid < 0)
		return errno;
	int code = 0;
	if (child->pid == 0) {
		exec_child(argv, hidden_variable, parent, child->input_reader, output_writer);
		code = errno;
		_exit(write(failure_writer, &code, sizeof(code)) < 0 ? 126 : 127);
	}
	close(failure_writer);
	failure_writer = -1;
	return RETRY_ON_EINTR(read(failure_reader, &code, sizeof(code))) > 0 ? code : 0;
}

int coprocess_start(struct coprocess *child, const char *const *argv, const char *hidden_variable)
{
	*child = (struct coprocess){.input = -1, .output = -1, .input_reader = -1};
	int code = spawn(child, argv, hidden_variable);
	if (code)
		coprocess_stop(child);
	return code;
}

int coprocess_stop(struct coprocess *child)
{
	int status = 0;
	if (child->pid > 0) {
		kill(-child->pid, SIGKILL);
		kill(child->pid, SIGKILL); /* in case it has left its group */
		RETRY_ON_EINTR(waitpid(child->pid, &status, 0));
	}
	close_pointee(&child->input);
	close_pointee(&child->output);
	close_pointee(&child->input_reader);
	buffer_deinit(&child->unsent);
	return status;
}

void coprocess_flush(struct coprocess *child)
{
	struct buffer *unsent = &child->unsent;
	ssize_t count = unsent->length ? write(child->input, unsent->data, unsent->length) : 0;
	if (count <= 0)
		return;
	unsent->length -= (size_t)count;
	memmove(unsent->data, unsent->data + count, unsent->length);
}

bool coprocess_read(const struct coprocess *child, struct buffer *into)
{
	enum {
		PIPE_CAPACITY = 1 << 16
	};
	ssize_t count = read(child->output, buffer_reserve(into, PIPE_CAPACITY), PIPE_CAPACITY);
	if (count > 0)
		into->length += (size_t)count;
	return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

size_t coprocess_resident_bytes(const struct coprocess *child)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/statm", (int)child->pid);
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	char text[128];
	ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, sizeof(text));
	struct cursor cur = {text, text + MAX(length, 0)};
	int64_t pages;
	if (!cursor_skip_past(&cur, ' ') || !cursor_decimal(&cur, &pages))
		return 0;
	return (size_t)pages * (size_t)sysconf(_SC_PAGESIZE);
}
