/* The label of a shell: its script, or the first program that its -c code starts. */
#include "base/cursor.h"
#include "label_walk.h"

/* Words that a shell runs itself, with the rest of their command. */
#define SHELL_BUILTINS                                                                                         \
	"cd set export unset umask ulimit trap test [ [[ : true echo printf for case local read exit fi done "     \
	"esac }"
/* Words that a command follows. */
#define SHELL_PREFIXES "exec command time if then else elif while until do ! {"
#define MAX_SUBSTITUTION_DEPTH 3

/* Just after `opening`, moves past what closes it. Backslashes escape everywhere but in single quotes. */
static void skip_enclosed(struct cursor *cur, char opening)
{
	char closing = opening == '(' ? ')' : opening;
	for (size_t depth = 1; depth && !cursor_at_end(cur);) {
		char c = *cur->at++;
		if (c == '\\' && opening != '\'' && !cursor_at_end(cur))
			cur->at++;
		else if (c == closing)
			depth--;
		else if (c == opening)
			depth++;
	}
}

/* Takes a word of shell code, quotes included, or nothing at an operator. */
static struct slice take_shell_word(struct cursor *cur)
{
	const char *start = cur->at;
	while (!cursor_at_end(cur) && !is_one_of(*cur->at, " \t\n;&|()")) {
		char c = *cur->at++;
		if (c == '\\' && !cursor_at_end(cur))
			cur->at++;
		else if (c == '$' && cursor_skip_char(cur, '('))
			skip_enclosed(cur, '(');
		else if (is_one_of(c, "\"'`"))
			skip_enclosed(cur, c);
	}
	return slice_between(start, cur->at);
}

/* The code in the first $(...) or `...` of a word that is not in single quotes; or nothing. */
static struct slice find_substitution(struct slice word)
{
	bool in_double_quotes = false;
	for (struct cursor cur = cursor_from_slice(word); !cursor_at_end(&cur);) {
		char c = *cur.at++;
		in_double_quotes ^= c == '"';
		if (c == '\\' && !cursor_at_end(&cur)) {
			cur.at++;
		} else if (c == '\'' && !in_double_quotes) {
			skip_enclosed(&cur, c);
		} else if (c == '`' || (c == '$' && cursor_skip_char(&cur, '(') && cursor_peek(&cur) != '(')) {
			const char *start = cur.at;
			skip_enclosed(&cur, c == '`' ? c : '(');
			return slice_between(start, cur.at - (cur.at > start && is_one_of(cur.at[-1], "`)")));
		}
	}
	return (struct slice){0};
}

static bool names_a_program(struct slice word)
{
	return !slice_is_in_list(word, SHELL_PREFIXES) && !slice_find(word, "=") && !slice_find(word, ">") &&
	       !is_digit(word.data[0]) && word.data[0] != '\\';
}

/*
 * The first program that some shell code runs as a command of its own. Failing that, the first that it runs in
 * a substitution, which is mostly a helper such as dirname. Or nothing.
 */
// NOLINTNEXTLINE(misc-no-recursion): MAX_SUBSTITUTION_DEPTH bounds it
static struct slice find_first_program(struct slice code, unsigned depth)
{
	struct slice substituted = {0};
	struct cursor cur = cursor_from_slice(code);
	bool in_builtin = false;
	while (cursor_skip_blanks(&cur), !cursor_at_end(&cur)) {
		struct slice word = take_shell_word(&cur);
		if (word.length == 0 || word.data[0] == '#') {
			in_builtin = false;
			if (!cursor_skip_past(&cur, word.length ? '\n' : *cur.at))
				break;
		} else if (slice_is_in_list(word, SHELL_BUILTINS)) {
			in_builtin = true;
		} else if (!in_builtin && names_a_program(word)) {
			return word;
		} else if (!substituted.length && depth < MAX_SUBSTITUTION_DEPTH) {
			struct slice inner = find_substitution(word);
			substituted = inner.length ? find_first_program(inner, depth + 1) : inner;
		}
	}
	return substituted;
}

static void add_shell_command(struct labelling *work, struct argument code)
{
	struct slice word = find_first_program(code.text, 0);
	if (!word.length)
		return;
	bool is_cut = code.is_cut && slice_end(word) == slice_end(code.text);
	if (word.length > 2 && is_one_of(word.data[0], "\"'") && slice_end(word)[-1] == word.data[0])
		word = (struct slice){word.data + 1, word.length - 2};
	label_take_name(work, &(struct argument){word, code.index, is_cut});
}

void label_shell(struct labelling *work)
{
	struct argument argument;
	bool runs_code = false;
	for (struct label_walk before = work->walk; label_walk_next(&work->walk, &argument); before = work->walk) {
		if (!label_is_option(argument.text)) {
			if (runs_code)
				add_shell_command(work, argument);
			else
				label_take_script(work, before);
			return;
		}
		bool is_cluster = argument.text.data[1] != '-';
		if (is_cluster && slice_find(argument.text, "s"))
			return; /* the script is on standard input */
		if (is_cluster && !runs_code && slice_find(argument.text, "c")) {
			runs_code = true;
			label_take_verbatim(work, &(struct argument){SLICE("-c"), argument.index});
		}
		label_skip_value(work, is_cluster && slice_ends_with(argument.text, "o") ? SLICE("-o") : argument.text);
	}
}
