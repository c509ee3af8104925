/* The output of `exectime explain`. */
#pragma once
#include "analysis/explain.h"
#include "format/document.h"

void explain_report_write_text(const struct explanation *explanation, const struct document *document);
void explain_report_write_json(const struct explanation *explanation, const struct strings *warnings,
                               FILE *out);
