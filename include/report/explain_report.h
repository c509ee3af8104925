/* The output of `exectime explain`. */
#pragma once
#include "analysis/profile.h"
#include "format/terminal.h"

void explain_report_write_text(const struct exec *exec, const struct profile *profile,
                               const struct terminal *terminal);
void explain_report_write_json(const struct exec *exec, const struct profile *profile,
                               const struct strings *warnings, FILE *out);
