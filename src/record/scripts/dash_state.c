#include "dash_state.h"

#include "native_frames.h"

#define MAX_DATA_BYTES (256 << 10)
#define MAX_CHECKS 16
#define MAX_BUFFER_BYTES 8200
#define ARRAY_ALIGNMENT 16
#define MAX_INPUTS 256
#define MAX_WORDS 4096
#define MAX_WORD_BYTES (64 << 10)
#define MAX_NODES 512
#define MAX_PENDING_NODES 64
#define MAX_FORK_FRAME_WORDS 128
#define VFORK_CALLER_WORDS (PEEK_SAVED_REGISTERS + 2)
#define PIPELINE_CALLER_WORDS 24
/* dash moves the descriptors of its scripts up to here. */
#define FIRST_SCRIPT_DESCRIPTOR 10

/* The types of the nodes of a parse tree. */
enum {
	NODE_COMMAND,
	NODE_PIPELINE,
	NODE_REDIRECTED,
	NODE_BACKGROUND,
	NODE_SUBSHELL,
	NODE_AND,
	NODE_OR,
	NODE_SEQUENCE,
	NODE_IF,
	NODE_WHILE,
	NODE_UNTIL,
	NODE_FOR,
	NODE_CASE,
	NODE_CASE_ARM,
	NODE_FUNCTION,
	NODE_WORD,
};

/* Offsets, and the bytes that stand in a word for a backslash and for a dollar sign. */
enum {
	INPUT_LINE = 8,
	INPUT_DESCRIPTOR = 12,
	INPUT_UNREAD = 16,
	INPUT_NEXT_BYTE = 24,
	INPUT_BUFFER = 32,
	INPUT_MIN_SIZE = 80,
	NODE_LINE = 4,
	COMMAND_ASSIGNMENTS = 8,
	COMMAND_WORDS = 16,
	PIPELINE_STAGES = 8,
	STAGE_NODE = 8,
	WORD_NEXT = 8,
	WORD_TEXT = 16,
	ESCAPE_MARK = 0x81,
	VARIABLE_MARK = 0x82,
};

/* A handler of errors is a jmp_buf on the stack. */
enum {
	WORDS_BEFORE_HANDLER = 32,
	WORDS_AFTER_HANDLER = 48,
	MAX_BYTES_TO_HANDLER = 16 << 10,
};

enum script_recognition dash_state_recognise(struct elf_tables *file, void *layout)
{
	struct dash_layout *dash = layout;
	struct elf_span data = elf_tables_section(file, ".data"), zeroed = elf_tables_section(file, ".bss");
	dash->data = (struct elf_span){data.address & ~UINT64_C(7), zeroed.address + zeroed.size - data.address};
	dash->code = elf_tables_section(file, ".text");
	/* dash is recognised by the prefix of its error messages, and by one of the messages. */
	if (dash->data.size > MAX_DATA_BYTES || !elf_tables_imports(file, "killpg") ||
	    !elf_tables_has_string(file, "%s: %d: %s: ") || !elf_tables_has_string(file, "Illegal number: %s"))
		return SCRIPT_OTHER_PROGRAM;
	dash->fork_slot = elf_tables_import_slot(file, "fork");
	return SCRIPT_RECOGNISED;
}

/* The outermost input is a variable that has no input before it, and whose buffer is a variable too. */
static bool is_first_input(struct peek *peek, uint64_t input, struct elf_span data)
{
	if (input - data.address >= data.size || input % sizeof(uint64_t) || peek_u64(peek, input))
		return false;
	uint64_t buffer = peek_u64(peek, input + INPUT_BUFFER);
	uint32_t descriptor = peek_u32(peek, input + INPUT_DESCRIPTOR);
	int32_t unread = (int32_t)peek_u32(peek, input + INPUT_UNREAD);
	return buffer - data.address < data.size && buffer % ARRAY_ALIGNMENT == 0 &&
	       buffer - input >= INPUT_MIN_SIZE &&
	       peek_u64(peek, input + INPUT_NEXT_BYTE) - buffer <= MAX_BUFFER_BYTES &&
	       unread >= -MAX_BUFFER_BYTES && unread <= MAX_BUFFER_BYTES &&
	       peek_u32(peek, input + INPUT_LINE) - 1 < INT32_MAX &&
	       (!descriptor || descriptor - FIRST_SCRIPT_DESCRIPTOR < 1 << 20);
}

/* Follows the chain of inputs to the outermost one, which it returns, and counts them. */
static uint64_t follow_inputs(struct peek *peek, uint64_t input, size_t *count)
{
	*count = 1;
	for (uint64_t outer; could_be_pointer(outer = peek_u64(peek, input)) && *count < MAX_INPUTS; ++*count)
		input = outer;
	return input;
}

bool dash_state_check(const struct script_fork *fork, struct buffer *why)
{
	struct dash_layout *layout = fork->layout;
	struct elf_span data = {fork->bias + layout->data.address, layout->data.size};
	if (!peek_bytes(fork->peek, data.address, &(char){0}, 1))
		return false;
	bool is_unique = true;
	for (uint64_t at = data.address; at < data.address + data.size; at += sizeof(uint64_t)) {
		uint64_t value = peek_u64(fork->peek, at);
		uint64_t first = could_be_pointer(value) ? follow_inputs(fork->peek, value, &(size_t){0}) : 0;
		if (!is_first_input(fork->peek, first, data))
			continue;
		is_unique &= (!layout->first_input || layout->first_input == first - fork->bias) &&
		             layout->input_variable_count < DASH_MAX_INPUT_VARIABLES;
		layout->first_input = first - fork->bias;
		if (is_unique)
			layout->input_variables[layout->input_variable_count++] = at - fork->bias;
	}
	if (is_unique && layout->first_input)
		return true;
	/* Other data may briefly look like an input, so the check is retried a few times. */
	if (++layout->failed_checks == MAX_CHECKS || !layout->first_input)
		buffer_add_string(why, "its variables are not laid out as in version 0.5.12");
	layout->first_input = layout->input_variable_count = 0;
	return false;
}

struct dash_input dash_state_input(const struct script_fork *fork)
{
	const struct dash_layout *layout = fork->layout;
	uint64_t input = 0;
	size_t depth = 0, count;
	for (size_t i = 0; i < layout->input_variable_count; i++) {
		uint64_t value = peek_u64(fork->peek, fork->bias + layout->input_variables[i]);
		if (follow_inputs(fork->peek, value, &count) == fork->bias + layout->first_input && count > depth) {
			input = value;
			depth = count;
		}
	}
	struct dash_input found = {.file_count = 0};
	for (; depth-- && found.file_count < DASH_MAX_SCRIPTS; input = peek_u64(fork->peek, input)) {
		int descriptor = (int)peek_u32(fork->peek, input + INPUT_DESCRIPTOR);
		uint32_t line = peek_u32(fork->peek, input + INPUT_LINE);
		if (descriptor >= FIRST_SCRIPT_DESCRIPTOR) {
			found.files[found.file_count].descriptor = descriptor;
			found.files[found.file_count++].next_line = line;
		} else if (descriptor < 0 && !found.file_count) {
			found.string_lines = MAX(found.string_lines, line);
		}
	}
	return found;
}

static uint32_t signature_of_word(struct slice text)
{
	uint32_t signature = 0;
	for (size_t i = 0; i < text.length; i++) {
		uint8_t byte = (uint8_t)text.data[i];
		/* The byte after VARIABLE_MARK is the type of the expansion. */
		if ((byte == ESCAPE_MARK || byte == VARIABLE_MARK) && ++i < text.length && byte == VARIABLE_MARK)
			continue;
		if (i < text.length)
			signature = shell_signature_add(signature, text.data[i]);
	}
	return signature;
}

static bool add_words(struct peek *peek, uint64_t word, struct buffer *text, uint32_t *signature)
{
	for (int i = 0; word; i++, word = peek_u64(peek, word + WORD_NEXT)) {
		if (i == MAX_WORDS || !could_be_pointer(word) || peek_u32(peek, word) != NODE_WORD ||
		    !peek_string(peek, peek_u64(peek, word + WORD_TEXT), MAX_WORD_BYTES, text))
			return false;
		*signature = shell_hash_add(*signature, signature_of_word(buffer_slice(text)));
	}
	return true;
}

/* False unless the node is a simple command with a program. */
static bool read_command(struct peek *peek, uint64_t node, struct dash_command *command)
{
	if (!could_be_pointer(node) || peek_u32(peek, node) != NODE_COMMAND)
		return false;
	*command = (struct dash_command){.node = node, .line = peek_u32(peek, node + NODE_LINE)};
	uint64_t words = peek_u64(peek, node + COMMAND_WORDS);
	AUTO_BUFFER struct buffer text = {0};
	return command->line && words &&
	       add_words(peek, peek_u64(peek, node + COMMAND_ASSIGNMENTS), &text, &command->signature) &&
	       add_words(peek, words, &text, &command->signature);
}

static bool starts_with_word(struct peek *peek, uint64_t command, struct slice word)
{
	return peek_string_is(peek, peek_u64(peek, peek_u64(peek, command + COMMAND_WORDS) + WORD_TEXT), word);
}

static void add_command(struct dash_commands *commands, struct dash_command command)
{
	for (size_t i = 0; i < commands->count; i++)
		if (commands->items[i].node == command.node)
			return;
	if (commands->count < DASH_MAX_COMMANDS)
		commands->items[commands->count++] = command;
	else
		commands->is_incomplete = true;
}

/* A subshell becomes the last command that it runs, or one that starts with `exec`. A pipeline forks again. */
static void add_tree(struct peek *peek, uint64_t root, struct dash_commands *commands)
{
	/* For each type, the words of the node that point to its parts, and those of them that can run last. */
	static const struct {
		uint8_t all, last;
	} parts[NODE_FUNCTION] = {
	    [NODE_REDIRECTED] = {0x2, 0}, [NODE_BACKGROUND] = {0x2, 0x2}, [NODE_SUBSHELL] = {0x2, 0x2},
	    [NODE_AND] = {0x6, 0x4},      [NODE_OR] = {0x6, 0x4},         [NODE_SEQUENCE] = {0x6, 0x4},
	    [NODE_IF] = {0xe, 0xc},       [NODE_WHILE] = {0x6, 0},        [NODE_UNTIL] = {0x6, 0},
	    [NODE_FOR] = {0x4, 0},        [NODE_CASE] = {0x4, 0x4},       [NODE_CASE_ARM] = {0xa, 0xa},
	};
	struct {
		uint64_t node;
		bool is_last;
	} pending[MAX_PENDING_NODES] = {{root, true}};
	for (size_t count = 1, seen = 0; count--;) {
		uint64_t node = pending[count].node;
		bool is_last = pending[count].is_last;
		uint32_t type = could_be_pointer(node) ? peek_u32(peek, node) : NODE_WORD;
		struct dash_command command;
		if (type == NODE_COMMAND && read_command(peek, node, &command) &&
		    (is_last || starts_with_word(peek, node, SLICE("exec"))))
			add_command(commands, command);
		for (unsigned word = 1; type < NODE_FUNCTION && word <= 3; word++) {
			if (!(parts[type].all >> word & 1))
				continue;
			if (count == MAX_PENDING_NODES || ++seen == MAX_NODES) {
				commands->is_incomplete = true;
				return;
			}
			pending[count].node = peek_u64(peek, node + word * sizeof(uint64_t));
			pending[count++].is_last = is_last && parts[type].last >> word & 1;
		}
	}
}

/* Records the first stage, to distinguish pipelines that end in the same command. */
static void note_pipeline(struct peek *peek, uint64_t node, struct dash_commands *commands)
{
	uint64_t stage = could_be_pointer(node) && peek_u32(peek, node) == NODE_PIPELINE
	                     ? peek_u64(peek, node + PIPELINE_STAGES)
	                     : 0;
	struct dash_command first, later;
	if (!read_command(peek, peek_u64(peek, stage + STAGE_NODE), &first))
		return;
	for (int seen = 0; seen < DASH_MAX_COMMANDS && (stage = peek_u64(peek, stage)); seen++) {
		bool is_simple = read_command(peek, peek_u64(peek, stage + STAGE_NODE), &later);
		for (size_t i = 0; is_simple && i < commands->count; i++)
			if (commands->items[i].node == later.node)
				commands->items[i].first_stage = first.signature;
	}
}

static bool is_return_from_fork(const struct script_fork *fork, uint64_t word)
{
	const struct dash_layout *layout = fork->layout;
	/* On Arm, the high bits may hold a signature. */
	uint64_t address = word & PEEK_ADDRESS_MASK;
	return address - fork->bias - layout->code.address < layout->code.size &&
	       native_follows_call_through(fork->peek, address, fork->bias + layout->fork_slot);
}

/*
 * The caller of fork() holds the node in a callee-saved register. So the node is either still in a register,
 * or among those that fork() saved beside its return address. The rest of fork()'s frame holds stale nodes.
 */
static void add_forked_trees(const struct script_fork *fork, struct dash_commands *commands)
{
	size_t end = PEEK_SAVED_REGISTERS;
	while (end < MAX_FORK_FRAME_WORDS &&
	       !is_return_from_fork(fork, peek_caller_word(fork->peek, &fork->registers, end)))
		end++;
	commands->is_incomplete = end == MAX_FORK_FRAME_WORDS;
	size_t saved = NATIVE_SAVES_ABOVE_RETURN ? end + 1 : end - PEEK_SAVED_REGISTERS;
	for (size_t i = 0; i < saved + PEEK_SAVED_REGISTERS; i++)
		if (i < PEEK_SAVED_REGISTERS || i >= saved)
			add_tree(fork->peek, peek_caller_word(fork->peek, &fork->registers, i), commands);
	for (size_t i = 0; i < saved + PEEK_SAVED_REGISTERS + PIPELINE_CALLER_WORDS; i++)
		note_pipeline(fork->peek, peek_caller_word(fork->peek, &fork->registers, i), commands);
}

void dash_state_forked_commands(const struct script_fork *fork, struct dash_commands *commands)
{
	commands->count = 0;
	commands->is_incomplete = false;
	if (!fork->is_vfork) {
		add_forked_trees(fork, commands);
		return;
	}
	/* vfork() is only for a simple command, and has no frame of its own. */
	struct dash_command command;
	for (size_t i = 0; i < PEEK_SAVED_REGISTERS + VFORK_CALLER_WORDS; i++)
		if (read_command(fork->peek, peek_caller_word(fork->peek, &fork->registers, i), &command))
			add_command(commands, command);
}

/*
 * The data also holds stale pointers into the stack. glibc scrambles a jmp_buf's stack pointer and return
 * address with the same key, so in a real handler the high bits, which all addresses share, are equal in both.
 */
static bool is_handler(struct peek *peek, uint64_t address)
{
	if (!could_be_pointer(address))
		return false;
	uint64_t stack = peek_u64(peek, address + JUMP_STACK), code = peek_u64(peek, address + JUMP_CODE);
	bool is_scrambled = stack != code && stack > PEEK_ADDRESS_MASK && code > PEEK_ADDRESS_MASK &&
	                    !((stack ^ code) & JUMP_SCRAMBLED_TOP_BITS);
	return is_scrambled || address - stack < MAX_BYTES_TO_HANDLER;
}

/* Each built-in command and function sets a handler, to which one variable points. */
static uint64_t find_handler(const struct script_fork *fork)
{
	const struct dash_layout *layout = fork->layout;
	uint64_t nearest = MAX_BYTES_TO_HANDLER, top = fork->registers.stack_pointer;
	for (uint64_t at = 0; at < layout->data.size; at += sizeof(uint64_t)) {
		uint64_t distance = peek_u64(fork->peek, fork->bias + layout->data.address + at) - top;
		if (distance < nearest && is_handler(fork->peek, top + distance))
			nearest = distance;
	}
	return nearest < MAX_BYTES_TO_HANDLER ? top + nearest : 0;
}

/* The function that set a handler has its command in a saved register, or in its frame after the handler. */
static bool find_command_of(const struct script_fork *fork, uint64_t handler, struct dash_command *command)
{
	for (size_t i = 0; handler && i < JUMP_WORDS + WORDS_AFTER_HANDLER; i++) {
		uint64_t node =
		    i < JUMP_REGISTERS || i >= JUMP_WORDS ? peek_u64(fork->peek, handler + i * sizeof(node)) : 0;
		if (read_command(fork->peek, node, command))
			return true;
	}
	return false;
}

bool dash_state_running_eval(const struct script_fork *fork, struct dash_command *eval)
{
	return find_command_of(fork, find_handler(fork), eval) &&
	       starts_with_word(fork->peek, eval->node, SLICE("eval"));
}

/* The same function keeps the previous handler in its frame, in order to restore it. */
static uint64_t find_previous_handler(struct peek *peek, uint64_t handler)
{
	uint64_t nearest = MAX_BYTES_TO_HANDLER;
	for (uint64_t at = handler - WORDS_BEFORE_HANDLER * sizeof(at); at < handler; at += sizeof(at)) {
		uint64_t distance = peek_u64(peek, at) - handler;
		if (distance >= JUMP_WORDS * sizeof(at) && distance < nearest && is_handler(peek, handler + distance))
			nearest = distance;
	}
	return nearest < MAX_BYTES_TO_HANDLER ? handler + nearest : 0;
}

struct dash_calls dash_state_calls(const struct script_fork *fork)
{
	struct dash_calls calls = {.count = 0};
	for (uint64_t handler = find_handler(fork);
	     calls.count < DASH_MAX_CALLS && find_command_of(fork, handler, &calls.items[calls.count]);
	     calls.count++)
		handler = find_previous_handler(fork->peek, handler);
	return calls;
}
