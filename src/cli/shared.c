#include "shared.h"

#include <unistd.h>

#include "base/cores.h"
#include "base/output.h"
#include "secret/redact.h"

/* Up to a third of the work on a dense log is done in order, so further threads gain little. */
#define USUAL_THREAD_LIMIT 4

const struct option_spec general_option_specs[] = {
    {"color", 0, OPTION_CHOICE, offsetof(struct general_options, color), "auto|always|never",
     "when to use colour (default: on a terminal, unless NO_COLOR is set)"},
    {"threads", 0, OPTION_NUMBER, offsetof(struct general_options, threads), "N",
     "how many threads to use, up to 8 (default: the cores, up to 4)"},
    {0},
};

const struct option_spec filter_option_specs[] = {
    {"match", 0, OPTION_TEXTS, offsetof(struct filter_options, match), "RE",
     "only execs whose path or command line matches this PCRE2 pattern; may be repeated"},
    {"exclude", 0, OPTION_TEXTS, offsetof(struct filter_options, exclude), "RE",
     "leave out execs that match; may be repeated"},
    {"min", 0, OPTION_DURATION, offsetof(struct filter_options, min_ns), "DURATION",
     "leave out execs shorter than this, such as " DURATION_EXAMPLES},
    {0},
};

size_t shared_thread_count(const struct general_options *options)
{
	return options->threads ? options->threads : MIN(cores_count(), USUAL_THREAD_LIMIT);
}

struct error *shared_make_filter(const struct filter_options *options, struct filter *filter)
{
	*filter = (struct filter){.min_ns = options->min_ns};
	VECTOR_EACH(pattern, &options->match)
		TRY(filter_add_pattern(filter, *pattern, true));
	VECTOR_EACH(pattern, &options->exclude)
		TRY(filter_add_pattern(filter, *pattern, false));
	return NULL;
}

struct error *shared_choose_format(const char *output, const char *const endings[FORMAT_COUNT],
                                   enum format *format)
{
	for (enum format other = 0; *format == FORMAT_BY_NAME && output && other < FORMAT_COUNT; other++)
		if (endings[other] && slice_ends_with(slice_from_string(output), endings[other]))
			*format = other;
	if (*format == FORMAT_HTML && !output && isatty(STDOUT_FILENO))
		return error_format("a page is not for a terminal; give -o FILE.html and open that in a browser");
	return NULL;
}

struct error *shared_flush_stdout(void)
{
	struct output output;
	TRY(output_open(&output, NULL));
	return output_commit(&output);
}

void shared_print_message(const char *prefix, const char *message)
{
	AUTO_BUFFER struct buffer line = {0};
	AUTO_BUFFER struct buffer masked = {0};
	redact_add(&masked, slice_from_string(message), REDACT_MESSAGE);
	escape_terminal(&line, buffer_slice(&masked));
	fprintf(stderr, "exectime: %s%s\n", prefix, buffer_string(&line));
}

void shared_print_warnings(const struct strings *warnings)
{
	VECTOR_EACH(warning, warnings)
		shared_print_message("warning: ", *warning);
}
