#include "analysis/label.h"

#include "base/cursor.h"
#include "label_paths.h"
#include "label_rules.h"

#define SOURCE_SUFFIXES                                                                                        \
	"c cc cp cpp cxx c++ C cppm ixx h hh hpp hxx i ii m mm s S sx asm cu f for f77 f90 f95 f03 f08 F F90 d "   \
	"adb "                                                                                                     \
	"ads ll java kt scala hs ml mli swift vala pyx proto y yy l"
/* Words that a shell runs itself, with the rest of their command. */
#define SHELL_BUILTINS                                                                                         \
	"cd set export unset umask ulimit trap test [ [[ : true echo printf for case local read exit fi done "     \
	"esac }"
/* Words that a command follows. */
#define SHELL_PREFIXES "exec command time if then else elif while until do ! {"
#define LONGEST_WORD 40
#define MOST_WRAPPERS 4

struct argument {
	struct slice text;
	size_t index;
	bool is_cut;
};

/* A position in the arguments. A copy can look ahead. */
struct walk {
	const struct exec *exec;
	struct slice rest;
	size_t index;
};

struct labelling {
	struct walk walk;
	const struct label_rule *rule;
	struct buffer *out;
	size_t subject;
};

static struct walk walk_after_program(const struct exec *exec)
{
	struct walk walk = {exec, exec_arguments(exec), 1};
	struct slice program;
	slice_split(&walk.rest, '\0', &program);
	return walk;
}

static bool walk_next(struct walk *walk, struct argument *argument)
{
	if (!slice_split(&walk->rest, '\0', &argument->text))
		return false;
	argument->index = walk->index++;
	/* One flag stands for all the late arguments, but strace shows no fewer bytes of one than it shows items.
	 */
	argument->is_cut = exec_argument_is_cut(walk->exec, argument->index) &&
	                   (argument->index < 63 || argument->text.length >= walk->exec->argument_count);
	return true;
}

static bool is_option(struct slice text)
{
	return text.length > 1 && (text.data[0] == '-' || text.data[0] == '+');
}

/* No table knows every option, and the value of one such as --token must never pass for an operand. */
static bool announces_secret(struct slice option)
{
	static const char *const endings[] = {"token",  "password", "passwd", "pass",        "passphrase",
	                                      "secret", "key",      "auth",   "credentials", "otp"};
	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		size_t length = strlen(endings[i]);
		if (option.length > length && strncasecmp(slice_end(option) - length, endings[i], length) == 0)
			return true;
	}
	return false;
}

static void skip_value(struct labelling *work, struct slice option)
{
	struct argument value;
	if (label_list_has(work->rule->valued, option) || announces_secret(option))
		walk_next(&work->walk, &value);
}

/* Whether it can be the name of a file or a program, rather than a setting, a URL or some code. */
static bool is_name(const struct argument *argument)
{
	struct slice name = slice_basename(argument->text);
	for (size_t i = 0; i < name.length; i++)
		if (strchr("=$`\"'(){};<>|*?\n", name.data[i]))
			return false;
	return !argument->is_cut && name.length && !strchr("-@", name.data[0]) && !slice_is(name, ".") &&
	       !slice_is(name, "..") && !slice_find(argument->text, "://") && !slice_find(argument->text, " -");
}

static bool is_word(const struct argument *argument)
{
	struct slice text = argument->text;
	for (size_t i = 0; i < text.length; i++)
		if ((text.data[i] < 'a' || text.data[i] > 'z') && (i == 0 || !strchr("0123456789_-:", text.data[i])))
			return false;
	return !argument->is_cut && text.length && text.length <= LONGEST_WORD;
}

static void begin_subject(struct labelling *work, const struct argument *argument)
{
	buffer_add_char(work->out, ' ');
	work->subject = argument->index;
}

static void add_verbatim(struct labelling *work, const struct argument *argument)
{
	begin_subject(work, argument);
	buffer_add(work->out, argument->text);
}

static void add_name(struct labelling *work, const struct argument *argument)
{
	if (!is_name(argument))
		return;
	begin_subject(work, argument);
	label_add_name(work->out, argument->text);
}

static void add_next_script(struct labelling *work, struct walk walk)
{
	struct argument script;
	if (!walk_next(&walk, &script) || !is_name(&script))
		return;
	begin_subject(work, &script);
	label_add_script(work->out, script.text);
}

/* Whether `text` is a few one-letter options, of which `letter` is one: "-ec", "-ne". */
static bool cluster_has(struct slice text, char letter)
{
	if (text.length < 2 || text.length > 5 || text.data[0] != '-')
		return false;
	for (size_t i = 1; i < text.length; i++)
		if (!strchr("abcdefhilmnpsuvwxBEIOS0", text.data[i]) || (i == 1 && text.data[i] == 'I'))
			return false;
	return memchr(text.data, letter, text.length);
}

/* The option of `list` that `text` is, or that ends it as a cluster; else nothing. */
static struct argument find_option(const char *list, struct argument option, char spelling[2])
{
	if (label_list_has(list, option.text))
		return option;
	spelling[0] = '-';
	spelling[1] = option.text.length ? slice_end(option.text)[-1] : '-';
	bool ends_cluster =
	    cluster_has(option.text, spelling[1]) && label_list_has(list, (struct slice){spelling, 2});
	option.text = (struct slice){spelling, ends_cluster ? 2 : 0};
	return option;
}

/* Returns whether the option settles the label. */
static bool apply_option(struct labelling *work, const struct argument *option)
{
	char spelling[2];
	struct argument found = find_option(work->rule->code, *option, spelling);
	if (found.text.length) {
		add_verbatim(work, &found);
		return true;
	}
	found = find_option(work->rule->shown, *option, spelling);
	if (found.text.length)
		add_verbatim(work, &found);
	if (found.text.length || label_list_has(work->rule->naming, option->text)) {
		add_next_script(work, work->walk);
		return true;
	}
	skip_value(work, option->text);
	return false;
}

/* Stops before the next operand. Returns false if there is none, or if an option has settled the label. */
static bool pass_options(struct labelling *work)
{
	struct argument argument;
	for (struct walk ahead = work->walk; walk_next(&ahead, &argument); ahead = work->walk) {
		if (!is_option(argument.text))
			return true;
		work->walk = ahead;
		if (apply_option(work, &argument))
			break;
	}
	return false;
}

static bool next_operand(struct labelling *work, struct argument *operand)
{
	return pass_options(work) && walk_next(&work->walk, operand);
}

/* Takes a word of shell code, quotes included, or nothing at an operator. */
static struct slice take_shell_word(struct cursor *cur)
{
	const char *start = cur->at;
	while (!cursor_at_end(cur) && !strchr(" \t\n;&|()", *cur->at)) {
		char c = *cur->at++;
		if (c == '\\' && !cursor_at_end(cur))
			cur->at++;
		else if (c == '$' && cursor_skip_char(cur, '('))
			c = ')';
		if (strchr("\"'`)", c) && !cursor_skip_past(cur, c))
			cur->at = cur->end;
	}
	return slice_between(start, cur->at);
}

/* The first program that some shell code would start. */
static void add_shell_command(struct labelling *work, struct argument code)
{
	struct cursor cur = cursor_from_slice(code.text);
	bool in_builtin = false;
	while (cursor_skip_blanks(&cur), !cursor_at_end(&cur)) {
		struct slice word = take_shell_word(&cur);
		if (word.length == 0 || word.data[0] == '#') {
			in_builtin = false;
			if (!cursor_skip_past(&cur, word.length ? '\n' : *cur.at))
				return;
		} else if (label_list_has(SHELL_BUILTINS, word)) {
			in_builtin = true;
		} else if (!in_builtin && !label_list_has(SHELL_PREFIXES, word) && !slice_find(word, "=") &&
		           !slice_find(word, ">") && !is_digit(word.data[0]) && word.data[0] != '\\') {
			if (word.length > 2 && strchr("\"'", word.data[0]) && slice_end(word)[-1] == word.data[0])
				word = (struct slice){word.data + 1, word.length - 2};
			add_name(work, &(struct argument){word, code.index, code.is_cut && cursor_at_end(&cur)});
			return;
		}
	}
}

static void label_shell(struct labelling *work)
{
	struct argument argument;
	bool runs_code = false;
	for (struct walk before = work->walk; walk_next(&work->walk, &argument); before = work->walk) {
		if (!is_option(argument.text)) {
			if (runs_code)
				add_shell_command(work, argument);
			else
				add_next_script(work, before);
			return;
		}
		bool is_cluster = argument.text.data[1] != '-';
		if (is_cluster && slice_find(argument.text, "s"))
			return; /* the script is on standard input */
		if (is_cluster && !runs_code && slice_find(argument.text, "c")) {
			runs_code = true;
			add_verbatim(work, &(struct argument){SLICE("-c"), argument.index});
		}
		skip_value(work, is_cluster && slice_ends_with(argument.text, "o") ? SLICE("-o") : argument.text);
	}
}

static bool is_source(struct slice path)
{
	const char *dot = slice_find_last(path, ".");
	return dot && label_list_has(SOURCE_SUFFIXES, slice_between(dot + 1, slice_end(path)));
}

/* What a compiler's or linker's arguments show whole. An index of 0 marks what they do not. */
struct compilation {
	struct argument source, output, target, dump_folder, dump_name;
};

static struct argument *field_for_option(struct compilation *found, struct slice option)
{
	if (slice_is(option, "-o"))
		return &found->output;
	if (label_list_has("-MT -MQ -auxbase-strip", option))
		return &found->target;
	if (slice_is(option, "-dumpdir"))
		return &found->dump_folder;
	return label_list_has("-dumpbase -main-file-name", option) ? &found->dump_name : NULL;
}

static struct compilation read_compilation(struct labelling *work)
{
	struct argument none = {SLICE("")}, argument;
	struct compilation found = {none, none, none, none, none};
	while (walk_next(&work->walk, &argument)) {
		struct argument *field = field_for_option(&found, argument.text);
		if (field && !walk_next(&work->walk, &argument))
			break;
		if (!field && is_option(argument.text))
			skip_value(work, argument.text);
		else if (!field && is_source(argument.text))
			field = &found.source;
		bool is_usable = field == &found.dump_folder ? !argument.is_cut && slice_ends_with(argument.text, "/")
		                                             : field && is_name(&argument);
		if (is_usable && !field->index && !slice_starts_with(argument.text, "/dev/"))
			*field = argument;
	}
	return found;
}

/* CMake names an object "main.c.o", and GCC then calls its source "main.c.c". */
static struct slice without_second_suffix(struct slice path)
{
	const char *dot = slice_find_last(path, ".");
	return dot && is_source(slice_between(path.data, dot)) ? slice_between(path.data, dot) : path;
}

static bool is_lasting(const struct argument *file)
{
	return file->index && !label_is_temporary(file->text);
}

static void label_compiler(struct labelling *work)
{
	struct compilation found = read_compilation(work);
	const struct argument *output = is_lasting(&found.output) ? &found.output : &found.target;
	struct slice place = found.dump_folder.index ? found.dump_folder.text : output->text;
	if (found.source.index && (is_lasting(&found.source) || (!is_lasting(output) && found.dump_name.index))) {
		begin_subject(work, &found.source);
		label_add_source(work->out, found.source.text, place);
	} else if (is_lasting(&found.dump_name)) {
		AUTO_BUFFER struct buffer path = {0};
		buffer_add(&path, slice_take(place, place.length - slice_basename(place).length));
		buffer_add(&path, without_second_suffix(slice_basename(found.dump_name.text)));
		begin_subject(work, &found.dump_name);
		label_add_source(work->out, buffer_slice(&path), place);
	} else if (is_lasting(output) && slice_ends_with(output->text, ".o")) {
		begin_subject(work, output);
		label_add_source(work->out, without_second_suffix(output->text), place);
	} else if (output->index) {
		add_name(work, output);
	}
}

static void label_linker(struct labelling *work)
{
	struct compilation found = read_compilation(work);
	if (found.output.index)
		add_name(work, &found.output);
}

static void label_subcommand(struct labelling *work)
{
	struct argument word;
	if (!next_operand(work, &word) || !is_word(&word))
		return;
	add_name(work, &word);
	if (label_list_has(work->rule->shown, word.text) && next_operand(work, &word))
		add_name(work, &word);
}

static void label_delay(struct labelling *work)
{
	struct argument delay;
	int64_t ns;
	if (next_operand(work, &delay) && !delay.is_cut &&
	    (duration_parse(delay.text, &ns) || strspn(delay.text.data, "0123456789.md") == delay.text.length) &&
	    delay.text.length)
		add_verbatim(work, &delay);
}

/* Adds the name of the wrapped program, and returns its rule. */
static const struct label_rule *unwrap(struct labelling *work)
{
	struct argument operand;
	for (unsigned skipped = 0; next_operand(work, &operand);) {
		if (slice_find(operand.text, "=") || slice_is(operand.text, "-") || skipped++ < work->rule->skipped)
			continue;
		add_name(work, &operand);
		return is_name(&operand) ? label_rule_find(slice_basename(operand.text)) : NULL;
	}
	return NULL;
}

static void add_subject(struct labelling *work)
{
	struct argument ignored;
	for (int i = 0; i < MOST_WRAPPERS && work->rule && work->rule->kind == LABEL_WRAPPER; i++)
		work->rule = unwrap(work);
	if (!work->rule)
		return;
	switch (work->rule->kind) {
	case LABEL_SCRIPT:
		if (pass_options(work))
			add_next_script(work, work->walk);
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
	case LABEL_WRAPPER:
		break;
	}
}

/* The interpreter that `#!/usr/bin/env` found goes by the name of its script. */
static const struct exec *named_exec(const struct exec *exec)
{
	while (exec->script)
		exec = exec->script;
	return exec;
}

struct slice label_program(const struct exec *exec, struct buffer *out)
{
	exec = named_exec(exec);
	struct slice path = exec_path(exec), arguments = exec_arguments(exec);
	if (slice_basename(path).length == 0 || slice_starts_with(path, "/proc/") ||
	    slice_starts_with(path, "/dev/fd/")) {
		struct slice first;
		if (slice_split(&arguments, '\0', &first) && !exec_argument_is_cut(exec, 0) &&
		    slice_basename(first).length)
			path = first;
	}
	out->length = 0;
	label_add_name(out, path);
	if (out->length == 0)
		buffer_add_string(out, "(unknown)");
	return buffer_slice(out);
}

/* Returns the index of the subject. */
static size_t make_label(const struct exec *exec, struct buffer *out)
{
	exec = named_exec(exec);
	struct labelling work = {walk_after_program(exec), label_rule_find(label_program(exec, out)), out};
	add_subject(&work);
	return work.subject;
}

struct slice label_of(const struct exec *exec, struct buffer *out)
{
	make_label(exec, out);
	return buffer_slice(out);
}

size_t label_subject_index(const struct exec *exec)
{
	AUTO_BUFFER struct buffer label = {0};
	size_t subject = make_label(exec, &label);
	/* The interpreter's arguments end with those of its script, of which the first is the script itself. */
	uint32_t own_count = named_exec(exec)->argument_count;
	return exec->argument_count >= own_count ? subject + exec->argument_count - own_count : 0;
}
