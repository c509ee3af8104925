#include "run_files.h"

#include <sys/stat.h>

#include "label/label.h"
#include "reading.h"

struct file_search {
	struct stat status;
	struct slice name; /* the file's base name, with links resolved */
	bool is_found;
};

static bool leads_to_file(const struct file_search *search, struct slice folder, struct slice path)
{
	AUTO_FREE char *joined = xasprintf("%.*s/%.*s", SLICE_ARGS(folder), SLICE_ARGS(path));
	struct stat status;
	return stat(joined, &status) == 0 && status.st_dev == search->status.st_dev &&
	       status.st_ino == search->status.st_ino;
}

/* A relative path is tried from here too: the log may lack the exec's folder, or come from another checkout. */
static void consider(struct file_search *search, const struct exec *exec, struct slice path)
{
	if (search->is_found || !slice_equals(slice_basename(path), search->name))
		return;
	struct slice cwd = exec_context(exec)->cwd;
	if (slice_starts_with(path, "/"))
		search->is_found = leads_to_file(search, SLICE(""), path);
	else
		search->is_found =
		    leads_to_file(search, SLICE("."), path) || (cwd.length && leads_to_file(search, cwd, path));
}

static void search_exec(void *context, struct exec *exec)
{
	struct file_search *search = context;
	consider(search, exec, exec_path(exec));
	const struct script_stack *script = exec_context(exec)->script;
	for (uint32_t i = 0; script && i < script->count; i++)
		consider(search, exec, script->frames[i].file);

	size_t subject = label_subject_index(exec), index = 0;
	for (struct slice rest = exec_arguments(exec), argument; slice_split(&rest, '\0', &argument); index++)
		if (index == subject || !exec_parent(exec))
			consider(search, exec, argument);
}

bool run_files_include(const struct arguments *logs, const char *path)
{
	AUTO_FREE char *real_path = realpath(path, NULL);
	struct file_search search = {0};
	if (!logs->count || !real_path || stat(real_path, &search.status) != 0)
		return false;
	search.name = slice_basename(slice_from_string(real_path));

	/* The command reports what is wrong with a log when it reads that itself. */
	CLEANUP(runs_deinit) struct runs runs;
	error_destroy(reading_find_runs(logs, &runs));
	VECTOR_EACH(run, &runs) {
		if (!run_written_ns(run))
			continue;
		struct reading_request request = {
		    &(struct general_options){0}, {.on_exec = search_exec, .context = &search}, .allows_untimed = true};
		CLEANUP(reading_deinit) struct reading reading;
		error_destroy(reading_read(run, &request, &reading));
	}
	return search.is_found;
}
