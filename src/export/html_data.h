/* The parts of the JSON inside the page, which the html*.c files write together. */
#pragma once
#include "export_shared.h"

/** An array that is written an element at a time. */
struct page_list {
	struct export_writer *writer;
	bool has_elements;
};

/** The array is the member `key` of an object that has others before it. */
static inline struct page_list page_list_begin(struct export_writer *writer, const char *key)
{
	export_add_key(writer, key);
	export_add(writer, "[");
	return (struct page_list){writer, false};
}

/** Gives the writer, to add the next element to. */
static inline struct export_writer *page_list_next(struct page_list *list)
{
	export_writer_flush_if_full(list->writer);
	if (list->has_elements)
		export_add(list->writer, ",");
	list->has_elements = true;
	return list->writer;
}

/** Adds null for UNKNOWN. */
static inline void page_list_add_number(struct page_list *list, int64_t value)
{
	if (value == UNKNOWN)
		export_add(page_list_next(list), "null");
	else
		buffer_add_integer(&page_list_next(list)->out, value);
}

static inline void page_list_end(const struct page_list *list)
{
	export_add(list->writer, "]\n");
}

/** UNKNOWN for FOREST_NONE. */
static inline int64_t page_id_of(const struct forest *forest, uint32_t exec)
{
	return exec == FOREST_NONE ? UNKNOWN : forest->execs.items[exec].exec->id;
}

/** The bits of an exec's `flags`. */
enum page_flag {
	FLAG_PASSES = 1,
	FLAG_CUT = 2,
	FLAG_FAILED = 4,
	FLAG_UNFINISHED = 8,
	FLAG_TRACER = 16,
	FLAG_UNTRACED = 32,
};

int64_t page_flags_of(const struct timeline *timeline, uint32_t index);
/** What the page calls a grouping. */
const char *page_grouping_name(enum grouping_key key);

/** One run, as assets/run.js reads it. `name` may be empty. */
void page_write_run(struct export_writer *writer, const struct export_source *source, struct slice name);
/** The members of a run that describe its execs. */
void page_write_execs(struct export_writer *writer, const struct export_source *source);
/** The members `leads` and `why`, which are about the whole run even if only a part is shown. */
void page_write_leads(struct export_writer *writer, const struct timeline *timeline);
/** The members `flags` and `unstarted`, which are about the whole run too. */
void page_write_marks(struct export_writer *writer, const struct timeline *timeline);
/** The members `findings` and `doubts`. */
void page_write_findings(struct export_writer *writer, const struct timeline *timeline);
/** The member `prediction`, if the run has jobs and its log supports one. */
void page_write_prediction(struct export_writer *writer, const struct timeline *timeline);
/** The object that assets/changes-card.js and diff-header.js read. */
void page_write_diff(struct export_writer *writer, const struct diff *diff);
