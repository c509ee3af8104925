#include "report/command_line.h"

#include "base/signals.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "format/escape.h"
#include "label/label.h"

/* A word that is only partly shown gets at least this many columns. */
#define MIN_PART_WIDTH 12

struct word {
	size_t offset, length;
	size_t width;
	bool is_shown;
};

/* The words of a command, each as it would be typed. */
struct words {
	VECTOR(struct word) list;
	struct buffer text;
};

static void words_deinit(struct words *words)
{
	VECTOR_FREE(&words->list);
	buffer_deinit(&words->text);
}

static struct slice word_text(const struct words *words, const struct word *word)
{
	return (struct slice){words->text.data + word->offset, word->length};
}

/* The argument is printable. */
static bool needs_quotes(struct slice argument)
{
	return !argument.length || slice_until(argument, " \"'\\$`!&|;<>()*?[]{}#~").length < argument.length;
}

static void add_quoted(struct buffer *out, struct slice argument)
{
	if (!needs_quotes(argument)) {
		buffer_add(out, argument);
		return;
	}
	buffer_add_char(out, '\'');
	for (size_t i = 0; i < argument.length; i++) {
		if (argument.data[i] == '\'')
			buffer_add_string(out, "'\\''");
		else
			buffer_add_char(out, argument.data[i]);
	}
	buffer_add_char(out, '\'');
}

/* As it would be typed. A newline needs $'...', the only quotes in which a shell reads \n. */
static void add_shell_quoted(struct buffer *out, struct slice argument, escape_function *escape)
{
	bool is_printable =
	    utf8_printable_ascii_length(argument) == argument.length && !slice_find(argument, "##[");
	if (!is_printable) {
		size_t start = out->length;
		escape(out, argument);
		is_printable = out->length - start == argument.length;
		out->length = start;
	}
	if (is_printable) {
		add_quoted(out, argument);
		return;
	}
	buffer_add_string(out, "$'");
	for (struct slice plain; argument.length; argument = slice_drop(argument, plain.length + 1)) {
		plain = slice_until(argument, "\\'");
		escape(out, plain);
		if (plain.length < argument.length)
			buffer_addf(out, "\\%c", *slice_end(plain));
	}
	buffer_add_char(out, '\'');
}

static void add_word(struct words *words, struct slice argument, const char *suffix, bool for_terminal)
{
	struct word word = {words->text.length};
	if (argument.data)
		add_shell_quoted(&words->text, argument, for_terminal ? escape_terminal : escape_controls);
	buffer_add_string(&words->text, suffix);
	word.length = words->text.length - word.offset;
	word.width = for_terminal ? terminal_text_width(word_text(words, &word)) : 0;
	VECTOR_PUSH(&words->list, word);
}

/* argv[0] is only a convention: where it is missing, cut or another name, the path says what really ran. */
static bool names_program(const struct exec *exec, struct slice first)
{
	struct slice path = exec_path(exec);
	return !path.length ||
	       (!exec_argument_is_cut(exec, 0) && slice_equals(slice_basename(first), slice_basename(path)));
}

static void split_into_words(struct words *words, const struct exec *exec, bool for_terminal)
{
	struct slice rest = exec_arguments(exec), argument = {0};
	VECTOR_RESERVE(&words->list, exec->argument_count + 2);
	buffer_reserve(&words->text, rest.length + exec->path_length);
	slice_split(&rest, '\0', &argument);
	if (argument.length && names_program(exec, argument))
		add_word(words, argument, "", for_terminal);
	else
		add_word(words, exec->path_length ? exec_path(exec) : (struct slice){0}, exec->path_length ? "" : "?",
		         for_terminal);
	for (size_t index = 1; slice_split(&rest, '\0', &argument); index++)
		add_word(words, argument, index < 63 && exec_argument_is_cut(exec, index) ? "..." : "", for_terminal);
	if (exec->list_cut)
		add_word(words, (struct slice){0}, "...", for_terminal);
}

void command_line_add(struct buffer *out, const struct exec *exec)
{
	CLEANUP(words_deinit) struct words words = {0};
	split_into_words(&words, exec, false);
	VECTOR_EACH(word, &words.list) {
		if (word != words.list.items)
			buffer_add_char(out, ' ');
		buffer_add(out, word_text(&words, word));
	}
}

void command_line_add_word(struct buffer *out, struct slice word)
{
	add_shell_quoted(out, word, escape_controls);
}

void command_line_add_program(struct buffer *out, const struct exec *exec)
{
	struct slice path = exec_path(exec), rest = exec_arguments(exec), name;
	if (!path.length)
		return;
	if (slice_split(&rest, '\0', &name) && !exec_argument_is_cut(exec, 0) && !names_program(exec, name)) {
		buffer_add_string(out, "exec -a ");
		command_line_add_word(out, name);
		buffer_add_char(out, ' ');
	}
	/* The shell would look for a bare name in PATH. */
	if (path.data[0] != '/' && !slice_starts_with(path, "./"))
		buffer_add_string(out, "./");
	command_line_add_word(out, path);
}

/* Each run of hidden words becomes one ellipsis. */
static size_t shown_width(const struct words *words)
{
	size_t width = 0, marker = terminal_text_width(slice_from_string(terminal_ellipsis()));
	for (size_t i = 0; i < words->list.count; i++) {
		const struct word *word = &words->list.items[i];
		if (word->is_shown || word[-1].is_shown)
			width += (i > 0) + (word->is_shown ? word->width : marker);
	}
	return width;
}

/* Keeps the end of a path and the start of any other word, since those parts distinguish them. */
static enum text_cut cut_for(struct slice word)
{
	return !is_one_of(word.data[0], "'$-") && slice_find(word, "/") ? CUT_START : CUT_END;
}

/* Shows `word` if there is room, if need be only in part. Returns whether all of it fits. */
static bool show(struct words *words, struct word *word, size_t width, size_t min_width)
{
	word->is_shown = true;
	size_t needed = shown_width(words);
	if (needed <= width)
		return true;
	size_t excess = needed - width;
	if (word->width >= excess + min_width)
		word->width -= excess;
	else
		word->is_shown = false;
	return false;
}

/*
 * The program's name comes first, then the subject,
 * then as many of the rest, from the left, as there is room for.
 */
static void choose_words(struct words *words, size_t subject, size_t width)
{
	struct word *list = words->list.items;
	struct slice program = word_text(words, list), name = slice_basename(program);
	if (!is_one_of(program.data[0], "'$") && name.length)
		*list = (struct word){(size_t)(name.data - words->text.data), name.length, terminal_text_width(name)};
	VECTOR_EACH(word, &words->list)
		word->is_shown = word == list;
	list->width = MIN(list->width, words->list.count > 1 ? width * 2 / 3 : width);

	/* Where the label ends in an option such as -c, the code after it distinguishes the exec. */
	if (subject && subject + 1 < words->list.count && list[subject].width <= 4 &&
	    word_text(words, &list[subject]).data[0] == '-')
		list[subject++].is_shown = true;
	bool has_subject = subject && subject < words->list.count;
	/* A shell's -c is no wider than the ellipsis that would replace it. */
	if (has_subject && subject == 2 && list[1].width <= 2)
		list[1].is_shown = true;
	if (has_subject && !show(words, &list[subject], width, 1))
		return;
	/* When the subject is shown, a truncated flag is only clutter. */
	for (size_t i = 1; i < words->list.count; i++)
		if (!list[i].is_shown && !show(words, &list[i], width, has_subject ? width : MIN_PART_WIDTH))
			return;
}

void command_line_add_fitted(struct buffer *out, const struct exec *exec, size_t width)
{
	CLEANUP(words_deinit) struct words words = {0};
	split_into_words(&words, exec, true);
	VECTOR_EACH(word, &words.list)
		word->is_shown = true;
	if (shown_width(&words) > width)
		choose_words(&words, label_subject_index(exec), width);

	AUTO_BUFFER struct buffer line = {0};
	VECTOR_EACH(word, &words.list) {
		if (!word->is_shown && !word[-1].is_shown)
			continue;
		if (word != words.list.items)
			buffer_add_char(&line, ' ');
		if (word->is_shown)
			terminal_add_fitted(&line, word_text(&words, word), word->width, cut_for(word_text(&words, word)));
		else
			buffer_add_string(&line, terminal_ellipsis());
	}
	buffer_add(out, terminal_text_head(buffer_slice(&line), width));
}

struct fate_text fate_describe(struct fate fate)
{
	struct fate_text out = {"", STYLE_BAD};
	const char *signal = signal_name(fate.signal);
	if (fate.kind == END_UNKNOWN)
		return (struct fate_text){"no end", STYLE_CAUTION};
	if (fate.kind == END_EXEC)
		return (struct fate_text){"exec", STYLE_FAINT};
	if (fate.kind == END_SIGNAL)
		snprintf(out.text, sizeof(out.text), "%s", signal ? signal : "killed");
	else if (fate.exit_code > 0)
		snprintf(out.text, sizeof(out.text), "exit %d", fate.exit_code);
	return out;
}
