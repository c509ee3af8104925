/* What bash has in memory about the command that it is running. */
#pragma once
#include "script_reader.h"

#define BASH_MAX_INPUTS 64

/** In the order of the `symbols` of bash_reader. */
enum bash_symbol {
	BASH_VERSION,
	BASH_LINE_NUMBER,
	BASH_PRINTED_COMMAND,
	BASH_PRINTED_OUTSIDE_TRAPS,
	BASH_GLOBAL_VARIABLES,
	BASH_FUNCTIONS,
	BASH_FUNCTION_DEFINITIONS,
	BASH_CURRENT_INPUT,
	BASH_SAVED_INPUTS,
};

/** The subshells after which a version's line counter falls behind: see bash_drift.h. */
enum bash_drift {
	BASH_NEVER_DRIFTS,
	BASH_DRIFTS_AFTER_PIPES,
	BASH_DRIFTS_AFTER_ANY
};

struct bash_layout {
	uint32_t array_head_offset, hash_seed;
	enum bash_drift drift;
};

/**
 * A string that bash is running. bash numbers the string's lines starting from the line that ran it, so line
 * numbers inside a string do not refer to the file.
 */
struct bash_input {
	enum {
		BASH_EVAL,
		BASH_SUBSTITUTION,
		BASH_OTHER_STRING
	} kind;
	uint32_t caller_line;
};

struct bash_frame {
	struct buffer file, function; /* `function` is empty at the top level of a file */
	uint32_t line;
	bool is_in_first_script;
	uint64_t file_input; /* at the top level of a file, the address of the input that reads it; or 0 */
	/*
	 * The strings being run, innermost first. All frames up to the nearest top level share one list, because
	 * bash does not record which function entered which string.
	 */
	const struct bash_input *inputs;
	size_t input_count;
};

struct bash_state {
	struct bash_frame frames[SCRIPT_MAX_FRAMES]; /* innermost first */
	size_t frame_count;
	struct bash_input inputs[BASH_MAX_INPUTS];
};

bool bash_state_check(const struct script_fork *fork, struct buffer *why);

/** Leaves `state` without frames if the memory is unreadable, or if bash is not running a file. */
void bash_state_read(const struct script_fork *fork, struct bash_state *state);
void bash_state_deinit(struct bash_state *state);
/** Returns how much of its file a frame at the top level has read, or 0 if that is not known. */
size_t bash_state_bytes_read(const struct script_fork *fork, const struct bash_frame *frame, size_t file_size);
/**
 * Reads one of bash's two copies of the current command, which it prints from its parse tree. Returns false if
 * the text is incomplete.
 */
bool bash_state_printed(const struct script_fork *fork, enum bash_symbol which, struct buffer *text);
/** Whether the string that bash is running ends with the text. */
bool bash_state_input_ends_with(const struct script_fork *fork, struct slice text);
/** Finds the file that defined a function. Returns false if there is no function of that name. */
bool bash_state_function_file(const struct script_fork *fork, struct slice name, struct buffer *file);
