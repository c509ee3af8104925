/* The opening of a report on an unfinished run: what was still running, and what it was blocked on. */
#pragma once
#include "format/json.h"
#include "format/terminal.h"
#include "tree/running.h"

/* These two write nothing if nothing was running, and otherwise end with an empty line. */
void running_report_write_text(const struct running *running, const struct forest *forest,
                               const struct terminal *terminal);
void running_report_write_markdown(const struct running *running, const struct forest *forest, FILE *out);

json_t *running_report_json(const struct running *running, const struct forest *forest);
