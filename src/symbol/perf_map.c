#include "symbol/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/vector.h"

struct perf_map_entry {
	uint64_t start, end;
	uint64_t reach; /* the highest end among this entry and those sorted before it */
	size_t line_offset;
	struct slice name;
};

struct perf_map {
	struct buffer text;
	VECTOR(struct perf_map_entry) entries; /* by start */
};

static bool parse_number(struct cursor *cur, uint64_t *value)
{
	cursor_skip(cur, "0x");
	return cursor_hex(cur, value) && cursor_skip_blanks(cur);
}

static int compare_starts(const void *a, const void *b)
{
	return COMPARE(((const struct perf_map_entry *)a)->start, ((const struct perf_map_entry *)b)->start);
}

/* Takes over `text`. A last line without its newline is still being written, and is left out. */
static struct perf_map *index_text(struct buffer text)
{
	struct perf_map *map = xcalloc(1, sizeof(*map));
	map->text = text;
	struct slice all = buffer_slice(&map->text), line;
	for (struct slice rest = all; slice_split(&rest, '\n', &line) && slice_end(line) < slice_end(all);) {
		struct cursor cur = cursor_from_slice(line);
		struct perf_map_entry entry = {.line_offset = (size_t)(line.data - all.data)};
		uint64_t size;
		if (!parse_number(&cur, &entry.start) || !parse_number(&cur, &size) ||
		    __builtin_add_overflow(entry.start, size, &entry.end))
			continue;
		entry.name = slice_trim(cursor_rest(&cur));
		if (entry.name.length)
			VECTOR_PUSH(&map->entries, entry);
	}
	VECTOR_SORT(&map->entries, compare_starts);
	uint64_t reach = 0;
	VECTOR_EACH(entry, &map->entries)
		entry->reach = reach = MAX(reach, entry->end);
	return map;
}

struct perf_map *perf_map_create(struct slice text)
{
	struct buffer copy = {0};
	buffer_add(&copy, text);
	return index_text(copy);
}

struct perf_map *perf_map_open(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (descriptor < 0)
		return NULL;
	enum {
		STEP = 1 << 16
	};
	struct buffer text = {0};
	for (ssize_t count; (count = read(descriptor, buffer_reserve(&text, STEP), STEP)) > 0;)
		text.length += (size_t)count;
	return index_text(text);
}

void perf_map_destroy(struct perf_map *map)
{
	if (!map)
		return;
	buffer_deinit(&map->text);
	VECTOR_FREE(&map->entries);
	free(map);
}

/* Both a function ("get size") and a path may hold spaces, so look for the way that a script's name starts. */
static const char *find_script(struct slice text)
{
	static const char *const starts[] = {" file://", " node:", " /"};
	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		const char *found = slice_find(text, starts[i]);
		if (found)
			return found;
	}
	return slice_find_last(text, " ");
}

/* V8 writes "KIND:", a mark for the compiler's tier, then "FUNCTION SCRIPT:LINE"; newer ones add ":COLUMN". */
static struct source_location split_name(struct slice name)
{
	static const char *const kinds[] = {
	    "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
	struct cursor cur = cursor_from_slice(name);
	size_t kind = 0;
	while (kind < COUNT_OF(kinds) && !cursor_skip(&cur, kinds[kind]))
		kind++;
	while (cursor_peek(&cur) && strchr("~^+*'", cursor_peek(&cur)))
		cur.at++;

	struct slice rest = cursor_rest(&cur);
	uint32_t line;
	if (kind == COUNT_OF(kinds) || !slice_drop_line_number(&rest, &line))
		return (struct source_location){.function = name};
	slice_drop_line_number(&rest, &line); /* if there is another, the first was the column */
	const char *space = find_script(rest);
	if (!space)
		return (struct source_location){.function = name};
	struct cursor script = {space + 1, slice_end(rest)};
	cursor_skip(&script, "file://");
	return (struct source_location){space > rest.data ? slice_between(rest.data, space) : SLICE("(anonymous)"),
	                                cursor_rest(&script), line};
}

bool perf_map_find(const struct perf_map *map, uint64_t address, size_t byte_limit,
                   struct source_location *location)
{
	const struct perf_map_entry *entries = map->entries.items, *best = NULL;
	size_t below = VECTOR_COUNT_UP_TO(&map->entries, start, address);
	for (size_t i = below; i-- > 0 && entries[i].reach > address;) {
		if (entries[i].end > address && entries[i].line_offset < byte_limit &&
		    (!best || entries[i].line_offset > best->line_offset))
			best = &entries[i];
	}
	if (best)
		*location = split_name(best->name);
	return best;
}
