/* The label of a shell: its script, or the first program that its -c code starts. */
#include "base/cursor.h"
#include "label_walk.h"

/* Words that a shell runs itself, with the rest of their command. */
#define SHELL_BUILTINS                                                                                         \
	"cd set export unset umask ulimit trap test [ [[ : true echo printf for case local read exit fi done "     \
	"esac }"
/* Words that a command follows. */
#define SHELL_PREFIXES "exec command time if then else elif while until do ! {"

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
			label_take_name(work, &(struct argument){word, code.index, code.is_cut && cursor_at_end(&cur)});
			return;
		}
	}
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
