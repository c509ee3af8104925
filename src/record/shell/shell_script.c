#include "shell_script.h"

/* Matching can take time proportional to words times arguments, so it gives up after this many steps. */
#define MAX_COMPARISONS 1000000

void shell_script_deinit(struct shell_script *script)
{
	VECTOR_FREE(&script->commands);
	VECTOR_FREE(&script->words);
	VECTOR_FREE(&script->functions);
	VECTOR_FREE(&script->statements);
}

struct shell_range shell_script_statements(const struct shell_script *script, uint32_t first_line,
                                           uint32_t last_line)
{
	const struct shell_statement *statements = script->statements.items;
	size_t first = VECTOR_COUNT_UP_TO(&script->statements, first_line, first_line);
	size_t end = VECTOR_COUNT_UP_TO(&script->statements, first_line, last_line);
	return (struct shell_range){first ? statements[first - 1].first_command : 0,
	                            end < script->statements.count ? statements[end].first_command
	                                                           : (uint32_t)script->commands.count};
}

struct shell_range shell_script_range_within(const struct shell_script *script, uint32_t index)
{
	const struct shell_command *commands = script->commands.items;
	uint32_t end = index + 1;
	while (end < script->commands.count && commands[end].first_line <= commands[index].last_line)
		end++;
	return (struct shell_range){index + 1, end};
}

struct slice shell_script_function_of(const struct shell_script *script, const struct shell_command *command)
{
	return command->function == SHELL_NONE ? SLICE("") : script->functions.items[command->function].name;
}

struct slice shell_words_any(void)
{
	static const uint32_t any = SHELL_ANY_WORDS;
	return SLICE_OF_BYTES(any);
}

struct slice shell_script_words_of(const struct shell_script *script, const struct shell_command *command)
{
	if (command->kind == SHELL_EVAL)
		return shell_words_any();
	if (!command->word_count)
		return SLICE("");
	return (struct slice){(const char *)&script->words.items[command->first_word],
	                      command->word_count * sizeof(uint32_t)};
}

static uint32_t first_hash(struct slice words)
{
	uint32_t hash;
	memcpy(&hash, words.data, sizeof(hash));
	return hash;
}

/* This works like glob matching: after a mismatch, the latest wildcard takes one more argument. */
static bool match_in_order(struct slice words, struct slice arguments)
{
	struct slice retry_words = {0}, retry_arguments = {0}, argument;
	const char *program = arguments.data;
	bool has_wildcard = false;
	for (size_t work = 0; work < MAX_COMPARISONS; work++) {
		if (words.length && first_hash(words) == SHELL_ANY_WORDS) {
			retry_words = words = slice_drop(words, sizeof(uint32_t));
			retry_arguments = arguments;
			has_wildcard = true;
			if (!words.length)
				return true;
			continue;
		}
		if (!slice_split(&arguments, '\0', &argument))
			return !words.length;
		work += argument.length / 16;
		bool is_same =
		    words.length &&
		    (first_hash(words) == shell_hash(argument) ||
		     (argument.data == program && first_hash(words) == shell_hash(slice_basename(argument))));
		if (is_same) {
			words = slice_drop(words, sizeof(uint32_t));
		} else if (has_wildcard && slice_split(&retry_arguments, '\0', &argument)) {
			words = retry_words;
			arguments = retry_arguments;
		} else {
			return false;
		}
	}
	return true;
}

bool shell_words_match(struct slice words, struct slice arguments)
{
	/* dash hands a script that has no #! line to /bin/sh. */
	struct slice rest = arguments, program;
	return match_in_order(words, arguments) || (slice_split(&rest, '\0', &program) && rest.length &&
	                                            slice_is(program, "/bin/sh") && match_in_order(words, rest));
}
