#include "launch/line_text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "secret/redact.h"

/* Several times the largest configure scripts. */
#define MAX_FILE_BYTES (16 << 20)
/* A longer command is left out and not cut, since half a secret might not be recognised as one. */
#define MAX_TEXT_BYTES 8192
#define MAX_JOINED_LINES 256

void line_text_deinit(struct line_text *reader)
{
	buffer_deinit(&reader->contents);
	VECTOR_FREE(&reader->lines);
}

static bool is_plausible(const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_size > 0 && status->st_size <= MAX_FILE_BYTES;
}

/* The path comes from a log: merely opening a device can have effects, and some files in /proc never end. */
static void read_file(const char *path, struct buffer *out)
{
	struct stat status;
	if (stat(path, &status) != 0 || !is_plausible(&status))
		return;
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (descriptor < 0 || fstat(descriptor, &status) != 0 || !is_plausible(&status))
		return;
	size_t size = (size_t)status.st_size;
	ssize_t count = read(descriptor, buffer_reserve(out, size), size);
	out->length = count > 0 ? (size_t)count : 0;
}

static void load(struct line_text *reader, struct slice path)
{
	reader->path = path;
	reader->contents.length = reader->lines.count = 0;
	AUTO_FREE char *name = slice_dup(path);
	read_file(name, &reader->contents);
	reader->digest = digest_of(buffer_slice(&reader->contents));
}

static bool is_continued(struct slice line)
{
	if (slice_ends_with(line, "\r"))
		line.length--;
	size_t count = 0;
	while (count < MIN(line.length, MAX_TEXT_BYTES) && line.data[line.length - 1 - count] == '\\')
		count++;
	return count % 2;
}

/* False if the command is too long to show. */
static bool join_lines(const struct line_text *reader, size_t index, struct buffer *out)
{
	const struct slice *lines = reader->lines.items;
	size_t first = index;
	while (first > 0 && index - first < MAX_JOINED_LINES && is_continued(lines[first - 1]))
		first--;
	for (size_t i = first; i < reader->lines.count; i++) {
		if (i - first >= MAX_JOINED_LINES || out->length + lines[i].length > MAX_TEXT_BYTES)
			return false;
		struct slice line = slice_trim(lines[i]);
		bool goes_on = is_continued(lines[i]);
		buffer_add(out, slice_take(line, line.length - goes_on));
		if (!goes_on)
			break;
	}
	return true;
}

void line_text_add(struct line_text *reader, const struct script_frame *frame, struct buffer *out)
{
	if (!frame->file_digest)
		return;
	if (!slice_equals(reader->path, frame->file))
		load(reader, frame->file);
	if (reader->digest != frame->file_digest)
		return;
	if (!reader->lines.count)
		for (struct slice rest = buffer_slice(&reader->contents), line; slice_split(&rest, '\n', &line);)
			VECTOR_PUSH(&reader->lines, line);

	AUTO_BUFFER struct buffer text = {0};
	if (!frame->line || frame->line > reader->lines.count || !join_lines(reader, frame->line - 1, &text))
		return;
	for (size_t i = 0; i < text.length; i++)
		if (text.data[i] == '\t')
			text.data[i] = ' ';
	redact_add(out, slice_trim(buffer_slice(&text)), REDACT_SCRIPT);
}
