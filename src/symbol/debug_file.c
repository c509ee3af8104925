#include "debug_file.h"

#include <zlib.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

static bool belongs_to(const struct elf_file *candidate, const struct elf_file *object)
{
	const struct elf_facts *facts = elf_file_facts(candidate), *wanted = elf_file_facts(object);
	/* A debug link may name the object's own base name, and so lead back to it. */
	if (!facts->has_lines && (!facts->has_all_symbols || wanted->has_all_symbols))
		return false;
	if (elf_file_build_id(object).length && elf_file_build_id(candidate).length)
		return slice_equals(elf_file_build_id(candidate), elf_file_build_id(object));
	return wanted->debug_link.length &&
	       crc32_z(0, (const unsigned char *)facts->bytes.data, facts->bytes.length) == wanted->debug_link_crc;
}

static void list_candidates(const struct elf_file *object, const char *logged_path,
                            const struct resolver_options *options, struct strings *paths)
{
	const char *root = options->sysroot ? options->sysroot : "";
	struct strings folders = {0};
	for (size_t i = 0; i < options->debug_dir_count; i++)
		strings_addf(&folders, "%s", options->debug_dirs[i]);
	if (*root)
		strings_addf(&folders, "%s" SYSTEM_DEBUG_DIR, root);
	strings_addf(&folders, SYSTEM_DEBUG_DIR);

	struct slice id = elf_file_build_id(object), link = elf_file_facts(object)->debug_link;
	struct slice name = slice_basename(slice_from_string(logged_path));
	struct slice home = slice_between(logged_path, name.data);
	if (id.length > 2)
		VECTOR_EACH(folder, &folders)
			strings_addf(paths, "%s/.build-id/%.2s/%.*s.debug", *folder, id.data,
			             SLICE_ARGS(slice_drop(id, 2)));
	if (link.length) {
		strings_addf(paths, "%s%.*s%.*s", root, SLICE_ARGS(home), SLICE_ARGS(link));
		strings_addf(paths, "%s%.*s.debug/%.*s", root, SLICE_ARGS(home), SLICE_ARGS(link));
		VECTOR_EACH(folder, &folders) {
			strings_addf(paths, "%s%.*s%.*s", *folder, SLICE_ARGS(home), SLICE_ARGS(link));
			strings_addf(paths, "%s/%.*s", *folder, SLICE_ARGS(link));
		}
	}
	/* People also just keep the unstripped file, or its debug half, in a folder. */
	for (size_t i = 0; i < options->debug_dir_count; i++) {
		strings_addf(paths, "%s/%.*s.debug", options->debug_dirs[i], SLICE_ARGS(name));
		strings_addf(paths, "%s/%.*s", options->debug_dirs[i], SLICE_ARGS(name));
	}
	strings_deinit(&folders);
}

struct debug_file debug_file_find(const struct elf_file *object, const char *logged_path,
                                  const struct resolver_options *options)
{
	struct strings paths = {0};
	list_candidates(object, logged_path, options, &paths);
	struct debug_file found = {0};
	VECTOR_EACH(path, &paths) {
		struct elf_file *candidate;
		error_destroy(elf_file_open(*path, &candidate));
		if (candidate && belongs_to(candidate, object)) {
			found = (struct debug_file){candidate, xstrdup(*path)};
			break;
		}
		elf_file_close(candidate);
	}
	strings_deinit(&paths);
	return found;
}
