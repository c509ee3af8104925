#include "wrappers.h"

#include "base/vector.h"

/* A line may have passed through several systems, such as docker compose inside a CI job. */
#define DEPTH_LIMIT 4

#define NO_BREAK_SPACE "\xc2\xa0"

#define CLOCK "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?"

static const char *const known_prefixes[] = {
    /* ISO 8601: GitHub Actions, Azure, docker -t, kubectl --timestamps, journalctl -o short-iso */
    "\\d{4}[-/]\\d\\d[-/]\\d\\d[T ]" CLOCK "(?:Z| ?[+-]\\d\\d:?\\d\\d| UTC)?:?[ \\t]",
    "\\S{1,16} [ \\d]\\d " CLOCK " ", /* syslog's date, with the month in any language */
    "[\\w.-]+ [^\\s:]+: ",            /* syslog's host and unit */
    "[\\w.-]+ *\\| ?",                /* docker compose */
    "\\[(?!pid )[^\\]]*\\]:? ",       /* Jenkins, dmesg, kubectl --prefix */
    "\\d\\d[OE][ +]",                 /* GitLab's stream number */
    "std(?:out|err) [FP] ",           /* a container runtime's log file */
    "#\\d+ \\d+\\.\\d+ ",             /* BuildKit */
    "[^\\t]*\\t[^\\t]*\\t",           /* gh run view --log */
    CLOCK " +",                       /* Jenkins, ts */
    "\\d+[\\t:]",                     /* cat -n, grep -n */
    "> ?",                            /* a quotation in mail or Markdown */
};

static size_t strip_escape_sequences(char *text, size_t length)
{
	char *out = text;
	const char *at = text, *end = text + length;
	while (at < end) {
		const char *escape = memchr(at, '\033', (size_t)(end - at));
		size_t plain = (size_t)((escape ? escape : end) - at);
		memmove(out, at, plain);
		out += plain;
		at += plain + (escape != NULL);
		if (at == end || *at != '[')
			continue;
		for (at++; at < end && *at >= 0x20 && *at < 0x40;)
			at++;
		at += at < end && *at >= 0x40;
	}
	return (size_t)(out - text);
}

static size_t replace_no_break_spaces(char *text, size_t length)
{
	char *out = text;
	struct slice rest = {text, length};
	for (const char *found; (found = slice_find(rest, NO_BREAK_SPACE));) {
		size_t plain = (size_t)(found - rest.data);
		memmove(out, rest.data, plain);
		out[plain] = ' ';
		out += plain + 1;
		rest = slice_drop(rest, plain + strlen(NO_BREAK_SPACE));
	}
	memmove(out, rest.data, rest.length);
	return (size_t)(out - text) + rest.length;
}

bool wrappers_has_decoration(struct slice text)
{
	return slice_find(text, "\033[") || slice_find(text, NO_BREAK_SPACE);
}

size_t wrappers_strip_decoration(char *text, size_t length)
{
	return replace_no_break_spaces(text, strip_escape_sequences(text, length));
}

static struct slice without_prefix(struct regex *prefix, struct slice line)
{
	return regex_matches(prefix, line) ? slice_drop(line, regex_group(prefix, 0).length) : line;
}

size_t wrappers_strip_prefix(struct regex *prefix, char *text, size_t length)
{
	char *out = text;
	for (struct slice rest = {text, length}, line; slice_split(&rest, '\n', &line);) {
		bool has_newline = slice_end(line) < text + length;
		line = without_prefix(prefix, line);
		memmove(out, line.data, line.length + has_newline);
		out += line.length + has_newline;
	}
	return (size_t)(out - text);
}

struct candidate {
	char *pattern;
	unsigned depth;
};

struct wrapper_trial {
	size_t stripped, readable;
};

static struct wrapper_trial try_pattern(const char *pattern, const struct slice *lines, size_t count,
                                        struct regex *strace_line)
{
	struct regex *prefix = regex_create_builtin(pattern);
	struct wrapper_trial trial = {0};
	for (size_t i = 0; i < count; i++) {
		struct slice line = without_prefix(prefix, lines[i]);
		trial.stripped += line.length < lines[i].length;
		trial.readable += regex_matches(strace_line, line);
	}
	regex_destroy(prefix);
	return trial;
}

/* Breadth first, so that of two sequences that do equally well the shorter wins. */
char *wrappers_detect(const struct slice *lines, size_t count, struct regex *strace_line)
{
	size_t best_score = 0, best = 0;
	for (size_t i = 0; i < count; i++)
		best_score += regex_matches(strace_line, lines[i]);
	/* Stray program output spoils a few lines of a clean log. A prefix is on nearly all. */
	if (best_score * 2 > count)
		return NULL;

	VECTOR(struct candidate) candidates = {0};
	VECTOR_PUSH(&candidates, {xstrdup("^"), 0});
	for (size_t next = 0; next < candidates.count && best_score < count; next++) {
		struct candidate shorter = candidates.items[next];
		for (size_t i = 0; shorter.depth < DEPTH_LIMIT && i < COUNT_OF(known_prefixes); i++) {
			char *pattern = xasprintf("%s(?:\\xef\\xbb\\xbf)?[ \\t]*%s", shorter.pattern, known_prefixes[i]);
			struct wrapper_trial trial = try_pattern(pattern, lines, count, strace_line);
			if (trial.stripped * 2 < count) {
				free(pattern);
				continue;
			}
			if (trial.readable > best_score) {
				best_score = trial.readable;
				best = candidates.count;
			}
			VECTOR_PUSH(&candidates, {pattern, shorter.depth + 1});
		}
	}

	char *pattern = best ? xstrdup(candidates.items[best].pattern) : NULL;
	VECTOR_EACH(candidate, &candidates)
		free(candidate->pattern);
	VECTOR_FREE(&candidates);
	return pattern;
}
