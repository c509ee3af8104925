/* The output of `exectime report`: the slowest execs, or totals by program, label or site. */
#pragma once
#include "analysis/totals.h"
#include "analysis/wrapper_chains.h"
#include "model/model.h"
#include "report/launch_chain.h"
#include "tree/sites.h"

enum overview_rows {
	BY_EXEC,
	BY_PROGRAM,
	BY_LABEL,
	BY_SITE,
};

struct overview {
	enum overview_rows by;
	const struct summary *summary;
	const struct strings *warnings;
	const struct chained_execs *rows;         /* for BY_EXEC */
	const struct totals *totals;              /* finished; for all but BY_SITE */
	const struct sites *sites;                /* for BY_SITE */
	size_t limit;                             /* of the rows of totals or sites */
	uint64_t selected_count;                  /* execs that passed the filter */
	const struct resolved_launches *launches; /* those of the rows, resolved; or NULL */
	enum stack_detail stack_detail;
};

/** Only BY_EXEC has FORMAT_SNAPD, which is what `snap run --trace-exec` prints. */
void overview_write(const struct overview *overview, const struct document *document);
