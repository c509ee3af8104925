#include "object.h"

/*
 * Coroutines have frames that follow no call. If one address in this many does not, the file is another build.
 */
#define MISMATCH_ONE_IN 4

static void refuse(struct object *object, const char *reason)
{
	elf_file_close(object->file);
	object->file = NULL;
	object->refusal = xstrdup(reason);
}

struct elf_file *object_file_with_lines(const struct object *object)
{
	return object->debug.file ? object->debug.file : object->file;
}

static void open_object(struct object *object, const struct frame *frame, const struct objects *objects)
{
	const struct resolver_options *options = objects->options;
	AUTO_FREE char *logged_path = slice_dup(frame->object);
	object->path = xasprintf("%s%s", options->sysroot ? options->sysroot : "", logged_path);
	object->first_seen_ns = INT64_MAX;
	struct error *error = elf_file_open(object->path, &object->file);
	if (error)
		refuse(object, error->message);
	else if (frame->build_id.length && !slice_equals(frame->build_id, elf_file_facts(object->file)->build_id))
		refuse(object, "its build id has changed since the trace");
	else if (frame->deleted && !frame->build_id.length && !options->sysroot)
		refuse(object, "deleted or changed while it ran");
	else if (!elf_file_facts(object->file)->has_lines)
		object->debug = debug_file_find(object->file, logged_path, options, objects->server);
	object->is_from_dwz = object->file && dwarf_info_is_from_dwz(object_file_with_lines(object));
	if (object->is_from_dwz && elf_file_facts(object_file_with_lines(object))->shared_link.length)
		object->shared_debug = debug_file_find_shared(object_file_with_lines(object),
		                                              object->debug.file ? object->debug.path : object->path,
		                                              options, objects->server);
	object->is_identified = object->file && frame->build_id.length;
	error_destroy(error);
}

static char mark_of(const struct frame *frame)
{
	return frame->deleted ? '-' : '+';
}

static bool is_identity(struct slice key, const struct frame *frame)
{
	size_t split = frame->build_id.length;
	return slice_equals(slice_drop(key, split + 1), frame->object) && key.data[split] == mark_of(frame) &&
	       slice_equals(slice_take(key, split), frame->build_id);
}

struct object *objects_find(struct objects *objects, const struct frame *frame)
{
	if (frame->kind != FRAME_OBJECT || !slice_starts_with(frame->object, "/") || frame_is_generated(frame))
		return NULL;
	/* Neighbouring frames mostly share their object, and comparing is cheaper than hashing. */
	if (objects->latest && is_identity(buffer_slice(&objects->key), frame))
		return objects->latest;
	objects->key.length = 0;
	buffer_add(&objects->key, frame->build_id);
	buffer_add_char(&objects->key, mark_of(frame));
	buffer_add(&objects->key, frame->object);
	struct object *object = map_obtain(&objects->by_identity, buffer_slice(&objects->key), sizeof(*object));
	if (!object->path)
		open_object(object, frame, objects);
	return objects->latest = object;
}

void objects_deinit(struct objects *objects)
{
	for (struct object *object = map_first(&objects->by_identity); object; object = map_next(object)) {
		dwarf_info_close(object->dwarf);
		elf_file_close(object->shared_debug);
		line_table_deinit(&object->line_table);
		VECTOR_FREE(&object->symbols);
		elf_file_close(object->file);
		elf_file_close(object->debug.file);
		free(object->debug.path);
		free(object->refusal);
		free(object->path);
	}
	map_deinit(&objects->by_identity);
	buffer_deinit(&objects->key);
}

const struct symbol_table *object_symbols(struct object *object)
{
	if (!object->has_symbols)
		symbol_table_load(&object->symbols, object->file, object->debug.file);
	object->has_symbols = true;
	return &object->symbols;
}

struct line_table *object_line_table(struct object *object)
{
	struct elf_file *file = object_file_with_lines(object);
	if (!object->has_line_table)
		object->line_table.sections = (struct line_sections){elf_file_section(file, ".debug_line"),
		                                                     elf_file_section(file, ".debug_line_str"),
		                                                     elf_file_facts(file)->is_big_endian};
	object->has_line_table = true;
	return &object->line_table;
}

struct dwarf_info *object_dwarf(struct object *object)
{
	if (!object->has_dwarf)
		object->dwarf = dwarf_info_open(object_file_with_lines(object), object->shared_debug);
	object->has_dwarf = true;
	return object->dwarf;
}

bool object_has_lines(const struct object *object)
{
	return elf_file_facts(object_file_with_lines(object))->has_lines;
}

int64_t object_known_good_ns(const struct objects *objects, const struct object *object)
{
	if (objects->options->sysroot || object->is_identified)
		return INT64_MAX;
	int64_t written_ns = objects->options->log_written_ns;
	return object->first_seen_ns == INT64_MAX && written_ns ? written_ns : object->first_seen_ns;
}

const char *object_rejection_reason(const struct objects *objects, const struct object *object)
{
	if (!object->file || object->is_identified)
		return object->refusal;
	if (object->has_moved_symbol ||
	    (object->mismatch_count &&
	     object->mismatch_count * MISMATCH_ONE_IN >= object->match_count + object->mismatch_count))
		return "changed since the trace: its code does not fit the frames";
	/*
	 * Editing a comment moves lines but no code, so the time matters too. A file that is older than the log
	 * may have been copied here along with it, and only gets a warning.
	 */
	if (elf_file_facts(object->file)->modified_ns >
	    MAX(object_known_good_ns(objects, object), objects->options->log_written_ns))
		return "changed since the trace, going by its time; if it is only a copy, pass --sysroot /";
	return NULL;
}
