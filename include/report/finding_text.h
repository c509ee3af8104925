/* Findings as sentences, for each of blame's formats. */
#pragma once
#include "tree/findings.h"

struct wording {
	const struct forest *forest;
	struct buffer *out;
	/** Appends text from the log: buffer_add(), or one of escape.h. The other words are safe anywhere. */
	void (*add_quoted)(struct buffer *out, struct slice text);
	bool redact;
};

/** The name that JSON gives to a kind. */
const char *finding_text_kind(enum finding_kind kind);
/* These append to `out`. The caller writes the time first, as in "1.20s" "waiting for 3 sleeps". */
void finding_text_add_sentence(const struct wording *wording, const struct blame_finding *finding);
void finding_text_add_example(const struct wording *wording, const struct blame_finding *finding,
                              size_t example);
/** "cmake > gmake x3 > cc > cc1 parser.c" */
void finding_text_add_ancestry(const struct wording *wording, uint32_t exec);
