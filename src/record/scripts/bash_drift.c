#include "bash_drift.h"

static uint32_t allow_for_subshells(const struct bash_position *position, uint32_t line)
{
	VECTOR_EACH(statement, &position->file->shell.statements) {
		uint32_t left_at = position->drift == BASH_DRIFTS_AFTER_ANY     ? statement->subshell_line
		                   : position->drift == BASH_DRIFTS_AFTER_PIPES ? statement->piped_subshell_line
		                                                                : 0;
		if (statement->first_line >= line || left_at >= line)
			break;
		if (left_at)
			line += statement->last_line - left_at;
	}
	return line;
}

struct bash_lines bash_drift_lines(const struct bash_position *position, uint32_t line)
{
	struct bash_error error = position->error;
	struct bash_lines lines = {line - MIN(line, error.ahead),
	                           allow_for_subshells(position, line + error.behind)};
	if (position->statement && (error.behind || error.ahead)) {
		lines.first = MAX(lines.first, (uint32_t)position->statement->first_line);
		lines.last = MAX(MIN(lines.last, position->statement->last_line), lines.first);
	}
	return lines;
}

void bash_drift_remember(const struct script_fork *fork, const struct bash_position *position)
{
	struct bash_error *kept =
	    map_obtain(fork->by_script, slice_from_string(position->file->path), sizeof(*kept));
	*kept = position->error;
}

static const struct shell_statement *
find_running_statement(const struct script_fork *fork, const struct bash_frame *frame, struct script_file *file)
{
	size_t offset = frame->file_input ? bash_state_bytes_read(fork, frame, file->length) : 0;
	uint32_t line = offset ? script_file_line_at(file, offset - 1) : 0;
	size_t count = VECTOR_COUNT_UP_TO(&file->shell.statements, first_line, line);
	return count ? &file->shell.statements.items[count - 1] : NULL;
}

static bool may_be_in_statement(const struct bash_position *position, uint32_t line)
{
	return line <= position->statement->last_line &&
	       allow_for_subshells(position, line) >= position->statement->first_line;
}

struct bash_position bash_drift_check(const struct script_fork *fork, const struct bash_frame *frame,
                                      struct script_file *file)
{
	const struct bash_layout *layout = fork->layout;
	const struct bash_error *kept = map_find(fork->by_script, slice_from_string(file->path));
	script_file_as_shell(file);
	struct bash_position position = {file, layout->drift, kept ? *kept : (struct bash_error){0}};
	/* A trap counts its own lines, and may run after any statement. */
	for (size_t i = 0; i < frame->input_count; i++)
		if (frame->inputs[i].kind == BASH_OTHER_STRING)
			return position;
	position.statement = find_running_statement(fork, frame, file);
	/* The outermost string was entered either by this frame or by a function that it called. */
	uint32_t entered_at = frame->input_count ? frame->inputs[frame->input_count - 1].caller_line : frame->line;
	if (!position.statement || may_be_in_statement(&position, frame->line) ||
	    may_be_in_statement(&position, entered_at))
		return position;
	uint32_t first = (uint32_t)position.statement->first_line, last = position.statement->last_line;
	position.error.behind = MAX(position.error.behind, last - MIN(last, MIN(frame->line, entered_at)));
	position.error.ahead = MAX(position.error.ahead, MAX(first, MIN(frame->line, entered_at)) - first);
	bash_drift_remember(fork, &position);
	return position;
}
