/* The parts of the JSON inside the page, which html.c, html_run.c and html_findings.c write together. */
#pragma once
#include "base/map.h"
#include "export_shared.h"

/** A member of an object that has others before it, whose value is an array written an element at a time. */
struct page_list {
	FILE *out;
	bool has_elements;
};

struct page_list page_list_begin(FILE *out, const char *key);
/** Gives the file, to write the next element to. */
FILE *page_list_next(struct page_list *list);
/** Adds null for UNKNOWN. */
void page_list_add_number(struct page_list *list, int64_t value);
void page_list_end(const struct page_list *list);

/** Texts that many execs share. Each is masked and written once, and known elsewhere by its number. */
int64_t page_texts_number(struct map *texts, struct slice text);
void page_texts_write(FILE *out, const struct map *texts, bool redact);

/** One run, as assets/run.js reads it. `name` may be empty. */
void page_write_run(FILE *out, const struct export_source *source, struct slice name);
/** Its members `findings` and `doubts`. */
void page_write_findings(FILE *out, const struct export_source *source);
