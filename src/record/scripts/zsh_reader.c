/*
 * Finds the command that zsh is forking for.
 *
 * zsh keeps a stack of its running functions, sourced files and `eval`s, and its line numbers are right. The
 * script's text is only needed for a child that goes on to a later line without another fork, as the last
 * command of a subshell or a substitution does. Aliases change a command's words, so where no command matches
 * the exec, zsh's own line is used.
 */
#include "script_reader.h"

/* zsh stores some bytes of a string as this mark, followed by the byte with one bit flipped. */
#define ESCAPE_MARK 0x83
#define ESCAPE_BIT 0x20

/* Offsets in `struct funcstack`, which has not changed since zsh 5.0, and the values of its type. */
enum {
	ENTRY_NAME = 8,
	ENTRY_FILE = 16,
	ENTRY_CALLER = 24,
	ENTRY_FIRST_LINE = 32,
	ENTRY_CALLER_LINE = 40,
	ENTRY_TYPE = 48,
	TYPE_FUNCTION = 1,
	TYPE_EVAL = 2,
};

/* In the order of the `symbols` of zsh_reader. */
enum zsh_symbol {
	ZSH_STACK,
	ZSH_LINE,
	ZSH_SCRIPT_NAME,
	ZSH_IN_TRAP,
	ZSH_TRAP_IS_FUNCTION,
	ZSH_TRAP_LEVEL,
	ZSH_LEVEL,
};

struct zsh_frame {
	struct script_file *file; /* NULL if it cannot be read */
	struct slice function;
	uint32_t line;       /* 0 if it is not known */
	struct slice callee; /* the function that it calls; empty for a sourced file or an `eval` */
	bool is_innermost;
};

static uint32_t int_in(const struct script_fork *fork, enum zsh_symbol symbol)
{
	return peek_u32(fork->peek, script_address_of(fork, symbol));
}

/* Replaces `out` with the string that the pointer at `address` points to, and returns it. */
static struct slice read_string(const struct script_fork *fork, uint64_t address, struct buffer *out)
{
	size_t length =
	    peek_string(fork->peek, peek_u64(fork->peek, address), SCRIPT_MAX_NAME_BYTES, out) ? out->length : 0;
	out->length = 0;
	for (size_t i = 0; i < length; i++) {
		bool is_escaped = (uint8_t)out->data[i] == ESCAPE_MARK && i + 1 < length;
		i += is_escaped;
		out->data[out->length++] = (char)(out->data[i] ^ (is_escaped ? ESCAPE_BIT : 0));
	}
	return buffer_slice(out);
}

/* zsh numbers the lines of a substitution starting from the first line of the command that holds it. */
static uint32_t line_in_zsh(const struct shell_script *script, const struct shell_command *command,
                            uint32_t line)
{
	for (; command->parent != SHELL_NONE; command = &script->commands.items[command->parent])
		line -= command->substitution_line - script->commands.items[command->parent].first_line;
	return line;
}

/* Whether a child that was forked on `line` can run the command without another fork. */
static bool can_follow_fork(const struct shell_script *script, const struct shell_command *command,
                            uint32_t line)
{
	for (;; command = &script->commands.items[command->parent]) {
		if (line_in_zsh(script, command, command->first_line) == line ||
		    (command->group_line && line_in_zsh(script, command, command->group_line) == line))
			return true;
		if (command->parent == SHELL_NONE || !(command->is_last || command->is_exec))
			return false;
	}
}

static struct script_frame frame_at(const struct zsh_frame *frame, uint32_t line, bool is_helper)
{
	struct script_frame result = script_frame_in(SCRIPT_SHELL, frame->file, line, frame->function);
	result.flags |= is_helper ? SCRIPT_HELPER : 0;
	return result;
}

/* The first frame is that of a candidate that matches anything, and the others are its callers. */
static void add_frame(const struct script_fork *fork, struct script_frame frame, bool is_first)
{
	if (!is_first) {
		site_candidates_add_caller(fork->candidates, frame);
		return;
	}
	site_candidates_add_fallback(fork->candidates, shell_words_any());
	site_candidates_add_frame(fork->candidates, frame);
}

static void add_candidates(const struct script_fork *fork, const struct zsh_frame *frame)
{
	const struct shell_script *script = script_file_as_shell(frame->file);
	struct shell_range range = shell_script_statements(script, frame->line, frame->line);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &script->commands.items[i];
		if (command->kind != SHELL_SIMPLE || !command->word_count ||
		    !can_follow_fork(script, command, frame->line))
			continue;
		site_candidates_add(fork->candidates, shell_script_words_of(script, command));
		site_candidates_add_frame(fork->candidates,
		                          frame_at(frame, command->first_line, shell_helpers_runs_arguments(command)));
	}
}

static const struct shell_command *find_call(const struct zsh_frame *frame)
{
	const struct shell_script *script = script_file_as_shell(frame->file);
	struct shell_range range = shell_script_statements(script, frame->line, frame->line);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &script->commands.items[i];
		bool is_call = frame->callee.length ? slice_equals(command->program, frame->callee) ||
		                                          (command->word_count && !command->program.length)
		                                    : command->kind == SHELL_SOURCE || command->kind == SHELL_EVAL;
		if (is_call && line_in_zsh(script, command, command->first_line) == frame->line)
			return command;
	}
	return NULL;
}

static void add_lines(const struct script_fork *fork, const struct zsh_frame *frame)
{
	bool is_first = !fork->candidates->list.count;
	/* Libraries such as the completion system are long, and hold no site. */
	bool is_parsed = frame->line && !(frame->file->flags & SCRIPT_LIBRARY);
	const struct shell_command *call = is_parsed && !frame->is_innermost ? find_call(frame) : NULL;
	if (is_parsed && frame->is_innermost)
		add_candidates(fork, frame);
	/* A trap interrupts any line, and a file that has changed may not be what zsh read. */
	bool is_trusted =
	    (frame->is_innermost || !int_in(fork, ZSH_IN_TRAP)) && frame->file->changed_ns < fork->started_ns;
	uint32_t line = call ? call->first_line : is_trusted ? frame->line : 0;
	add_frame(fork, frame_at(frame, line, call && call->passes_arguments), is_first);
}

/* A function that an `eval` defined has the file of that `eval`, and lines that do not refer to it. */
static bool is_defined_at(const struct zsh_frame *frame, uint32_t first_line)
{
	if (!first_line)
		return true; /* It was autoloaded, and the whole file is its body. */
	struct slice text = slice_until(script_file_from_line(frame->file, first_line), "\n");
	if (slice_is(frame->function, "(anon)"))
		return slice_find(text, "()") || slice_find(text, "function");
	return frame->function.length &&
	       memmem(text.data, text.length, frame->function.data, frame->function.length);
}

static void read_zsh(const struct script_fork *fork)
{
	/* The commands of a trap's string leave the line at the interrupted command. */
	if (int_in(fork, ZSH_IN_TRAP) && !int_in(fork, ZSH_TRAP_IS_FUNCTION) &&
	    int_in(fork, ZSH_TRAP_LEVEL) == int_in(fork, ZSH_LEVEL))
		return;
	AUTO_BUFFER struct buffer file_name = {0}, function = {0}, callee = {0};
	uint64_t entry = script_pointer_in(fork, ZSH_STACK);
	uint64_t script_name = script_address_of(fork, ZSH_SCRIPT_NAME);
	uint32_t line = int_in(fork, ZSH_LINE);
	for (int depth = 0; depth < SCRIPT_MAX_FRAMES; depth++) {
		uint32_t type = peek_u32(fork->peek, entry + ENTRY_TYPE);
		uint32_t first_line = type == TYPE_FUNCTION ? peek_u32(fork->peek, entry + ENTRY_FIRST_LINE) : 0;
		function.length = 0;
		if (type == TYPE_FUNCTION)
			read_string(fork, entry + ENTRY_NAME, &function);
		/* What an `eval` runs is attributed to the line of the `eval`, which the next frame has. */
		struct script_matches matches = {.count = 0};
		if (type != TYPE_EVAL)
			matches = script_fork_find(
			    fork, read_string(fork, entry ? entry + ENTRY_FILE : script_name, &file_name), !entry);
		if (matches.count == 1) {
			struct zsh_frame frame = {matches.files[0], buffer_slice(&function), first_line + line,
			                          buffer_slice(&callee), depth == 0};
			frame.line = is_defined_at(&frame, first_line) ? frame.line : 0;
			add_lines(fork, &frame);
		}
		if (!entry)
			return;
		callee.length = 0;
		buffer_add(&callee, buffer_slice(&function));
		line = peek_u32(fork->peek, entry + ENTRY_CALLER_LINE);
		script_name = entry + ENTRY_CALLER;
		entry = peek_u64(fork->peek, entry);
	}
}

const struct script_reader zsh_reader = {
    .name = "zsh",
    .symbols = {"funcstack", "lineno", "scriptfilename", "intrap", "trapisfunc", "traplocallevel",
                "locallevel"},
    .read = read_zsh,
    .matches = shell_words_match,
};
