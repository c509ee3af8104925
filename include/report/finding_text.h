/* Findings and doubts as sentences, for each of blame's formats and for the page. */
#pragma once
#include "format/escape.h"
#include "format/json.h"
#include "tree/findings.h"

#define FINDING_TEXT_DOUBTS_SHOWN 3
#define FINDING_TEXT_COMMAND_WIDTH 60

struct wording {
	const struct forest *forest;
	struct buffer *out;
	/** Appends text from the log: buffer_add(), or one of escape.h. The other words are safe anywhere. */
	escape_function *add_quoted;
};

/** An element of `findings` in blame's JSON. */
json_t *finding_text_json(const struct forest *forest, const struct blame_finding *finding);

/* These append to `out`. The caller writes the time first, as in "1.20s" "waiting for 3 sleeps". */
void finding_text_add_sentence(const struct wording *wording, const struct blame_finding *finding);
void finding_text_add_example(const struct wording *wording, const struct blame_finding *finding,
                              size_t example);

/* These append whole sentences. */
void finding_text_add_remedy(const struct wording *wording, const struct blame_finding *finding);
void finding_text_add_doubt(const struct wording *wording, const struct path_doubt *doubt, bool is_recorded);

/** If the exec took `path_ns`, a large part of the run, in computing, appends how to look inside it. */
void finding_text_add_profiler(const struct wording *wording, uint32_t exec, int64_t path_ns);

/** Appends text from the log, quoted and masked as `wording` asks. */
void finding_text_add_name(const struct wording *wording, struct slice name);
/** Appends the command line, shortened to `width` columns. */
void finding_text_add_command(const struct wording *wording, uint32_t exec, size_t width);
/** Appends "cmake > gmake x3 > cc > cc1 parser.c". */
void finding_text_add_ancestry(const struct wording *wording, uint32_t exec);
/** Appends "gen.sh:7" for a frame of the exec or of one above it. */
void finding_text_add_place(const struct wording *wording, uint32_t exec, const struct script_frame *frame);
/** Appends ", started at gen.sh:7", or ", under Makefile:88" for an ancestor's line, if either is known. */
void finding_text_add_site(const struct wording *wording, uint32_t exec);
