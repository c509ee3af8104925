/* Lets `record` print the default report of the log that it has just made. */
#pragma once
#include "base/error.h"
#include "format/document.h"

MUST_CHECK struct error *report_print_default(const char *log_path, FILE *out, enum color_choice color);
