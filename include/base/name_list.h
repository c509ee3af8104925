/* A few names for a message, and the count of the rest: "a, b, c and 2 more". */
#pragma once
#include "base/buffer.h"

/** A zeroed list is empty. */
struct name_list {
	struct buffer text;
	size_t count, unnamed_count;
};

/** Only the first `max_named` are spelled out. */
static inline void name_list_add(struct name_list *list, struct slice name, size_t max_named)
{
	if (list->count++ < max_named)
		buffer_addf(&list->text, "%s%.*s", list->count > 1 ? ", " : "", SLICE_ARGS(name));
	else
		list->unnamed_count++;
}

/** Call it once. The text lasts as long as the list. */
static inline const char *name_list_finish(struct name_list *list)
{
	if (list->unnamed_count)
		buffer_addf(&list->text, " and %zu more", list->unnamed_count);
	return buffer_string(&list->text);
}

static inline void name_list_deinit(struct name_list *list)
{
	buffer_deinit(&list->text);
}
