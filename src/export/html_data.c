#include "html_data.h"

#include <inttypes.h>

struct page_list page_list_begin(FILE *out, const char *key)
{
	fprintf(out, ",\n\"%s\": [", key);
	return (struct page_list){out, false};
}

FILE *page_list_next(struct page_list *list)
{
	if (list->has_elements)
		fputc(',', list->out);
	list->has_elements = true;
	return list->out;
}

void page_list_add_number(struct page_list *list, int64_t value)
{
	if (value == UNKNOWN)
		fputs("null", page_list_next(list));
	else
		fprintf(page_list_next(list), "%" PRId64, value);
}

void page_list_end(const struct page_list *list)
{
	fputc(']', list->out);
}

int64_t page_texts_number(struct map *texts, struct slice text)
{
	size_t *number = map_obtain(texts, text, sizeof(*number)); /* from 1 */
	if (!*number)
		*number = map_count(texts);
	return (int64_t)*number - 1;
}

void page_texts_write(FILE *out, const struct map *texts, bool redact)
{
	struct page_list list = page_list_begin(out, "texts");
	for (const void *entry = map_first(texts); entry; entry = map_next(entry))
		json_write(page_list_next(&list), export_text(map_key(entry), redact));
	page_list_end(&list);
}
