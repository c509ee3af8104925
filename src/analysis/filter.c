#include "analysis/filter.h"

struct error *filter_add_pattern(struct filter *filter, const char *pattern, bool wanted)
{
	struct regex *regex;
	TRY(regex_create(pattern, &regex));
	if (wanted)
		VECTOR_PUSH(&filter->wanted, regex);
	else
		VECTOR_PUSH(&filter->unwanted, regex);
	return NULL;
}

/* After one undecided match the selection is invalid, so no more patterns are tried. */
static bool matches_any(struct filter *filter, struct regex *const *patterns, size_t count, struct slice path)
{
	for (size_t i = 0; i < count && !filter->too_hard; i++) {
		enum regex_result result = regex_search(patterns[i], path);
		if (result == REGEX_NO_MATCH)
			result = regex_search(patterns[i], buffer_slice(&filter->command_line));
		if (result == REGEX_MATCH)
			return true;
		filter->too_hard = result == REGEX_TOO_HARD;
	}
	return false;
}

bool filter_accepts(struct filter *filter, const struct exec *exec)
{
	if (exec->duration_ns < filter->min_ns)
		return false;
	const struct exec *last = filter->last;
	if (last && (exec->duration_ns < last->duration_ns ||
	             (exec->duration_ns == last->duration_ns && exec_compare_start(exec, last) > 0)))
		return false;
	if (!filter->wanted.count && !filter->unwanted.count)
		return true;

	exec_join_arguments(exec, &filter->command_line);
	return (!filter->wanted.count ||
	        matches_any(filter, filter->wanted.items, filter->wanted.count, exec_path(exec))) &&
	       !matches_any(filter, filter->unwanted.items, filter->unwanted.count, exec_path(exec));
}

struct error *filter_check(const struct filter *filter)
{
	if (!filter->too_hard)
		return NULL;
	return error_format("a pattern backtracks past PCRE2's match limit on a command in the log; simplify it, "
	                    "avoiding nested repeats such as (a+)+");
}

void filter_deinit(struct filter *filter)
{
	VECTOR_EACH(regex, &filter->wanted)
		regex_destroy(*regex);
	VECTOR_EACH(regex, &filter->unwanted)
		regex_destroy(*regex);
	VECTOR_FREE(&filter->wanted);
	VECTOR_FREE(&filter->unwanted);
	buffer_deinit(&filter->command_line);
}
