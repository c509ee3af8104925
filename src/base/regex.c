#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/text_locale.h"
#include "base/utf8.h"

/*
 * Ample for a sane pattern on a long command line,
 * and a few milliseconds for one that backtracks without end.
 */
#define MATCH_LIMIT 5000000
#define JIT_STACK_LIMIT ((size_t)8 << 20)
/*
 * Interpreting this much text costs about as much as JIT compilation, so tiny logs skip that.
 */
#define JIT_BREAK_EVEN 1024

struct regex {
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *context;
	pcre2_jit_stack *stack; /* made when the default one proves too small */
	bool compiled_to_machine_code;
	size_t bytes_until_jit; /* SIZE_MAX once that has been tried */
	const char *subject;
	const PCRE2_SIZE *offsets;
	int group_count; /* of the last match */
};

static void compile_to_machine_code(struct regex *regex)
{
	size_t size = 0; /* stays 0 for a pattern that opts out with (*NO_JIT) */
	if (pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0)
		pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &size);
	regex->compiled_to_machine_code = size > 0;
	regex->bytes_until_jit = SIZE_MAX;
}

static struct error *create(const char *pattern, uint32_t options, struct regex **out)
{
	int code;
	PCRE2_SIZE offset;
	pcre2_code *compiled =
	    pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
	if (!compiled) {
		PCRE2_UCHAR why[160];
		pcre2_get_error_message(code, why, sizeof(why));
		return error_format("bad pattern '%s': %s at offset %zu; it is a PCRE2 regular expression, so put \\ "
		                    "before a literal ( [ + * or ?",
		                    pattern, (const char *)why, (size_t)offset);
	}

	struct regex *regex = xcalloc(1, sizeof(*regex));
	regex->code = compiled;
	regex->bytes_until_jit = JIT_BREAK_EVEN;
	regex->match = pcre2_match_data_create_from_pattern(compiled, NULL);
	regex->context = pcre2_match_context_create(NULL);
	if (!regex->match || !regex->context)
		alloc_failed();
	pcre2_set_match_limit(regex->context, MATCH_LIMIT);
	pcre2_set_heap_limit(regex->context, JIT_STACK_LIMIT >> 10);
	regex->offsets = pcre2_get_ovector_pointer(regex->match);
	*out = regex;
	return NULL;
}

/* As with grep, the locale decides. But a pattern with escapes for non-ASCII bytes matches bytes. */
static bool matches_characters(const char *pattern)
{
	for (struct slice rest = slice_from_string(pattern); rest.length;) {
		uint32_t code = utf8_take(&rest);
		if (code == UTF8_INVALID)
			return false;
		if (code != '\\' || !rest.length || rest.data[0] & 0x80)
			continue;
		bool is_high_hex = rest.data[0] == 'x' && slice_span(slice_drop(rest, 1), "89abcdefABCDEF");
		bool is_high_octal = slice_span(rest, "23") && slice_span(rest, "01234567") >= 3;
		if (is_high_hex || is_high_octal)
			return false;
		rest = slice_drop(rest, 1);
	}
	return text_locale_is_utf8();
}

/*
 * The JIT counts backtracking differently,
 * so a user's pattern gets it at once and always meets the same limit.
 */
struct error *regex_create(const char *pattern, struct regex **out)
{
	TRY(create(pattern, matches_characters(pattern) ? PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF : 0,
	           out));
	compile_to_machine_code(*out);
	return NULL;
}

struct regex *regex_create_builtin(const char *pattern)
{
	struct regex *regex = NULL;
	if (create(pattern, PCRE2_NEVER_UTF, &regex) || !regex)
		abort();
	return regex;
}

void regex_destroy(struct regex *regex)
{
	if (!regex)
		return;
	pcre2_jit_stack_free(regex->stack);
	pcre2_match_context_free(regex->context);
	pcre2_match_data_free(regex->match);
	pcre2_code_free(regex->code);
	free(regex);
}

static int run(struct regex *regex, size_t length)
{
	return (regex->compiled_to_machine_code ? pcre2_jit_match : pcre2_match)(
	    regex->code, (PCRE2_SPTR)regex->subject, length, 0, 0, regex->match, regex->context);
}

enum regex_result regex_search(struct regex *regex, struct slice text)
{
	if (regex->bytes_until_jit < text.length)
		compile_to_machine_code(regex);
	else if (regex->bytes_until_jit != SIZE_MAX)
		regex->bytes_until_jit -= text.length;
	regex->subject = text.data ? text.data : "";
	regex->group_count = run(regex, text.length);
	if (regex->group_count == PCRE2_ERROR_JIT_STACKLIMIT && !regex->stack) {
		regex->stack = pcre2_jit_stack_create(JIT_STACK_LIMIT / 64, JIT_STACK_LIMIT, NULL);
		pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
		regex->group_count = run(regex, text.length);
	}
	if (regex->group_count > 0)
		return REGEX_MATCH;
	return regex->group_count == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_TOO_HARD;
}

struct slice regex_group(const struct regex *regex, unsigned group)
{
	if ((int)group >= regex->group_count || regex->offsets[2 * group] == PCRE2_UNSET)
		return (struct slice){0};
	return slice_between(regex->subject + regex->offsets[2 * group],
	                     regex->subject + regex->offsets[2 * group + 1]);
}
