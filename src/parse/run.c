#include "parse/run.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/map.h"
#include "lines.h"
#include "secret/redact.h"

#define PID_LIMIT 4194304
#define LOOK_SIZE ((size_t)64 << 10)

int32_t run_task_of(const char *path)
{
	const char *dot = strrchr(path, '.');
	struct cursor cur = cursor_from_slice(slice_from_string(dot ? dot + 1 : ""));
	int64_t tid;
	/* strace pads no pid with zeroes, while people number their runs 01, 02 and so on. */
	if (cursor_peek(&cur) == '0' || !cursor_decimal(&cur, &tid) || !cursor_at_end(&cur) || tid > PID_LIMIT)
		return 0;
	return (int32_t)tid;
}

int64_t run_written_ns(const struct run *run)
{
	int64_t newest_ns = 0;
	VECTOR_EACH(path, &run->paths) {
		int64_t time_ns = source_written_ns(*path);
		newest_ns = MAX(newest_ns, time_ns);
	}
	return newest_ns;
}

static struct slice prefix_of(const char *path)
{
	return slice_between(path, strrchr(path, '.'));
}

static int compare_tasks(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	int order = slice_compare(prefix_of(a), prefix_of(b));
	return order ? order : COMPARE(run_task_of(a), run_task_of(b));
}

/* Judges by the first file that has strace lines. One that cannot be read is reported when its turn comes. */
static bool has_pid_column(const struct strings *paths)
{
	VECTOR_EACH(path, paths) {
		CLEANUP(blocks_close) struct blocks blocks = {0};
		CLEANUP(block_deinit) struct block block = {0};
		CLEANUP(layout_deinit) struct layout layout = {0};
		struct error *error = blocks_open(&blocks, *path, LOOK_SIZE, long_line_matters);
		if (!error)
			error = blocks_next(&blocks, &block);
		if (!error && layout_detect((struct slice){block.text, block.length}, true, &layout))
			return layout.pid_column || layout.pid_brackets;
		error_destroy(error);
	}
	return false;
}

/* The name is shown in reports and stored in baselines. The caller frees it. */
static char *shown_name(struct slice path)
{
	char *name = slice_dup(path);
	name[redact_in_place(name, path.length, REDACT_FOLDER)] = '\0';
	return name;
}

static void add_log(struct runs *runs, const char *path)
{
	struct run run = {shown_name(slice_from_string(path))};
	strings_addf(&run.paths, "%s", path);
	VECTOR_PUSH(runs, run);
}

static void drop_repeats(struct strings *sorted)
{
	size_t kept = 0;
	VECTOR_EACH(path, sorted) {
		if (kept && strcmp(sorted->items[kept - 1], *path) == 0)
			free(*path);
		else
			sorted->items[kept++] = *path;
	}
	sorted->count = kept;
}

/* Takes ownership of `paths`, which share a prefix. */
static void add_numbered_files(struct runs *runs, struct strings *paths, size_t min_set_size)
{
	if (paths->count >= min_set_size && !has_pid_column(paths)) {
		VECTOR_SORT(paths, compare_tasks);
		drop_repeats(paths);
		VECTOR_PUSH(runs, {shown_name(prefix_of(paths->items[0])), *paths, true});
		*paths = (struct strings){0};
		return;
	}
	VECTOR_EACH(path, paths)
		add_log(runs, *path);
	strings_deinit(paths);
}

/*
 * Adds the folder's files named PREFIX.<digits>, for one prefix or,
 * if that is NULL, for each. `folder` ends in '/' or is empty.
 */
static struct error *add_folder(struct runs *runs, const char *folder, const char *prefix)
{
	DIR *directory = opendir(*folder ? folder : ".");
	if (!directory)
		return prefix ? NULL : error_errno("cannot list '%s'", folder);
	CLEANUP(strings_deinit) struct strings found = {0};
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (!run_task_of(entry->d_name) || (prefix && !slice_is(prefix_of(entry->d_name), prefix)))
			continue;
		strings_addf(&found, "%s%s", folder, entry->d_name);
		if (entry->d_type != DT_REG && !source_is_regular_file(found.items[found.count - 1]))
			free(found.items[--found.count]);
	}
	closedir(directory);

	VECTOR_SORT(&found, compare_tasks);
	struct strings group = {0};
	for (size_t i = 0; i < found.count; i++) {
		strings_addf(&group, "%s", found.items[i]);
		if (i + 1 == found.count || !slice_equals(prefix_of(found.items[i]), prefix_of(found.items[i + 1])))
			add_numbered_files(runs, &group, 1);
	}
	return NULL;
}

static struct error *add_operand(struct runs *runs, const char *operand)
{
	size_t before = runs->count;
	struct stat status;
	bool exists = stat(operand, &status) == 0;
	if (strcmp(operand, "-") != 0 && exists && S_ISDIR(status.st_mode)) {
		AUTO_FREE char *folder =
		    xasprintf("%s%s", operand, slice_ends_with(slice_from_string(operand), "/") ? "" : "/");
		TRY(add_folder(runs, folder, NULL));
		if (runs->count == before)
			return error_format("'%s' is a folder with no `strace -ff` files (PREFIX.PID) in it; name a log",
			                    operand);
	} else if (strcmp(operand, "-") != 0 && !exists && errno == ENOENT) {
		const char *prefix = slice_basename(slice_from_string(operand)).data;
		AUTO_FREE char *folder = slice_dup(slice_between(operand, prefix));
		TRY(add_folder(runs, folder, prefix));
	}
	if (runs->count == before)
		add_log(runs, operand);
	return NULL;
}

static bool is_numbered_file(const char *operand)
{
	return run_task_of(operand) && source_is_regular_file(operand);
}

struct error *runs_find(const char *const *operands, size_t count, struct runs *runs)
{
	*runs = (struct runs){0};
	struct map groups = {0}; /* by prefix: struct strings */
	for (size_t i = 0; i < count; i++)
		if (is_numbered_file(operands[i]))
			strings_addf(map_obtain(&groups, prefix_of(operands[i]), sizeof(struct strings)), "%s",
			             operands[i]);

	struct error *error = NULL;
	for (size_t i = 0; i < count && !error; i++) {
		struct strings *group =
		    is_numbered_file(operands[i]) ? map_find(&groups, prefix_of(operands[i])) : NULL;
		if (!group)
			error = add_operand(runs, operands[i]);
		else if (group->count)
			add_numbered_files(runs, group, 2);
	}
	for (struct strings *group = map_first(&groups); group; group = map_next(group))
		strings_deinit(group);
	map_deinit(&groups);
	return error;
}

void runs_deinit(struct runs *runs)
{
	VECTOR_EACH(run, runs) {
		free(run->name);
		strings_deinit(&run->paths);
	}
	VECTOR_FREE(runs);
}
