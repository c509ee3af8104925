#include "built_programs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "scratch.h"

/* Package managers keep other people's programs in these folders. */
#define PACKAGE_FOLDERS                                                                                        \
	"node_modules site-packages vendor .bundle .cache .cargo .direnv .go .gradle .m2 .npm .nvm .pixi "         \
	".pnpm-store .rustup .terraform .tools .yarn"
#define BUILT_ENDINGS "so a node jar class dll wasm js mjs cjs"
/* A lone ignored file of these kinds usually holds local settings or a version number. */
#define SCRIPT_ENDINGS "py sh rb pl pm lua php"
#define DOCUMENT_ENDINGS "md rst adoc README LICENSE NEWS"
#define MAX_RECORD_BYTES (16 << 20)

/* The bits of fts_number. An entry inherits them from its folder. */
enum {
	IS_IGNORED = 1,
	IS_THIRD_PARTY = 2,
};

static bool has_entry(const FTSENT *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder->fts_path, name);
	return access(path, F_OK) == 0;
}

static bool holds_packages(const FTSENT *folder)
{
	return slice_is_in_list(slice_from_string(folder->fts_name), PACKAGE_FOLDERS) ||
	       has_entry(folder, "pyvenv.cfg") || has_entry(folder, "conda-meta");
}

/* A script that git does not ignore was probably written by hand, such as one that drives a benchmark. */
static bool is_built_program(const FTSENT *file)
{
	struct slice ending = scratch_file_ending(file->fts_name);
	if (file->fts_number & IS_IGNORED && slice_is_in_list(ending, BUILT_ENDINGS))
		return true;
	if (file->fts_parent->fts_number & IS_IGNORED && slice_is_in_list(ending, SCRIPT_ENDINGS))
		return true;
	return file->fts_statp->st_mode & S_IXUSR &&
	       (scratch_file_starts_with(file->fts_path, "\177ELF") ||
	        (file->fts_number & IS_IGNORED && scratch_file_starts_with(file->fts_path, "#!")));
}

/* Returns the changed file of which `file` is an installed copy, or NULL. */
static const char *find_original(const struct built_search *search, const struct map *changed,
                                 const FTSENT *file)
{
	const struct strings *names = map_find(changed, slice_from_string(file->fts_name));
	for (size_t i = 0; names && file->fts_statp->st_size && i < names->count; i++) {
		for (size_t version = 0; version < COUNT_OF(search->sources); version++) {
			AUTO_FREE char *source = xasprintf("%s%s", search->sources[version], names->items[i]);
			if (scratch_files_are_equal(source, file->fts_path))
				return names->items[i];
		}
	}
	return NULL;
}

/* pip notes where a package came from, and lists its files. An editable install runs the source itself. */
static void add_own_package(const struct built_search *search, const FTSENT *origin, struct tripwire *tripwire)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer url = {0};
	buffer_add_string(&url, "\"file://");
	for (const char *at = search->folder; *at; at++)
		buffer_addf(&url, is_alphanumeric(*at) || is_one_of(*at, "/_.-~") ? "%c" : "%%%02X",
		            (unsigned char)*at);
	struct slice json = scratch_read_file(origin->fts_path, MAX_RECORD_BYTES, &text);
	const char *found = slice_find(json, buffer_string(&url));
	if (!found || !is_one_of(found[url.length], "\"/") || slice_find(json, "\"editable\": true") ||
	    slice_find(json, "\"editable\":true"))
		return;
	AUTO_FREE char *info = slice_dup((struct slice){origin->fts_path, origin->fts_parent->fts_pathlen});
	AUTO_FREE char *record = xasprintf("%s/RECORD", info);
	for (struct slice rest = scratch_read_file(record, MAX_RECORD_BYTES, &text), line;
	     slice_split(&rest, '\n', &line);) {
		AUTO_FREE char *name =
		    xasprintf("%.*s/%.*s", (int)(strrchr(info, '/') - info), info, SLICE_ARGS(slice_until(line, ",")));
		if (!strstr(name, ".dist-info/") && !slice_ends_with(slice_from_string(name), ".pth"))
			tripwire_add_built(tripwire, name + strlen(search->folder), NULL);
	}
}

static void examine_file(const struct built_search *search, const struct map *changed, const FTSENT *file,
                         struct tripwire *tripwire)
{
	const char *name = file->fts_path + strlen(search->folder),
	           *original = find_original(search, changed, file);
	if (original || (!(file->fts_number & IS_THIRD_PARTY) && is_built_program(file))) {
		/* With --git the first version lacks all that is not tracked; otherwise the second lacks the file. */
		for (size_t version = 0; version < COUNT_OF(search->sources); version++) {
			AUTO_FREE char *source = xasprintf("%s%s", search->sources[version], name);
			if (strcmp(source, file->fts_path) != 0 && access(source, F_OK) == 0)
				return;
		}
		tripwire_add_built(tripwire, name, original);
	} else if (strcmp(file->fts_name, "direct_url.json") == 0) {
		add_own_package(search, file, tripwire);
	}
}

void built_programs_find(const struct built_search *search, struct tripwire *tripwire)
{
	CLEANUP(map_deinit) struct map changed = {0}; /* from a base name to the changed files that have it */
	VECTOR_EACH(file, &tripwire->files) {
		if (slice_is_in_list(scratch_file_ending(file->name), DOCUMENT_ENDINGS))
			continue;
		struct strings *names =
		    map_obtain(&changed, slice_basename(slice_from_string(file->name)), sizeof(*names));
		VECTOR_PUSH(names, file->name);
	}
	if (!map_count(&changed))
		return;
	AUTO_WALK FTS *walk = scratch_walk(search->folder);
	for (FTSENT *entry; (entry = fts_read(walk));) {
		if (entry->fts_level == FTS_ROOTLEVEL)
			continue;
		entry->fts_number = entry->fts_parent->fts_number;
		entry->fts_number |= map_find(search->ignored, slice_from_string(entry->fts_path)) ? IS_IGNORED : 0;
		if (strcmp(entry->fts_name, ".git") == 0 || strcmp(entry->fts_path, search->scratch) == 0 ||
		    strcmp(entry->fts_path, search->sources[1]) == 0)
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F)
			examine_file(search, &changed, entry, tripwire);
		else if (entry->fts_info == FTS_D && !(entry->fts_number & IS_THIRD_PARTY) && holds_packages(entry))
			entry->fts_number |= IS_THIRD_PARTY;
	}
	for (struct strings *names = map_first(&changed); names; names = map_next(names))
		VECTOR_FREE(names);
}
