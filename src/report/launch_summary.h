/* A launch chain in one line: "started at gen.sh:7 in build" and "ci.py:12 > Makefile:88 > gen.sh:7 > sed". */
#pragma once
#include "report/launch_chain.h"

/** Whole lines, each after `indent` spaces. */
void launch_summary_write_text(const struct launch_chain *chain, const struct exec *exec,
                               const struct document *document, size_t indent);
/** An item of a nested list. */
void launch_summary_write_markdown(const struct launch_chain *chain, const struct exec *exec, FILE *out);
