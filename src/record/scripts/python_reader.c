/* Walks the frames of the CPython thread that is forking. */
#include "python_helpers.h"
#include "python_layout.h"
#include "python_lines.h"
#include "tools/paths.h"

#define MAX_THREADS 8192
/* A thread's id is the address of a record, which starts at the thread pointer on x86 and ends there on Arm. */
#define MAX_THREAD_RECORD_BYTES 4096
#define MAX_WALKED_FRAMES 2000
/* Library frames are limited, so that there is always room for the user's frames. */
#define MAX_LIBRARY_FRAMES (SCRIPT_MAX_FRAMES / 2)
#define MAX_TABLE_BYTES (2 << 20)

/* What all known versions have in common. */
enum {
	OBJECT_TYPE = 8,
	OBJECT_LENGTH = 16,
	TYPE_NAME = 24,
	BYTES_DATA = 32,
	STRING_STATE = 32,
	STRING_IS_COMPACT = 1 << 5,
	STRING_IS_ASCII = 1 << 6,
	FIRST_OWNER_WITHOUT_CODE = 3,
	POINTER_TAG_BITS = 3,
};

struct python_walk {
	const struct script_fork *fork;
	const struct python_layout *layout;
	struct buffer file, function, table;
	size_t logged, logged_in_libraries;
};

static uint64_t field(const struct python_walk *walk, uint64_t object, enum python_offset offset)
{
	return peek_u64(walk->fork->peek, object + walk->layout->offsets[offset]);
}

static bool has_type(struct peek *peek, uint64_t object, struct slice name)
{
	return peek_string_is(peek, peek_u64(peek, peek_u64(peek, object + OBJECT_TYPE) + TYPE_NAME), name);
}

static void add_character(struct buffer *out, uint32_t code)
{
	/* Python stores a byte of a file name that is not UTF-8 as a lone surrogate. */
	if (code < 0x80 || (code >= 0xdc80 && code <= 0xdcff)) {
		buffer_add_char(out, (char)code);
		return;
	}
	int continuations = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
	buffer_add_char(out, (char)(0xff80U >> continuations | code >> 6 * continuations));
	while (continuations--)
		buffer_add_char(out, (char)(0x80 | (code >> 6 * continuations & 0x3f)));
}

static bool read_string(const struct python_walk *walk, uint64_t string, struct buffer *out)
{
	struct peek *peek = walk->fork->peek;
	uint64_t length = peek_u64(peek, string + OBJECT_LENGTH);
	uint8_t state = peek_u8(peek, string + STRING_STATE);
	size_t width = state >> 2 & 7;
	if (!(state & STRING_IS_COMPACT) || length > SCRIPT_MAX_NAME_BYTES || width > sizeof(uint32_t))
		return false;
	bool has_short_header = walk->layout->minor_version >= 12;
	if (state & STRING_IS_ASCII)
		return peek_string(peek, string + (has_short_header ? 40 : 48), length, out) && out->length == length;

	out->length = 0;
	for (uint64_t i = 0, data = string + (has_short_header ? 56 : 72); i < length; i++) {
		uint32_t code = 0;
		if (!peek_bytes(peek, data + i * width, &code, width) || !code)
			return false;
		add_character(out, code);
	}
	return true;
}

static uint32_t find_line(struct python_walk *walk, uint64_t frame, uint64_t code)
{
	struct peek *peek = walk->fork->peek;
	int minor = walk->layout->minor_version;
	uint64_t instruction = field(walk, frame, FRAME_INSTRUCTION);
	uint64_t offset = minor <= 9    ? (uint32_t)instruction
	                  : minor == 10 ? (uint64_t)(uint32_t)instruction * 2
	                                : instruction - code - walk->layout->offsets[CODE_BYTECODE];
	uint64_t table = field(walk, code, CODE_LINE_TABLE), size = peek_u64(peek, table + OBJECT_LENGTH);
	walk->table.length = 0;
	if (offset > INT32_MAX || size > MAX_TABLE_BYTES ||
	    !peek_bytes(peek, table + BYTES_DATA, buffer_reserve(&walk->table, size), size))
		return 0;
	walk->table.length = size;
	return python_lines_find(minor, buffer_slice(&walk->table), (uint32_t)field(walk, code, CODE_FIRST_LINE),
	                         offset);
}

/* Resolves the frame's file. Returns false if its name is relative and the folder is not certain. */
static bool resolve_frame_file(const struct python_walk *walk, uint32_t first_line, bool is_outermost,
                               struct script_frame *frame)
{
	bool is_absolute = slice_starts_with(frame->file, "/");
	frame->flags = path_is_library(frame->file) ? SCRIPT_LIBRARY : 0;
	if (frame->flags && is_absolute)
		return true;
	struct script_matches matches = script_fork_find(walk->fork, frame->file, is_outermost);
	if (matches.count != 1)
		return is_absolute;
	struct script_file *file = matches.files[0];
	*frame = script_frame_in(SCRIPT_PYTHON, file, frame->line, frame->function);
	/* Python keeps no source text to compare, so a file that changed after Python started gets no digest. */
	if (file->changed_ns >= walk->fork->started_ns)
		frame->file_digest = 0;
	else if (frame->function.length &&
	         python_helpers_passes_parameter(script_file_from_line(file, first_line),
	                                         script_file_from_line(file, frame->line)))
		frame->flags |= SCRIPT_HELPER;
	return true;
}

/* Returns false if the walk must end here. */
static bool add_frame(struct python_walk *walk, uint64_t frame, bool is_outermost)
{
	if (walk->layout->minor_version >= 12 &&
	    (uint8_t)field(walk, frame, FRAME_OWNER) >= FIRST_OWNER_WITHOUT_CODE)
		return true;
	uint64_t code = field(walk, frame, FRAME_CODE) & ~(uint64_t)POINTER_TAG_BITS;
	if (!has_type(walk->fork->peek, code, SLICE("code")) ||
	    !read_string(walk, field(walk, code, CODE_FILE), &walk->file) ||
	    !read_string(walk, field(walk, code, CODE_NAME), &walk->function))
		return false;
	struct script_frame found = {SCRIPT_PYTHON, .file = buffer_slice(&walk->file)};
	/* Names such as <string>, <stdin> and <frozen os> are not files. */
	if (slice_starts_with(found.file, "<"))
		return true;
	found.line = find_line(walk, frame, code);
	if (!slice_is(buffer_slice(&walk->function), "<module>"))
		found.function = buffer_slice(&walk->function);
	if (!resolve_frame_file(walk, (uint32_t)field(walk, code, CODE_FIRST_LINE), is_outermost, &found))
		return false;
	if (found.flags & SCRIPT_LIBRARY && walk->logged_in_libraries++ >= MAX_LIBRARY_FRAMES)
		return true;
	site_candidates_add_frame(walk->fork->candidates, found);
	return ++walk->logged < SCRIPT_MAX_FRAMES;
}

static uint64_t innermost_frame(const struct python_walk *walk, uint64_t thread)
{
	uint64_t frame = field(walk, thread, THREAD_FRAME);
	/* Python 3.11 and 3.12 keep the frame in a structure on the C stack. */
	int minor = walk->layout->minor_version;
	return minor == 11 || minor == 12 ? peek_u64(walk->fork->peek, frame + (minor == 11 ? 8 : 0)) : frame;
}

/* Returns 0 if the thread is running code in two interpreters. */
static uint64_t find_forking_frame(const struct python_walk *walk)
{
	uint64_t found = 0,
	         interpreter = field(walk, walk->fork->bias + walk->layout->runtime, RUNTIME_INTERPRETERS);
	for (int seen = 0; interpreter && seen++ < MAX_THREADS;
	     interpreter = field(walk, interpreter, INTERPRETER_NEXT)) {
		uint64_t thread = field(walk, interpreter, INTERPRETER_THREADS);
		for (; thread && seen++ < MAX_THREADS; thread = field(walk, thread, THREAD_NEXT)) {
			uint64_t distance = walk->fork->registers.thread_pointer - field(walk, thread, THREAD_ID);
			bool is_forking = distance < MAX_THREAD_RECORD_BYTES;
			uint64_t frame = is_forking ? innermost_frame(walk, thread) : 0;
			if (frame && found)
				return 0;
			found |= frame;
		}
	}
	return found;
}

static void read_python(const struct script_fork *fork)
{
	struct python_walk walk = {.fork = fork, .layout = fork->layout};
	uint64_t frame = find_forking_frame(&walk);
	site_candidates_add(fork->candidates, SLICE(""));
	for (int i = 0; frame && i < MAX_WALKED_FRAMES; i++) {
		uint64_t caller = field(&walk, frame, FRAME_CALLER);
		frame = add_frame(&walk, frame, !caller) ? caller : 0;
	}
	buffer_deinit(&walk.file);
	buffer_deinit(&walk.function);
	buffer_deinit(&walk.table);
}

const struct script_reader python_reader = {
    .name = "CPython",
    .layout_size = sizeof(struct python_layout),
    .needs_registers = true,
    .recognise = python_layout_recognise,
    .check = python_layout_check,
    .read = read_python,
};
