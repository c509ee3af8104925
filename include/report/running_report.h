/* The opening of a report on an unfinished run: what was still running, and what it was blocked on. */
#pragma once
#include "format/document.h"
#include "format/json.h"
#include "tree/running.h"

/** Writes nothing if nothing was running, and otherwise ends with an empty line. */
void running_report_write(const struct running *running, const struct forest *forest,
                          const struct document *document);

json_t *running_report_json(const struct running *running, const struct forest *forest);
