#include "label/label.h"

#include "label_walk.h"
#include "tools/packages.h"

#define MAX_WORD_LENGTH 40
#define MAX_WRAPPERS 4

static bool is_word(const struct argument *argument)
{
	struct slice text = argument->text;
	for (size_t i = 0; i < text.length; i++)
		if ((text.data[i] < 'a' || text.data[i] > 'z') && (i == 0 || !is_one_of(text.data[i], "0123456789_-:")))
			return false;
	return !argument->is_cut && text.length && text.length <= MAX_WORD_LENGTH;
}

/* Whether `text` is a few one-letter options, of which `letter` is one: "-ec", "-ne". */
static bool cluster_has(struct slice text, char letter)
{
	if (text.length < 2 || text.length > 5 || text.data[0] != '-')
		return false;
	for (size_t i = 1; i < text.length; i++)
		if (!is_one_of(text.data[i], "abcdefhilmnpsuvwxBEIOS0") || (i == 1 && text.data[i] == 'I'))
			return false;
	return memchr(text.data, letter, text.length);
}

/* Returns the option if it is in `list`, or else the last letter of a cluster if that is; or an empty one. */
static struct argument find_option(const char *list, struct argument option, char spelling[2])
{
	if (slice_is_in_list(option.text, list))
		return option;
	spelling[0] = '-';
	spelling[1] = option.text.length ? slice_end(option.text)[-1] : '-';
	bool ends_cluster =
	    cluster_has(option.text, spelling[1]) && slice_is_in_list((struct slice){spelling, 2}, list);
	option.text = (struct slice){spelling, ends_cluster ? 2 : 0};
	return option;
}

/* As in "python3 -mvenv". Interpreters that take inline code follow getopt, while java has its "-mx1g". */
static bool take_attached_value(struct labelling *work, const struct argument *option)
{
	struct argument letter = *option;
	letter.text = slice_take(option->text, 2);
	if (!work->tool->code || option->text.length <= 2 || !slice_is_in_list(letter.text, work->tool->shown))
		return false;
	label_take_verbatim(work, &letter);
	struct slice rest = slice_between(slice_end(letter.text), slice_end(exec_arguments(work->walk.exec)));
	label_take_script(work, (struct label_walk){work->walk.exec, rest, option->index});
	return true;
}

/* Returns whether the option completes the label. */
static bool apply_option(struct labelling *work, const struct argument *option)
{
	if (take_attached_value(work, option))
		return true;
	char spelling[2];
	struct argument found = find_option(work->tool->code, *option, spelling);
	if (found.text.length) {
		label_take_verbatim(work, &found);
		return true;
	}
	found = find_option(work->tool->shown, *option, spelling);
	if (found.text.length)
		label_take_verbatim(work, &found);
	if (found.text.length || slice_is_in_list(option->text, work->tool->naming)) {
		label_take_script(work, work->walk);
		work->names_source = work->tool->source_suffixes;
		return true;
	}
	label_skip_value(work, option->text);
	return false;
}

/* Stops before the next operand. Returns false if there is none, or if an option has completed the label. */
static bool skip_options(struct labelling *work)
{
	struct argument argument;
	for (struct label_walk ahead = work->walk; label_walk_next(&ahead, &argument); ahead = work->walk) {
		if (!label_is_option(argument.text))
			return true;
		work->walk = ahead;
		if (apply_option(work, &argument))
			break;
	}
	return false;
}

static bool next_operand(struct labelling *work, struct argument *operand)
{
	return skip_options(work) && label_walk_next(&work->walk, operand);
}

static void label_subcommand(struct labelling *work)
{
	struct argument word;
	if (!next_operand(work, &word) || !is_word(&word))
		return;
	label_take_name(work, &word);
	if (slice_is_in_list(word.text, work->tool->shown) && next_operand(work, &word))
		label_take_name(work, &word);
}

static void label_delay(struct labelling *work)
{
	struct argument delay;
	int64_t ns;
	if (next_operand(work, &delay) && !delay.is_cut &&
	    (duration_parse(delay.text, &ns) || strspn(delay.text.data, "0123456789.md") == delay.text.length) &&
	    delay.text.length)
		label_take_verbatim(work, &delay);
}

/* Adds the name of the wrapped program, and returns its row or NULL. */
static const struct tool *unwrap(struct labelling *work)
{
	struct argument operand;
	for (unsigned skipped = 0; next_operand(work, &operand);) {
		if (slice_find(operand.text, "=") || slice_is(operand.text, "-") || skipped++ < work->tool->skipped)
			continue;
		label_take_name(work, &operand);
		return label_is_name(&operand) ? tool_find(slice_basename(operand.text)) : NULL;
	}
	return NULL;
}

static void add_subject(struct labelling *work)
{
	struct argument ignored;
	for (int i = 0; i < MAX_WRAPPERS && work->tool && work->tool->label == LABEL_WRAPPER; i++)
		work->tool = unwrap(work);
	if (!work->tool)
		return;
	switch (work->tool->label) {
	case LABEL_SCRIPT:
		if (skip_options(work))
			label_take_script(work, work->walk);
		break;
	case LABEL_SHELL:
		label_shell(work);
		break;
	case LABEL_COMPILER:
		label_compiler(work);
		break;
	case LABEL_LINKER:
		label_linker(work);
		break;
	case LABEL_SUBCOMMAND:
		label_subcommand(work);
		break;
	case LABEL_OPTION:
		while (next_operand(work, &ignored))
			continue;
		break;
	case LABEL_DELAY:
		label_delay(work);
		break;
	case LABEL_NAME:
	case LABEL_WRAPPER:
		break;
	}
}

static struct slice add_program(struct slice path, struct buffer *out)
{
	out->length = 0;
	label_add_name(out, path);
	if (out->length == 0)
		buffer_add_string(out, "(unknown)");
	return buffer_slice(out);
}

struct slice label_program(const struct exec *exec, struct buffer *out)
{
	return add_program(tool_path_of(exec), out);
}

static struct labelling make_label(const struct exec *exec, struct buffer *out)
{
	exec = exec_named(exec);
	struct tool_command command = tool_command_of(exec);
	struct labelling work = {
	    {exec, command.arguments, command.first_index}, tool_find(add_program(command.path, out)), out};
	add_subject(&work);
	package_add_to_label(out, exec, work.tool);
	return work;
}

struct slice label_of(const struct exec *exec, struct buffer *out)
{
	make_label(exec, out);
	return buffer_slice(out);
}

bool label_has_same_inputs(const struct exec *a, const struct exec *b)
{
	a = exec_named(a);
	b = exec_named(b);
	return exec_is_same_command(a, b) && slice_equals(exec_context(a)->package, exec_context(b)->package) &&
	       slice_equals(exec_context(a)->hook, exec_context(b)->hook);
}

struct slice label_of_call(struct slice path, struct slice arguments, struct buffer *out)
{
	AUTO_FREE struct exec *exec = exec_of_command(path, arguments, 0);
	return label_of(exec, out);
}

size_t label_subject_index(const struct exec *exec)
{
	AUTO_BUFFER struct buffer label = {0};
	size_t subject = make_label(exec, &label).subject;
	/* The interpreter's arguments end with those of its script, of which the first is the script itself. */
	uint32_t own_count = exec_named(exec)->argument_count;
	return exec->argument_count >= own_count ? subject + exec->argument_count - own_count : 0;
}

struct slice label_subject_onwards(const struct exec *exec)
{
	struct slice rest = exec_arguments(exec), skipped;
	for (size_t index = label_subject_index(exec); index > 0; index--)
		slice_split(&rest, '\0', &skipped);
	return rest;
}

bool label_names_source(const struct exec *exec)
{
	AUTO_BUFFER struct buffer label = {0};
	return make_label(exec, &label).names_source;
}
