/*
 * Allows for the ways in which bash loses count of a file's lines.
 *
 * Some subshells at the top level leave its counter at their closing parenthesis. So does an error, such as a
 * division by zero, that abandons a statement. bash counts on from there, and every later line number is wrong.
 * The subshells are found in the text. An error is detected by comparing the counter with how much of the file
 * bash has read, and is remembered for the functions and subshells, in which that cannot be done.
 */
#pragma once
#include "bash_state.h"

/** The most lines by which the counter has been seen to be wrong, apart from the subshells. */
struct bash_error {
	uint32_t behind, ahead;
};

/** What is known about a frame's position in a parsed file. */
struct bash_position {
	struct script_file *file;
	enum bash_drift drift;
	struct bash_error error;
	const struct shell_statement *statement; /* the running one, for a frame at the top level; or NULL */
};

struct bash_lines {
	uint32_t first, last;
};

/** Parses the file, and remembers any error that the frame shows. */
struct bash_position bash_drift_check(const struct script_fork *fork, const struct bash_frame *frame,
                                      struct script_file *file);
/** Keeps the position's error for the later forks of this bash. */
void bash_drift_remember(const struct script_fork *fork, const struct bash_position *position);
/** Returns the lines of the file that a value of bash's counter may stand for. */
struct bash_lines bash_drift_lines(const struct bash_position *position, uint32_t line);
