#include "debug_file.h"

#include <zlib.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

static bool belongs_to(const struct elf_file *candidate, const struct elf_file *object)
{
	const struct elf_facts *facts = elf_file_facts(candidate), *wanted = elf_file_facts(object);
	/* A debug link may name the object's own base name, and so lead back to it. */
	if (!facts->has_lines && (!facts->has_all_symbols || wanted->has_all_symbols))
		return false;
	if (wanted->build_id.length && facts->build_id.length)
		return slice_equals(facts->build_id, wanted->build_id);
	return wanted->debug_link.length &&
	       crc32_z(0, (const unsigned char *)facts->bytes.data, facts->bytes.length) == wanted->debug_link_crc;
}

static struct strings list_folders(const struct resolver_options *options)
{
	struct strings folders = {0};
	for (size_t i = 0; i < options->debug_dir_count; i++)
		strings_addf(&folders, "%s", options->debug_dirs[i]);
	if (options->sysroot && *options->sysroot)
		strings_addf(&folders, "%s" SYSTEM_DEBUG_DIR, options->sysroot);
	strings_addf(&folders, SYSTEM_DEBUG_DIR);
	return folders;
}

static void list_by_build_id(struct slice id, const struct strings *folders, struct strings *paths)
{
	if (id.length > 2)
		VECTOR_EACH(folder, folders)
			strings_addf(paths, "%s/.build-id/%.2s/%.*s.debug", *folder, id.data,
			             SLICE_ARGS(slice_drop(id, 2)));
}

static struct strings list_candidates(const struct elf_file *object, const char *logged_path,
                                      const struct resolver_options *options)
{
	const char *root = options->sysroot ? options->sysroot : "";
	CLEANUP(strings_deinit) struct strings folders = list_folders(options);
	struct strings paths = {0};
	list_by_build_id(elf_file_facts(object)->build_id, &folders, &paths);

	struct slice link = elf_file_facts(object)->debug_link;
	struct slice name = slice_basename(slice_from_string(logged_path));
	struct slice home = slice_between(logged_path, name.data);
	if (link.length) {
		strings_addf(&paths, "%s%.*s%.*s", root, SLICE_ARGS(home), SLICE_ARGS(link));
		strings_addf(&paths, "%s%.*s.debug/%.*s", root, SLICE_ARGS(home), SLICE_ARGS(link));
		VECTOR_EACH(folder, &folders) {
			strings_addf(&paths, "%s%.*s%.*s", *folder, SLICE_ARGS(home), SLICE_ARGS(link));
			strings_addf(&paths, "%s/%.*s", *folder, SLICE_ARGS(link));
		}
	}
	/* Users also keep the unstripped file, or its debug file, directly in a folder. */
	for (size_t i = 0; i < options->debug_dir_count; i++) {
		strings_addf(&paths, "%s/%.*s.debug", options->debug_dirs[i], SLICE_ARGS(name));
		strings_addf(&paths, "%s/%.*s", options->debug_dirs[i], SLICE_ARGS(name));
	}
	return paths;
}

static bool is_shared_by(const struct elf_file *candidate, const struct elf_file *file)
{
	struct slice id = elf_file_facts(file)->shared_build_id;
	return id.length && slice_equals(elf_file_facts(candidate)->build_id, id);
}

static struct strings list_shared_candidates(const struct elf_file *file, const char *path,
                                             const struct resolver_options *options)
{
	CLEANUP(strings_deinit) struct strings folders = list_folders(options);
	struct strings paths = {0};
	list_by_build_id(elf_file_facts(file)->shared_build_id, &folders, &paths);

	struct slice link = elf_file_facts(file)->shared_link;
	/* A relative link starts from the file itself, to which the entry in .build-id may be only a symlink. */
	AUTO_FREE char *real = realpath(path, NULL);
	if (slice_starts_with(link, "/"))
		strings_addf(&paths, "%s%.*s", options->sysroot ? options->sysroot : "", SLICE_ARGS(link));
	else if (real)
		strings_addf(&paths, "%.*s/%.*s", (int)(strrchr(real, '/') - real), real, SLICE_ARGS(link));

	const char *tail = slice_find(link, "/.dwz/");
	VECTOR_EACH(folder, &folders) {
		if (tail)
			strings_addf(&paths, "%s%.*s", *folder, SLICE_ARGS(slice_between(tail, slice_end(link))));
		strings_addf(&paths, "%s/%.*s", *folder, SLICE_ARGS(slice_basename(link)));
	}
	return paths;
}

struct debug_search {
	const struct elf_file *owner;
	bool (*fits)(const struct elf_file *candidate, const struct elf_file *owner);
	struct slice build_id; /* of the file that is sought */
};

static struct debug_file try_path(const struct debug_search *search, const char *path)
{
	struct elf_file *candidate;
	error_destroy(elf_file_open(path, &candidate));
	if (candidate && search->fits(candidate, search->owner))
		return (struct debug_file){candidate, xstrdup(path)};
	elf_file_close(candidate);
	return (struct debug_file){0};
}

static struct debug_file find(const struct debug_search *search, const struct strings *paths,
                              struct debug_server *server)
{
	VECTOR_EACH(path, paths) {
		struct debug_file found = try_path(search, *path);
		if (found.file)
			return found;
	}
	AUTO_FREE char *fetched = debug_server_fetch(server, search->build_id);
	return fetched ? try_path(search, fetched) : (struct debug_file){0};
}

struct debug_file debug_file_find(const struct elf_file *object, const char *logged_path,
                                  const struct resolver_options *options, struct debug_server *server)
{
	CLEANUP(strings_deinit) struct strings paths = list_candidates(object, logged_path, options);
	return find(&(struct debug_search){object, belongs_to, elf_file_facts(object)->build_id}, &paths, server);
}

struct elf_file *debug_file_find_shared(const struct elf_file *file, const char *path,
                                        const struct resolver_options *options, struct debug_server *server)
{
	CLEANUP(strings_deinit) struct strings paths = list_shared_candidates(file, path, options);
	struct debug_file found =
	    find(&(struct debug_search){file, is_shared_by, elf_file_facts(file)->shared_build_id}, &paths, server);
	free(found.path);
	return found.file;
}
