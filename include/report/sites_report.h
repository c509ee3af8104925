/* The table of `--by site`. */
#pragma once
#include "format/terminal.h"
#include "model/model.h"
#include "tree/sites.h"

struct sites_report {
	const struct summary *summary;
	const struct strings *warnings;
	const struct sites *sites; /* finished */
	size_t limit;
	uint64_t selected_count;
};

void sites_report_write_text(const struct sites_report *report, const struct terminal *terminal);
void sites_report_write_markdown(const struct sites_report *report, FILE *out);
void sites_report_write_json(const struct sites_report *report, FILE *out);
void sites_report_write_csv(const struct sites_report *report, FILE *out);
