/* The default report: the slowest execs, the programs that took the most time, and the totals. */
#pragma once
#include "analysis/totals.h"
#include "analysis/wrapper_chains.h"
#include "model/model.h"
#include "report/launch_chain.h"

struct overview {
	const struct summary *summary;
	const struct strings *warnings;
	const struct chained_execs *rows;
	const struct totals *programs;            /* finished */
	uint64_t selected_count;                  /* execs that passed the filter */
	const struct resolved_launches *launches; /* those of the rows, resolved; or NULL */
	enum stack_detail stack_detail;
};

void overview_write_text(const struct overview *overview, const struct terminal *terminal);
void overview_write_markdown(const struct overview *overview, FILE *out);
void overview_write_json(const struct overview *overview, FILE *out);
void overview_write_csv(const struct overview *overview, FILE *out);
/** What `snap run --trace-exec` prints. */
void overview_write_snapd(const struct overview *overview, FILE *out);
