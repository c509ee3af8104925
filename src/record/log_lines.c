#include "log_lines.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "base/cursor.h"
#include "base/duration.h"
#include "base/signals.h"
#include "secret/redact.h"
#include "symbol/location.h"

#define EXTRA " * exectime "
#define PID_WIDTH 5
#define GENERATED_FRAME "[jit-%" PRIu32 "]() [0x%" PRIx64 "]"

/* The lines of every exec are written without printf, which would add 2% to a loop of short ones. */
static void add_number(struct buffer *out, const char *before, int64_t number)
{
	buffer_add_string(out, before);
	buffer_add_integer(out, number);
}

static void add_stamp(struct buffer *out, struct stamp stamp)
{
	size_t start = out->length;
	buffer_add_integer(out, stamp.tid);
	while (out->length - start < PID_WIDTH)
		buffer_add_char(out, ' ');
	add_number(out, " ", stamp.epoch_ns / NS_PER_SECOND);
	/* A leading 1 keeps the fraction's leading zeros, and is then replaced by the decimal point. */
	size_t point = out->length;
	buffer_add_integer(out, (NS_PER_SECOND + stamp.epoch_ns % NS_PER_SECOND) / NS_PER_US);
	out->data[point] = '.';
	buffer_add_char(out, ' ');
}

/* Quoted and escaped as strace does. */
static void add_escaped(struct buffer *out, struct slice text)
{
	static const char special[] = "\"\\\f\n\r\t\v", letters[] = "\"\\fnrtv";
	char *start = buffer_reserve(out, 4 * text.length + 2), *at = start;
	*at++ = '"';
	for (size_t i = 0; i < text.length; i++) {
		unsigned char byte = (unsigned char)text.data[i];
		if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
			*at++ = (char)byte;
			continue;
		}
		*at++ = '\\';
		const char *found = memchr(special, byte, sizeof(special) - 1);
		if (found)
			*at++ = letters[found - special];
		for (int shift = 6; !found && shift >= 0; shift -= 3)
			*at++ = (char)('0' + (byte >> shift & 7));
	}
	*at++ = '"';
	out->length += (size_t)(at - start);
}

/* Every string but an exec's path and arguments is written by this, so none holds a known secret. */
static void add_quoted(struct buffer *out, struct slice text, enum redact_kind kind)
{
	AUTO_BUFFER struct buffer masked = {0};
	redact_add(&masked, text, kind);
	add_escaped(out, buffer_slice(&masked));
}

/* The kernel spells the descriptor of an execveat as "/dev/fd/N". Takes that off the path, if it is there. */
static bool take_descriptor(struct slice *path, int64_t *descriptor)
{
	struct cursor cur = cursor_from_slice(*path);
	if (!cursor_skip(&cur, "/dev/fd/") || !cursor_decimal(&cur, descriptor) ||
	    !(cursor_at_end(&cur) || cursor_skip_char(&cur, '/')))
		return false;
	*path = cursor_rest(&cur);
	return true;
}

/* Stops short of the closing parenthesis, and returns the call's name. */
static const char *add_exec_call(struct buffer *out, const struct invocation *invocation, uint64_t *fingerprint)
{
	AUTO_BUFFER struct buffer masked = {0};
	redact_add(&masked, buffer_slice(&invocation->path), REDACT_NAME);
	size_t path_length = masked.length;
	buffer_add(&masked, buffer_slice(&invocation->arguments));
	char *logged = buffer_reserve(&masked, 0) - invocation->arguments.length;
	struct slice path = slice_take(buffer_slice(&masked), path_length);
	struct slice arguments = {logged, redact_argv(logged, invocation->arguments.length, 0, fingerprint)};
	int64_t descriptor;
	bool by_descriptor = take_descriptor(&path, &descriptor);
	if (by_descriptor)
		buffer_addf(out, "execveat(%" PRId64 ", ", descriptor);
	else
		buffer_add_string(out, "execve(");
	add_escaped(out, path);

	/* Only a process that was killed at its exec has no arguments to read. */
	buffer_add_string(out, arguments.length ? ", [" : ", [...");
	struct slice argument;
	for (bool first = true; slice_split(&arguments, '\0', &argument); first = false) {
		buffer_add_string(out, first ? "" : ", ");
		add_escaped(out, argument);
	}
	if (invocation->environment_address)
		buffer_addf(out, "], 0x%" PRIx64 " /* %zu var%s */", invocation->environment_address,
		            invocation->environment_count, plural(invocation->environment_count));
	else
		buffer_add_string(out, "], [...]");
	if (by_descriptor)
		buffer_add_string(out, path.length ? ", 0" : ", AT_EMPTY_PATH");
	return by_descriptor ? "execveat" : "execve";
}

uint64_t log_lines_add_exec(struct buffer *out, struct stamp stamp, pid_t caller,
                            const struct invocation *invocation)
{
	add_stamp(out, (struct stamp){caller, stamp.epoch_ns});
	uint64_t fingerprint;
	const char *name = add_exec_call(out, invocation, &fingerprint);
	if (caller != stamp.tid) {
		buffer_add_string(out, " <unfinished ...>\n");
		add_stamp(out, stamp);
		buffer_addf(out, "+++ superseded by execve in pid %d +++\n", (int)caller);
		add_stamp(out, stamp);
		buffer_addf(out, "<... %s resumed>", name);
	}
	buffer_add_string(out, ") = 0\n");
	return fingerprint;
}

void log_lines_add_fork(struct buffer *out, struct stamp stamp, enum fork_kind kind, pid_t child)
{
	static const char *const calls[] = {
	    [FORK_PROCESS] = "clone(child_stack=NULL, flags=SIGCHLD)",
	    [FORK_VFORK] = "vfork()",
	    [FORK_THREAD] = "clone(child_stack=NULL, flags=CLONE_VM|CLONE_SIGHAND|CLONE_THREAD)",
	};
	add_stamp(out, stamp);
	buffer_add_string(out, calls[kind]);
	add_number(out, " = ", child);
	buffer_add_char(out, '\n');
}

static void add_signal(struct buffer *out, int number)
{
	if (signal_name(number))
		buffer_add_string(out, signal_name(number));
	else
		buffer_addf(out, "%d", number);
}

void log_lines_add_stop(struct buffer *out, struct stamp stamp, int signal_number)
{
	add_stamp(out, stamp);
	buffer_add_string(out, "--- stopped by ");
	add_signal(out, signal_number);
	buffer_add_string(out, " ---\n");
}

void log_lines_add_signal(struct buffer *out, struct stamp stamp, int signal_number)
{
	add_stamp(out, stamp);
	buffer_addf(out, "--- %s {si_signo=%s} ---\n", signal_name(signal_number), signal_name(signal_number));
}

void log_lines_add_death(struct buffer *out, struct stamp stamp, int wait_status)
{
	add_stamp(out, stamp);
	if (wait_status == STATUS_NOT_KNOWN) {
		buffer_add_string(out, "exit_group(?) = ?\n");
		return;
	}
	if (WIFEXITED(wait_status)) {
		add_number(out, "+++ exited with ", WEXITSTATUS(wait_status));
		buffer_add_string(out, " +++\n");
		return;
	}
	buffer_add_string(out, "+++ killed by ");
	add_signal(out, WTERMSIG(wait_status));
	buffer_add_string(out, WCOREDUMP(wait_status) ? " (core dumped) +++\n" : " +++\n");
}

void log_lines_add_wait(struct buffer *out, struct stamp stamp, pid_t child, int wait_status)
{
	add_stamp(out, stamp);
	if (WIFEXITED(wait_status)) {
		buffer_addf(out, "wait4(-1, [{WIFEXITED(s) && WEXITSTATUS(s) == %d", WEXITSTATUS(wait_status));
	} else {
		buffer_add_string(out, "wait4(-1, [{WIFSIGNALED(s) && WTERMSIG(s) == ");
		add_signal(out, WTERMSIG(wait_status));
		buffer_add_string(out, WCOREDUMP(wait_status) ? " && WCOREDUMP(s)" : "");
	}
	buffer_addf(out, "}], 0, NULL) = %d\n", (int)child);
}

void log_lines_add_format(struct buffer *out)
{
	buffer_add_string(out, EXTRA "format 1\n");
	if (redact_is_enabled())
		buffer_add_string(out, EXTRA "masked\n");
}

void log_lines_add_time(struct buffer *out, int64_t epoch_ns)
{
	buffer_addf(out, EXTRA "time epoch_ns=%" PRId64 "\n", epoch_ns);
}

void log_lines_add_cancellation(struct buffer *out, int64_t epoch_ns, int signal_number)
{
	buffer_addf(out, EXTRA "time epoch_ns=%" PRId64 " cancelled_by=%s\n", epoch_ns,
	            signal_number ? signal_name(signal_number) : "timeout");
}

void log_lines_add_machine(struct buffer *out, int64_t millicores)
{
	buffer_addf(out, EXTRA "machine cores=%" PRId64 ".%03" PRId64, millicores / 1000, millicores % 1000);
	while (out->data[out->length - 1] == '0')
		out->length--;
	out->length -= out->data[out->length - 1] == '.';
	buffer_add_char(out, '\n');
}

static void add_text(struct buffer *out, const char *key, struct slice text, enum redact_kind kind)
{
	if (!text.length)
		return;
	buffer_add_string(out, key);
	add_quoted(out, text, kind);
}

void log_lines_add_context(struct buffer *out, pid_t pid, struct slice cwd, struct slice package,
                           struct slice hook, uint32_t secrets_id)
{
	if (!cwd.length && !package.length && !hook.length && !secrets_id)
		return;
	add_number(out, EXTRA "context pid=", pid);
	add_text(out, " cwd=", cwd, REDACT_FOLDER);
	add_text(out, " package=", package, REDACT_NAME);
	add_text(out, " hook=", hook, REDACT_NAME);
	if (secrets_id)
		add_number(out, " secrets=", secrets_id);
	buffer_add_char(out, '\n');
}

static void add_amount(struct buffer *out, const char *key, int64_t amount)
{
	if (amount == UNKNOWN)
		return;
	buffer_add_char(out, ' ');
	buffer_add_string(out, key);
	add_number(out, "=", amount);
}

void log_lines_add_file(struct buffer *out, pid_t pid, struct file_version file)
{
	add_number(out, EXTRA "file pid=", pid);
	add_amount(out, "inode", file.inode);
	add_amount(out, "mtime_ns", file.mtime_ns);
	add_text(out, " path=", file.path, REDACT_FOLDER);
	buffer_add_char(out, '\n');
}

void log_lines_add_usage(struct buffer *out, pid_t pid, struct event_usage usage)
{
	size_t before = out->length;
	add_number(out, EXTRA "usage pid=", pid);
	size_t bare = out->length;
	for (size_t i = 0; i < USAGE_COUNT; i++)
		add_amount(out, usage_metric(i).key, usage.usage[i]);
	if (out->length == bare)
		out->length = before;
	else
		buffer_add_char(out, '\n');
}

void log_lines_add_let_go(struct buffer *out, pid_t pid, enum let_go reason)
{
	buffer_addf(out, EXTRA "let_go pid=%d why=%s\n", (int)pid, let_go_name(reason));
}

void log_lines_add_evidence(struct buffer *out, pid_t pid, struct wait_evidence evidence)
{
	buffer_addf(out, EXTRA "wait pid=%d on=%d how=%s", (int)pid, (int)evidence.peer,
	            wait_kind_name(evidence.kind));
	if (wait_kind_is_stretch(evidence.kind)) {
		add_amount(out, "from_ns", evidence.from_ns);
		add_amount(out, "until_ns", evidence.until_ns);
	}
	buffer_add_char(out, '\n');
}

void log_lines_add_blocked(struct buffer *out, pid_t pid, const struct blocked_time *time)
{
	buffer_addf(out, EXTRA "blocked pid=%d cause=%s", (int)pid, cause_name(time->cause));
	add_text(out, " on=", time->on, REDACT_NAME);
	add_amount(out, "from_ns", time->from_ns);
	add_amount(out, "until_ns", time->until_ns);
	add_amount(out, "ns", time->ns);
	add_amount(out, "count", time->count);
	buffer_add_string(out, time->is_open ? " open=1\n" : "\n");
}

void log_lines_add_other_cpu(struct buffer *out, int64_t cpu_ns)
{
	buffer_addf(out, EXTRA "machine other_cpu_ns=%" PRId64 "\n", cpu_ns);
}

void log_lines_add_object(struct buffer *out, struct slice build_id, struct slice path)
{
	buffer_addf(out, EXTRA "object %.*s %.*s\n", SLICE_ARGS(build_id), SLICE_ARGS(path));
}

void log_lines_add_frame(struct buffer *out, struct slice object, uint64_t offset)
{
	buffer_addf(out, " > %.*s() [0x%" PRIx64 "]\n", SLICE_ARGS(object), offset);
}

void log_lines_add_generated_frame(struct buffer *out, uint32_t jit_number, uint64_t address)
{
	buffer_addf(out, " > " GENERATED_FRAME "\n", jit_number, address);
}

void log_lines_add_frames_cut(struct buffer *out)
{
	buffer_add_string(out, " > too many stack frames\n");
}

void log_lines_add_generated_name(struct buffer *out, uint32_t jit_number, uint64_t address,
                                  const struct source_location *location)
{
	buffer_addf(out, EXTRA "name " GENERATED_FRAME " => ", jit_number, address);
	location_add(out, location);
	buffer_add_char(out, '\n');
}

void log_lines_describe_script_frame(struct buffer *out, const struct script_frame *frame)
{
	buffer_add_string(out, " language=");
	buffer_add_string(out, script_language_name(frame->language));
	add_text(out, " file=", frame->file, REDACT_FOLDER);
	if (frame->line)
		add_number(out, " line=", frame->line);
	add_text(out, " function=", frame->function, REDACT_NAME);
	if (frame->file_digest)
		buffer_addf(out, " digest=%016" PRIx64, frame->file_digest);
	for (unsigned bit = 0; bit < SCRIPT_FLAG_COUNT; bit++)
		if (frame->flags >> bit & 1)
			buffer_addf(out, " %s=1", script_flag_name(bit));
	buffer_add_char(out, '\n');
}

void log_lines_add_script(struct buffer *out, pid_t pid, struct slice described_frames)
{
	for (struct slice frame; slice_split(&described_frames, '\n', &frame);) {
		add_number(out, EXTRA "script pid=", pid);
		buffer_add(out, frame);
		buffer_add_char(out, '\n');
	}
}
