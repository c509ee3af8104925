/* The default report, for a command that has just made a log. */
#pragma once
#include "base/error.h"
#include "format/terminal.h"

MUST_CHECK struct error *report_print_default(const char *log_path, FILE *out, enum color_choice color);
