/* The options and helpers that commands have in common. */
#pragma once
#include "analysis/filter.h"
#include "format/document.h"
#include "options.h"

/** All zeroes is the default. */
struct general_options {
	int color;      /* enum color_choice */
	size_t threads; /* 0 chooses by the machine */
};

struct filter_options {
	struct arguments match, exclude;
	int64_t min_ns;
};

extern const struct option_spec general_option_specs[];
extern const struct option_spec filter_option_specs[];

/** --threads, or its default. */
size_t shared_thread_count(const struct general_options *options);
/** Call filter_deinit() whether or not this succeeds. */
MUST_CHECK struct error *shared_make_filter(const struct filter_options *options, struct filter *filter);

/** The value of --format when it is not given, and the ending of the output's name is to decide. */
#define FORMAT_BY_NAME FORMAT_COUNT

/** Replaces FORMAT_BY_NAME if `output`, which may be NULL, has one of `endings`. Refuses a page on a terminal.
 */
MUST_CHECK struct error *shared_choose_format(const char *output, const char *const endings[FORMAT_COUNT],
                                              enum format *format);
/** Fails if anything that was written there has been lost. */
MUST_CHECK struct error *shared_flush_stdout(void);

/** Writes "exectime: warning: ..." lines to standard error. */
void shared_print_warnings(const struct strings *warnings);
/**
 * Writes "exectime: `prefix``message`" to standard error, with secrets masked and control characters escaped.
 */
void shared_print_message(const char *prefix, const char *message);
