#include "bash_state.h"

#include "base/cursor.h"

#define MAX_PRINTED_BYTES (64 << 10)
#define MAX_COMPARED_BYTES 200
#define MAX_CHAINED_ENTRIES 1000
#define FNV_PRIME 16777619
#define FNV_SEED 2166136261

/* Offsets in bash's structures, and values of its `enum stream_type`. */
enum {
	SCOPE_TABLE = 32,
	TABLE_BUCKET_COUNT = 8,
	ENTRY_KEY = 8,
	ENTRY_VALUE = 16,
	VARIABLE_VALUE = 8,
	ELEMENT_TEXT = 8,
	ELEMENT_NEXT = 16,
	DEFINITION_FILE = 24,
	INPUT_NAME = 8,
	INPUT_NEXT_BYTE = 16,
	SAVED_INPUT = 8,
	SAVED_LINE = 48,
	SAVED_BUFFER = 56,
	BUFFER_FILLED = 24,
	BUFFER_CONSUMED = 40,
	CLOSED_INPUT = 0,
	STRING_INPUT = 3,
	BUFFERED_INPUT = 4,
};

static const struct {
	const char *name;
	struct bash_layout layout;
} versions[] = {
    {"4.4", {24, 0, BASH_NEVER_DRIFTS}},
    {"5.0", {32, FNV_SEED, BASH_DRIFTS_AFTER_ANY}},
    {"5.1", {24, FNV_SEED, BASH_DRIFTS_AFTER_PIPES}},
    {"5.2", {16, FNV_SEED, BASH_DRIFTS_AFTER_PIPES}},
    {"5.3", {16, FNV_SEED, BASH_NEVER_DRIFTS}},
};

bool bash_state_check(const struct script_fork *fork, struct buffer *why)
{
	struct bash_layout *layout = fork->layout;
	AUTO_BUFFER struct buffer version = {0};
	if (!peek_string(fork->peek, script_pointer_in(fork, BASH_VERSION), SCRIPT_MAX_VERSION_BYTES, &version))
		return false;
	for (size_t i = 0; i < COUNT_OF(versions); i++) {
		if (slice_is(buffer_slice(&version), versions[i].name)) {
			*layout = versions[i].layout;
			return true;
		}
	}
	script_report_unknown_version(why, buffer_slice(&version), versions[0].name,
	                              versions[COUNT_OF(versions) - 1].name);
	return false;
}

static uint64_t look_up(const struct script_fork *fork, uint64_t table, struct slice key)
{
	const struct bash_layout *layout = fork->layout;
	uint32_t hash = layout->hash_seed;
	for (size_t i = 0; i < key.length; i++)
		hash = hash * FNV_PRIME ^ (uint32_t)(int32_t)(signed char)key.data[i];
	uint32_t bucket = hash & (peek_u32(fork->peek, table + TABLE_BUCKET_COUNT) - 1);
	uint64_t entry = peek_u64(fork->peek, peek_u64(fork->peek, table) + bucket * sizeof(uint64_t));
	for (int i = 0; entry && i < MAX_CHAINED_ENTRIES; i++, entry = peek_u64(fork->peek, entry))
		if (peek_string_is(fork->peek, peek_u64(fork->peek, entry + ENTRY_KEY), key))
			return peek_u64(fork->peek, entry + ENTRY_VALUE);
	return 0;
}

/* An array is a ring of elements, with a head of index -1. */
static uint64_t find_array_head(const struct script_fork *fork, struct slice name)
{
	const struct bash_layout *layout = fork->layout;
	uint64_t table = peek_u64(fork->peek, script_pointer_in(fork, BASH_GLOBAL_VARIABLES) + SCOPE_TABLE);
	uint64_t array = peek_u64(fork->peek, look_up(fork, table, name) + VARIABLE_VALUE);
	uint64_t head = peek_u64(fork->peek, array + layout->array_head_offset);
	return peek_u64(fork->peek, head) == UINT64_MAX ? head : 0;
}

static bool next_element(struct peek *peek, uint64_t *element, uint64_t index, struct buffer *text)
{
	*element = peek_u64(peek, *element + ELEMENT_NEXT);
	return peek_u64(peek, *element) == index &&
	       peek_string(peek, peek_u64(peek, *element + ELEMENT_TEXT), SCRIPT_MAX_NAME_BYTES, text);
}

static uint32_t line_from_text(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t line;
	return cursor_decimal(&cur, &line) && line <= INT32_MAX ? (uint32_t)line : 0;
}

static void read_frames(const struct script_fork *fork, struct bash_state *state)
{
	uint64_t file = find_array_head(fork, SLICE("BASH_SOURCE"));
	uint64_t function = find_array_head(fork, SLICE("FUNCNAME"));
	uint64_t call = find_array_head(fork, SLICE("BASH_LINENO"));
	uint32_t line = peek_u32(fork->peek, script_address_of(fork, BASH_LINE_NUMBER));
	AUTO_BUFFER struct buffer call_line = {0};
	for (size_t i = 0; i < SCRIPT_MAX_FRAMES; i++) {
		struct bash_frame *frame = &state->frames[i];
		*frame = (struct bash_frame){.line = line};
		if (!next_element(fork->peek, &file, i, &frame->file) ||
		    !next_element(fork->peek, &function, i, &frame->function) ||
		    !next_element(fork->peek, &call, i, &call_line)) {
			buffer_deinit(&frame->file);
			buffer_deinit(&frame->function);
			return;
		}
		state->frame_count++;
		line = line_from_text(buffer_slice(&call_line));
		/* bash calls the top level "main". A real function of that name has a caller's line. */
		bool is_script = !line && slice_is(buffer_slice(&frame->function), "main");
		if (is_script || slice_is(buffer_slice(&frame->function), "source"))
			frame->function.length = 0;
		for (struct bash_frame *inner = state->frames; is_script && inner <= frame; inner++)
			inner->is_in_first_script = slice_equals(buffer_slice(&inner->file), buffer_slice(&frame->file));
	}
}

/* Up to bash 5.1, a substitution marks the enclosing input as closed, whatever its type. */
static bool could_be_string(struct peek *peek, uint64_t input)
{
	uint32_t type = peek_u32(peek, input);
	return type == STRING_INPUT || type == CLOSED_INPUT;
}

/*
 * Collects the input strings up to the file whose top level is `outermost`, if there is such a file. Returns
 * false if there are too many.
 */
static bool read_inputs(struct peek *peek, uint64_t *input, uint64_t *saved, struct bash_frame *outermost,
                        struct bash_input **next, const struct bash_input *limit)
{
	AUTO_BUFFER struct buffer name = {0};
	for (bool is_file = false; !is_file && *saved && could_be_string(peek, *input);) {
		peek_string(peek, peek_u64(peek, *input + INPUT_NAME), SCRIPT_MAX_NAME_BYTES, &name);
		struct slice text = buffer_slice(&name);
		bool is_substitution = slice_is(text, "command substitution") ||
		                       slice_is(text, "process substitution") || slice_is(text, "nofork comsub");
		is_file = !outermost->function.length && slice_equals(text, buffer_slice(&outermost->file));
		if (*next == limit)
			return false;
		if (is_file)
			outermost->file_input = *input;
		else
			*(*next)++ = (struct bash_input){is_substitution          ? BASH_SUBSTITUTION
			                                 : slice_is(text, "eval") ? BASH_EVAL
			                                                          : BASH_OTHER_STRING,
			                                 peek_u32(peek, *saved + SAVED_LINE)};
		*input = *saved + SAVED_INPUT;
		*saved = peek_u64(peek, *saved);
	}
	if (!outermost->file_input && outermost->is_in_first_script && !outermost->function.length)
		outermost->file_input = *input;
	return true;
}

void bash_state_read(const struct script_fork *fork, struct bash_state *state)
{
	state->frame_count = 0;
	read_frames(fork, state);
	uint64_t input = script_address_of(fork, BASH_CURRENT_INPUT),
	         saved = script_pointer_in(fork, BASH_SAVED_INPUTS);
	struct bash_input *next = state->inputs;
	for (size_t first = 0, last = 0; last < state->frame_count; last++) {
		if (state->frames[last].function.length && last + 1 < state->frame_count)
			continue;
		const struct bash_input *start = next;
		if (!read_inputs(fork->peek, &input, &saved, &state->frames[last], &next,
		                 state->inputs + BASH_MAX_INPUTS)) {
			bash_state_deinit(state);
			return;
		}
		for (; first <= last; first++) {
			state->frames[first].inputs = start;
			state->frames[first].input_count = (size_t)(next - start);
		}
	}
}

void bash_state_deinit(struct bash_state *state)
{
	while (state->frame_count) {
		struct bash_frame *frame = &state->frames[--state->frame_count];
		buffer_deinit(&frame->file);
		buffer_deinit(&frame->function);
	}
}

size_t bash_state_bytes_read(const struct script_fork *fork, const struct bash_frame *frame, size_t file_size)
{
	AUTO_BUFFER struct buffer text = {0};
	uint32_t type = peek_u32(fork->peek, frame->file_input);
	uint64_t location = peek_u64(fork->peek, frame->file_input + INPUT_NEXT_BYTE);
	/* A sourced file is held in memory as one string. */
	if (type == STRING_INPUT && peek_string(fork->peek, location, MAX_PRINTED_BYTES, &text))
		return file_size - MIN(text.length, file_size);
	if (type != BUFFERED_INPUT)
		return 0;
	/*
	 * The script itself is read through a descriptor. Before a fork, bash seeks back to the first byte that it
	 * has not used, unless it has set the buffer aside in order to run a string.
	 */
	int64_t offset = peek_file_position(fork->peek, (int)location);
	if (frame->file_input != script_address_of(fork, BASH_CURRENT_INPUT)) {
		uint64_t buffer = peek_u64(fork->peek, frame->file_input - SAVED_INPUT + SAVED_BUFFER);
		uint32_t unused =
		    peek_u32(fork->peek, buffer + BUFFER_FILLED) - peek_u32(fork->peek, buffer + BUFFER_CONSUMED);
		offset = buffer && offset != UNKNOWN ? offset - unused : 0;
	}
	return offset > 0 && (size_t)offset <= file_size ? (size_t)offset : 0;
}

bool bash_state_printed(const struct script_fork *fork, enum bash_symbol which, struct buffer *text)
{
	return peek_string(fork->peek, script_pointer_in(fork, which), MAX_PRINTED_BYTES, text);
}

bool bash_state_input_ends_with(const struct script_fork *fork, struct slice text)
{
	uint64_t end = peek_u64(fork->peek, script_address_of(fork, BASH_CURRENT_INPUT) + INPUT_NEXT_BYTE);
	text = slice_drop(text, text.length - MIN(text.length, MAX_COMPARED_BYTES));
	return peek_string_is(fork->peek, end - text.length, text);
}

bool bash_state_function_file(const struct script_fork *fork, struct slice name, struct buffer *file)
{
	if (!look_up(fork, script_pointer_in(fork, BASH_FUNCTIONS), name))
		return false;
	uint64_t definition = look_up(fork, script_pointer_in(fork, BASH_FUNCTION_DEFINITIONS), name);
	if (!peek_string(fork->peek, peek_u64(fork->peek, definition + DEFINITION_FILE), SCRIPT_MAX_NAME_BYTES,
	                 file))
		file->length = 0;
	return true;
}
