#include "place.h"

void place_destroy(void *place)
{
	free(((struct place *)place)->corrected);
	free(place);
}

static struct source_location *correct(struct place *place, struct source_locations answer)
{
	if (answer.items == place->corrected)
		return place->corrected;
	size_t size = answer.count * sizeof(*answer.items);
	free(place->corrected);
	place->corrected = memcpy(xmalloc(size), answer.items, size);
	place->answer = (struct source_locations){place->corrected, answer.count};
	return place->corrected;
}

/* Whether `name` is the demangled symbol of the function that the debug information calls `function`. */
static bool is_symbol_of(struct slice name, struct slice function)
{
	if (slice_equals(name, function))
		return true;
	const char *arguments = slice_find(function, "<");
	AUTO_FREE char *stem = slice_dup(arguments ? slice_between(function.data, arguments) : function);
	const char *found = *stem ? slice_find_last(name, stem) : NULL;
	if (!found)
		return false;
	const char *after = found + strlen(stem);
	return (found == name.data || found[-1] == ':' || found[-1] == ' ') && after < slice_end(name) &&
	       strchr("(<[ .", *after);
}

/* For an inlined C++ function without external linkage, GNU addr2line reports the enclosing symbol's name. */
static bool has_enclosing_name(struct source_locations answer)
{
	return answer.count > 1 && !slice_ends_with(answer.items->file, ".c") &&
	       is_symbol_of(answer.items->function, answer.items[answer.count - 1].function);
}

static void check_file(struct place *place)
{
	struct slice reported = place->answer.items->file;
	struct slice file =
	    line_table_correct_file(object_line_table(place->object), place->reading.address, reported);
	if (file.data != reported.data)
		correct(place, place->answer)->file = file;
}

static bool is_ambiguous(struct place *place)
{
	bool result = line_table_is_ambiguous(object_line_table(place->object), place->reading.address);
	place->object->has_ambiguous_lines |= result;
	return result;
}

static void take_answer(void *context, struct source_locations answer)
{
	struct place *place = context;
	struct object *object = place->object;
	uint64_t address = place->reading.address;
	if (answer.count && is_ambiguous(place))
		answer = (struct source_locations){0};
	place->answer = answer;
	object->has_resolved_names |= answer.count > 0;
	if (answer.count && answer.items->line) {
		object->has_resolved_lines = true;
		check_file(place);
	}
	if (has_enclosing_name(answer))
		correct(place, place->answer)->function = (struct slice){0};
	struct source_location reported = answer.count ? place->answer.items[0] : (struct source_location){0};
	/* Lines may be known where functions are not, as under -gsplit-dwarf. */
	if (answer.count > 1 || (reported.line && reported.function.length &&
	                         !symbol_table_is_only_near(object_symbols(object), address, reported.function)))
		return;

	/* Without a line, addr2line reports the nearest symbol at any distance, and another symbol's file. */
	struct slice name = symbol_table_name_at(object_symbols(object), address);
	if (symbol_is_mangled(name) && symbol_is_demangled(reported.function))
		name = reported.function;
	struct source_location checked = {name, reported.line ? reported.file : (struct slice){0}, reported.line};
	if (name.length || reported.line)
		correct(place, (struct source_locations){&checked, 1});
	else
		place->answer = (struct source_locations){0};
}

/* From addr2line, only the demangled name of the symbol is of use here. */
static void take_name_for_dwarf(void *context, struct source_locations reported)
{
	struct place *place = context;
	struct slice symbol = reported.count ? reported.items[reported.count - 1].function : (struct slice){0};
	struct dwarf_info *dwarf = object_dwarf(place->object);
	struct dwarf_locations found = {0};
	if (dwarf)
		dwarf_info_locate(dwarf, place->reading.address, &found);
	if (!found.count) {
		take_answer(place, (struct source_locations){&(struct source_location){symbol}, reported.count > 0});
	} else if (!is_ambiguous(place)) {
		if (symbol_is_demangled(symbol))
			found.items[found.count - 1].function = symbol;
		place->object->has_resolved_lines = true;
		correct(place, (struct source_locations){found.items, found.count});
	} else {
		take_answer(place, (struct source_locations){0});
	}
	VECTOR_FREE(&found);
}

void place_ask(struct place *place, struct pool *pool)
{
	struct object *object = place->object;
	place->is_asked = true;
	pool_callback *take = object->is_from_dwz ? take_name_for_dwarf : take_answer;
	/* Without debug information that it can read, the tool could only demangle. */
	if ((object_has_lines(object) && !object->is_from_dwz) ||
	    symbol_is_mangled(symbol_table_name_at(object_symbols(object), place->reading.address)))
		pool_submit(pool, object->debug.file ? object->debug.path : object->path, place->reading.address, take,
		            place);
	else
		take(place, (struct source_locations){0});
	/* The answer is checked against the line table, so unpack that while the tool warms up. */
	object_line_table(object);
}
