/* Parses the lines of a budget. */
#include <math.h>
#include <strings.h>

#include "base/cursor.h"
#include "base/utf8.h"
#include "gate/budget.h"
#include "secret/redact.h"
#include "steps/statistics.h"

#define RULE_NAMES "count, new, wait, gross, changed, slower, memory or parallelism"

struct keyword {
	const char *name;
	enum budget_kind kind;
	enum metric metric;
};

static const struct keyword keywords[] = {
    {"max-total", BUDGET_TOTAL, METRIC_WALL},  {"max-exec", BUDGET_EACH, METRIC_WALL},
    {"max-wall", BUDGET_EACH, METRIC_WALL},    {"max-self", BUDGET_EACH, METRIC_SELF},
    {"max-cpu", BUDGET_EACH, METRIC_CPU},      {"max-memory", BUDGET_EACH, METRIC_MEMORY},
    {"max-execs", BUDGET_SUM, METRIC_COUNT},   {"max-count", BUDGET_SUM, METRIC_COUNT},
    {"max-self-sum", BUDGET_SUM, METRIC_SELF}, {"forbid", BUDGET_FORBID, METRIC_COUNT},
    {"ignore", BUDGET_IGNORE, METRIC_COUNT},   {"threshold", BUDGET_THRESHOLD, METRIC_COUNT},
    {"accept", BUDGET_ACCEPT, METRIC_COUNT},
};

static const struct keyword *find_keyword(struct slice word)
{
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		if (slice_is_any_case(word, keywords[i].name))
			return &keywords[i];
	return NULL;
}

/* Takes the text up to a blank or one of `stops`, and the blanks after it. */
static struct slice take_word(struct cursor *cur, const char *stops)
{
	const char *start = cur->at;
	while (!cursor_at_end(cur) && *cur->at != ' ' && !strchr(stops, *cur->at))
		cur->at++;
	struct slice word = slice_between(start, cur->at);
	cursor_skip_blanks(cur);
	return word;
}

/* A keyword may be followed by a colon or an equals sign, as in other files of settings. */
static struct slice take_name(struct cursor *cur)
{
	struct slice name = take_word(cur, ":=");
	if (cursor_skip_char(cur, ':') || cursor_skip_char(cur, '='))
		cursor_skip_blanks(cur);
	return name;
}

/* Digits with perhaps a decimal point. */
static bool take_number(struct cursor *cur, double *value)
{
	int64_t whole, fraction;
	if (!cursor_decimal(cur, &whole))
		return false;
	*value = (double)whole;
	struct cursor ahead = *cur;
	if (cursor_skip_char(&ahead, '.') && cursor_decimal(&ahead, &fraction)) {
		*value += (double)fraction / pow(10, (double)(ahead.at - cur->at - 1));
		*cur = ahead;
	}
	return true;
}

static bool parse_size(struct slice text, int64_t *bytes)
{
	static const struct {
		const char *name;
		double bytes;
	} units[] = {{"KB", 1e3},     {"MB", 1e6},   {"GB", 1e9},   {"KiB", 0x1p10}, {"MiB", 0x1p20},
	             {"GiB", 0x1p30}, {"K", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30}};
	struct cursor cur = cursor_from_slice(text);
	double number;
	if (!take_number(&cur, &number))
		return false;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (slice_is_any_case(slice_trim(cursor_rest(&cur)), units[i].name)) {
			*bytes = statistics_round(number * units[i].bytes);
			return true;
		}
	}
	return false;
}

static bool parse_amount(struct slice text, enum metric metric, int64_t *amount)
{
	struct cursor cur = cursor_from_slice(text);
	if (metric == METRIC_COUNT)
		return cursor_decimal(&cur, amount) && cursor_at_end(&cur);
	if (metric == METRIC_MEMORY)
		return parse_size(text, amount);
	/* A bare 500 that was meant as milliseconds would let everything pass. */
	return text.length && !is_digit(slice_end(text)[-1]) && slice_end(text)[-1] != '.' &&
	       duration_parse(text, amount);
}

/* One word, or two if the unit stands apart. Consumes nothing if there is no such amount. */
static bool take_amount(struct cursor *cur, enum metric metric, int64_t *amount)
{
	struct cursor ahead = *cur;
	for (int words = 0; words < 2; words++) {
		struct slice word = take_word(&ahead, "");
		int64_t value;
		if (word.length && parse_amount(slice_between(cur->at, slice_end(word)), metric, &value)) {
			*amount = value;
			*cur = ahead;
			return true;
		}
	}
	return false;
}

static bool take_percentage(struct cursor *cur, double *fraction)
{
	struct cursor ahead = *cur;
	double percent;
	cursor_skip_char(&ahead, '+');
	if (!take_number(&ahead, &percent))
		return false;
	cursor_skip_blanks(&ahead);
	if (!slice_is(take_word(&ahead, ""), "%"))
		return false;
	*fraction = percent / 100;
	*cur = ahead;
	return true;
}

static const char *amount_examples(enum metric metric)
{
	return metric == METRIC_COUNT    ? "a whole number such as 2000"
	       : metric == METRIC_MEMORY ? "a size such as 512MiB or 2GB"
	                                 : "a duration with its unit, such as " DURATION_EXAMPLES;
}

static struct error *parse_threshold(struct cursor *cur, struct budget_rule *rule)
{
	struct slice name = take_name(cur);
	while (rule->adjusts < COMPARISON_RULES && !slice_is_any_case(name, comparison_rule_name(rule->adjusts)))
		rule->adjusts++;
	if (rule->adjusts == COMPARISON_RULES)
		return error_format("%s: '%.*s' has no threshold; give " RULE_NAMES, rule->origin, SLICE_ARGS(name));

	enum metric metric = rule->adjusts == RULE_COUNT    ? METRIC_COUNT
	                     : rule->adjusts == RULE_MEMORY ? METRIC_MEMORY
	                                                    : METRIC_SELF;
	struct threshold *threshold = &rule->threshold;
	*threshold = (struct threshold){-1, -1};
	struct cursor start = *cur;
	threshold->is_off = slice_is_any_case(take_word(cur, ""), "off");
	if (threshold->is_off)
		return NULL;
	*cur = start;
	bool is_relative = rule->adjusts != RULE_NEW;
	bool has_percentage = is_relative && take_percentage(cur, &threshold->fraction);
	if (take_amount(cur, metric, &threshold->amount) && is_relative && !has_percentage)
		take_percentage(cur, &threshold->fraction);
	if (cur->at == start.at)
		return error_format("%s: the threshold of %s cannot be '%.*s'; give 'off', %sor %s", rule->origin,
		                    comparison_rule_name(rule->adjusts), SLICE_ARGS(cursor_rest(cur)),
		                    is_relative ? "a percentage such as 30%, " : "", amount_examples(metric));
	return NULL;
}

static bool is_between(struct slice text, char mark)
{
	return text.length >= 2 && text.data[0] == mark && slice_end(text)[-1] == mark;
}

static struct slice inside(struct slice text)
{
	return (struct slice){text.data + 1, text.length - 2};
}

/* "1min 30s" or "1 000" must not be read as a limit and a pattern. */
static bool starts_with_amount(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t amount;
	double fraction;
	return take_amount(&cur, METRIC_COUNT, &amount) || take_amount(&cur, METRIC_SELF, &amount) ||
	       take_percentage(&cur, &fraction);
}

static bool takes_only_a_pattern(const struct budget_rule *rule)
{
	return rule->kind == BUDGET_FORBID || rule->kind == BUDGET_IGNORE || rule->kind == BUDGET_ACCEPT;
}

static struct error *parse_pattern(struct slice text, struct budget_rule *rule)
{
	bool is_quoted = is_between(text, '"') || is_between(text, '\'');
	if (text.length && (rule->kind == BUDGET_TOTAL || starts_with_amount(text)))
		return error_format(
		    "%s: '%.*s' is left over after the limit; write one number and one unit, and # before "
		    "a comment",
		    rule->origin, SLICE_ARGS(text));
	if (!is_quoted && text.length && strchr("\"'", text.data[0]))
		return error_format(
		    "%s: the quotes of %.*s do not enclose the whole pattern; a pattern is the rest of the "
		    "line, and needs none",
		    rule->origin, SLICE_ARGS(text));
	text = is_quoted ? inside(text) : text;
	if (text.length == 0 && takes_only_a_pattern(rule))
		return error_format("%s: %s needs a pattern; give a program or a label", rule->origin, rule->keyword);
	/* A forbidden program that matches nothing gives no warning, so a list must not be read as one name. */
	bool is_regex = is_between(text, '/');
	if (!is_quoted && !is_regex && (slice_find(text, ",") || slice_find(text, "|") || slice_find(text, ";")))
		return error_format("%s: '%.*s' looks like a list; give one pattern a line, or put it in quotes",
		                    rule->origin, SLICE_ARGS(text));
	rule->pattern = text.length ? slice_dup(text) : NULL;
	rule->shown_pattern = slice_dup(text);
	rule->shown_pattern[redact_in_place(rule->shown_pattern, text.length, REDACT_SCRIPT)] = '\0';
	if (!is_regex)
		return NULL;

	AUTO_FREE char *expression = slice_dup(inside(text));
	struct error *cause = regex_create(expression, &rule->regex);
	struct error *error = cause ? error_format("%s: %s", rule->origin, cause->message) : NULL;
	return error_first(error, cause);
}

/* Drops the comment, and undoes what word processors and web pages do to spaces, quotes and hyphens. */
static struct error *tidy_line(const char *origin, struct slice line, struct buffer *out)
{
	while (line.length) {
		const char *start = line.data;
		uint32_t code = utf8_take(&line);
		bool after_blank = out->length == 0 || out->data[out->length - 1] == ' ';
		if (code == '#' && after_blank)
			break;
		if (code == ' ' || code == '\t' || code == 0xa0 || code == 0x202f || code == 0x3000)
			buffer_add_string(out, after_blank ? "" : " ");
		else if (code == 0x2018 || code == 0x2019 || code == 0x201c || code == 0x201d)
			buffer_add_char(out, code < 0x201c ? '\'' : '"');
		else if (code >= 0x2010 && code <= 0x2013)
			buffer_add_char(out, '-');
		else if (code == UTF8_INVALID || (code < ' ' && code != 0x1a))
			return error_format("%s: this is not plain text; save the budget as UTF-8", origin);
		else if (code != 0x200b && code != 0xfeff && code != 0x1a)
			buffer_add(out, slice_between(start, line.data));
	}
	return NULL;
}

static struct budget_rule *add_rule(struct budget *budget, const struct keyword *keyword, char *origin)
{
	struct budget_rule *rule = VECTOR_ADD(&budget->rules);
	*rule = (struct budget_rule){keyword->kind, keyword->name, origin, .metric = keyword->metric};
	return rule;
}

void budget_add_limit(struct budget *budget, const char *keyword, int64_t limit)
{
	add_rule(budget, find_keyword(slice_from_string(keyword)), xasprintf("--%s", keyword))->limit = limit;
}

static struct error *unknown_keyword(const char *origin, struct slice word)
{
	AUTO_BUFFER struct buffer names = {0};
	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		buffer_addf(&names, "%s%s", i == 0 ? "" : i + 1 < COUNT_OF(keywords) ? ", " : " or ", keywords[i].name);
	return error_format("%s: unknown rule '%.*s'; start the line with %s", origin,
	                    SLICE_ARGS(slice_take(word, 60)), buffer_string(&names));
}

struct error *budget_parse_line(struct budget *budget, const char *origin, struct slice line)
{
	AUTO_BUFFER struct buffer tidy = {0};
	TRY(tidy_line(origin, line, &tidy));
	struct cursor cur = cursor_from_slice(slice_trim(buffer_slice(&tidy)));
	if (cursor_at_end(&cur))
		return NULL;
	struct slice word = take_name(&cur);
	const struct keyword *keyword = find_keyword(word);
	if (!keyword)
		return unknown_keyword(origin, word);

	struct budget_rule *rule = add_rule(budget, keyword, xstrdup(origin));
	if (rule->kind == BUDGET_THRESHOLD)
		TRY(parse_threshold(&cur, rule));
	else if (!takes_only_a_pattern(rule) && !take_amount(&cur, rule->metric, &rule->limit))
		return error_format("%s: the limit of %s cannot be '%.*s'; give %s", origin, rule->keyword,
		                    SLICE_ARGS(cursor_rest(&cur)), amount_examples(rule->metric));
	return parse_pattern(cursor_rest(&cur), rule);
}

struct error *budget_accept(struct budget *budget, const char *origin, struct slice pattern)
{
	AUTO_FREE char *line = xasprintf("accept %.*s", SLICE_ARGS(pattern));
	return budget_parse_line(budget, origin, slice_from_string(line));
}

struct error *budget_parse(struct budget *budget, const char *name, struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	for (size_t number = 1; !cursor_at_end(&cur); number++) {
		const char *start = cur.at;
		while (!cursor_at_end(&cur) && *cur.at != '\n' && *cur.at != '\r')
			cur.at++;
		AUTO_FREE char *origin = xasprintf("%s:%zu", name, number);
		TRY(budget_parse_line(budget, origin, slice_between(start, cur.at)));
		cursor_skip_char(&cur, '\r');
		cursor_skip_char(&cur, '\n');
	}
	return NULL;
}
