#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/interrupt.h"
#include "stream.h"

#define PEEK_SIZE 4096
/* Enough for compressed UTF-16 that was compressed again; a file that unpacks to itself must stop somewhere. */
#define STAGE_LIMIT 4
#define STOP_CHECK_MS 50
#define PIPE_SIZE (1 << 20)

/* The bottom stage, which is also the handle that the caller has. */
struct source {
	struct stream stream;
	struct stream *top;
	struct source_file file;
	char *name;
	bool is_regular, is_standard_input, ended;
	atomic_bool cancelled;
};

static bool is_stopped(const struct source *source)
{
	return atomic_load(&source->cancelled) || interrupt_requested();
}

/* A pipe may stay silent for ever, so it is polled before each read. */
static bool await_input(const struct source *source)
{
	struct pollfd watched = {source->file.descriptor, POLLIN, 0};
	while (!is_stopped(source)) {
		int ready = poll(&watched, 1, STOP_CHECK_MS);
		if (ready > 0 || (ready < 0 && errno != EINTR))
			return true;
	}
	return false;
}

static struct error *descriptor_read(struct stream *stream, char *into, size_t capacity, size_t *count)
{
	struct source *source = (struct source *)stream;
	*count = 0;
	while (!source->ended && (source->is_regular || await_input(source))) {
		ssize_t got = read(source->file.descriptor, into, capacity);
		if (got < 0 && (errno == EINTR || errno == EAGAIN))
			continue;
		if (got < 0)
			return error_errno("cannot read %s", source->name);
		*count = (size_t)got;
		source->file.position += *count;
		source->ended = got == 0;
		break;
	}
	return NULL;
}

static void descriptor_deinit(struct stream *stream)
{
	struct source *source = (struct source *)stream;
	if (!source->is_standard_input)
		close(source->file.descriptor);
	free(source->name);
}

/* An interrupted pipe stops in mid-stream, which does not mean that the data is damaged. */
static struct error *unless_stopped(const struct source *source, struct error *error)
{
	if (!error || !is_stopped(source))
		return error;
	error_destroy(error);
	return NULL;
}

static struct error *add_stages(struct source *source)
{
	struct slice start = {0};
	for (int i = 0; i <= STAGE_LIMIT; i++) {
		struct stream *before = source->top;
		TRY(stream_peek(before, PEEK_SIZE, &start));
		if (i < STAGE_LIMIT)
			TRY(stream_add_decompression(&source->top, start));
		if (i < STAGE_LIMIT && source->top == before)
			TRY(stream_add_recoding(&source->top, start));
		if (source->top == before)
			break;
	}
	if (slice_starts_with(start, "\xef\xbb\xbf")) {
		source->top->peeked_taken = 3;
		source->file.text_start += 3;
	}
	source->file.is_plain = source->top == &source->stream && source->file.size > 0;
	return NULL;
}

static void inspect_descriptor(struct source *source)
{
	struct stat status;
	if (fstat(source->file.descriptor, &status) != 0)
		return;
	source->is_regular = S_ISREG(status.st_mode);
	if (source->is_regular) {
		off_t offset = lseek(source->file.descriptor, 0, SEEK_CUR);
		source->file.size = (uint64_t)status.st_size;
		source->file.position = source->file.text_start = (uint64_t)MAX(offset, 0);
	} else if (S_ISFIFO(status.st_mode)) {
		fcntl(source->file.descriptor, F_SETPIPE_SZ, PIPE_SIZE); /* fewer, larger reads, if it is allowed */
	}
}

struct error *source_open(const char *path, struct source **out)
{
	bool is_standard_input = strcmp(path, "-") == 0;
	/* Without O_NONBLOCK, opening a FIFO waits for its writer, and ignores the first Ctrl-C. */
	int descriptor =
	    is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (descriptor < 0)
		return error_errno("cannot open '%s'", path);

	struct source *source = xcalloc(1, sizeof(*source));
	source->name = is_standard_input ? xstrdup("standard input") : xasprintf("'%s'", path);
	source->stream = (struct stream){descriptor_read, descriptor_deinit, NULL, source->name};
	source->top = &source->stream;
	source->is_standard_input = is_standard_input;
	source->file.descriptor = descriptor;
	inspect_descriptor(source);

	struct error *error = unless_stopped(source, add_stages(source));
	if (error)
		source_close(source);
	else
		*out = source;
	return error;
}

static bool stat_regular_file(const char *path, struct stat *status)
{
	return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0 &&
	       S_ISREG(status->st_mode);
}

bool source_is_regular_file(const char *path)
{
	struct stat status;
	return stat_regular_file(path, &status);
}

int64_t source_written_ns(const char *path)
{
	struct stat status;
	return stat_regular_file(path, &status) ? duration_from_timespec(status.st_mtim) : 0;
}

void source_close(struct source *source)
{
	if (source)
		stream_destroy(source->top);
}

struct error *source_read(struct source *source, char *into, size_t capacity, size_t *count)
{
	struct error *error = stream_read(source->top, into, capacity, count);
	if (error)
		*count = 0;
	return unless_stopped(source, error);
}

void source_cancel(struct source *source)
{
	atomic_store(&source->cancelled, true);
}

const char *source_name(const struct source *source)
{
	return source->name;
}

const struct source_file *source_file(const struct source *source)
{
	return &source->file;
}
