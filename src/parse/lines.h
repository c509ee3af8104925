/* Picks the lines that matter out of a block and turns them into parsed lines. One thread uses one of these. */
#pragma once
#include "input/blocks.h"
#include "input/scan.h"
#include "parsed_line.h"
#include "patterns.h"

struct line_parser {
	const struct layout *layout;
	bool wants_calls; /* a LINE_ANY_CALL for every call */
	const struct scan_engine *engine;
	struct scanner scanner;
	struct patterns patterns;
	struct regex *wrapper;
};

/** `layout` must outlive the parser. */
void line_parser_init(struct line_parser *parser, const struct layout *layout, bool wants_calls);
void line_parser_deinit(struct line_parser *parser);
/** Appends to `batch`. It may overwrite the block's text. */
void line_parser_parse(struct line_parser *parser, struct block *block, struct batch *batch);

/** Whether it passes over nearly every line of such a log, and only then can be given mapped blocks. */
bool line_parser_skips_most(const struct layout *layout, bool wants_calls);

/** For blocks_open(). */
bool long_line_matters(struct slice start);
