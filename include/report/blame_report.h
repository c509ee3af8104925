/* The output of `exectime blame`. */
#pragma once
#include "format/document.h"
#include "tree/blame.h"
#include "tree/findings.h"
#include "tree/main_groups.h"
#include "tree/running.h"

struct blame_report {
	const struct forest *forest;
	const struct critical_path *path;
	const struct blame *blame;
	const struct main_groups *phases, *compiles; /* not in JSON */
	const struct findings *findings;
	bool is_recorded;               /* by `exectime record` */
	const struct strings *warnings; /* part of JSON and Markdown; text leaves them to standard error */
	const struct running *running;
};

void blame_report_write(const struct blame_report *report, const struct document *document);
void blame_report_write_json(const struct blame_report *report, FILE *out);

/** Appends "CPU time 21.0s on 2 cores, which it kept 44% busy.", or as much of that as is known. */
void blame_report_add_machine(struct buffer *out, const struct machine_load *load);
