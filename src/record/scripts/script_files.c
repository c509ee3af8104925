#include "script_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "../proc.h"
#include "base/digest.h"
#include "tools/paths.h"

#define MAX_SCRIPT_BYTES (16 << 20)
#define MAX_BUILD_FILE_BYTES (128 << 20)
#define MAX_CACHED_BYTES (32 << 20)
#define BYTES_PER_ENTRY 1024

void script_files_deinit(struct script_files *files)
{
	for (struct script_file *file = map_first(&files->by_version); file; file = map_next(file)) {
		free(file->path);
		free(file->text);
		VECTOR_FREE(&file->line_starts);
		shell_script_deinit(&file->shell);
	}
	map_deinit(&files->by_version);
	buffer_deinit(&files->scratch);
	*files = (struct script_files){0};
}

void script_files_trim(struct script_files *files)
{
	if (files->bytes > MAX_CACHED_BYTES)
		script_files_deinit(files);
}

static bool is_of_version_manager(struct slice path)
{
	struct slice root = path_version_manager_root(path);
	AUTO_FREE char *shims = xasprintf("%.*sshims/", SLICE_ARGS(root));
	return root.length && access(shims, F_OK) == 0;
}

static uint8_t flags_of(struct slice path, struct slice text)
{
	if (path_is_library(path))
		return SCRIPT_LIBRARY;
	if (path_is_installed(path) || text_is_launcher(text) || is_of_version_manager(path))
		return SCRIPT_INSTALLED;
	return file_is_generated(path, text) ? SCRIPT_GENERATED : 0;
}

/* The file is checked through O_PATH first: merely opening a FIFO or a device can disturb the command. */
static void load(struct script_file *file, const char *path, const struct stat *expected)
{
	AUTO_CLOSE int handle = open(path, O_PATH | O_CLOEXEC);
	struct stat status;
	if (handle < 0 || fstat(handle, &status) != 0 || !S_ISREG(status.st_mode) ||
	    status.st_ino != expected->st_ino || status.st_size != expected->st_size)
		return;
	char link[32], target[PATH_MAX];
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	ssize_t length = readlink(link, target, sizeof(target));
	AUTO_CLOSE int descriptor = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (descriptor < 0 || length <= 0 || length == sizeof(target) || target[0] != '/')
		return;

	file->text = xmalloc((size_t)status.st_size);
	if (read(descriptor, file->text, (size_t)status.st_size) != status.st_size)
		return;
	file->length = (size_t)status.st_size;
	file->path = slice_dup((struct slice){target, (size_t)length});
	file->flags = flags_of(slice_from_string(file->path), (struct slice){file->text, file->length});
	file->changed_ns = duration_from_timespec(status.st_ctim); /* mv and cp -p preserve an old mtime */
}

/* These paths would open the recorder's own descriptors, not those of the traced process. */
static bool is_descriptor_path(struct slice path)
{
	return slice_starts_with(path, "/proc/") ||
	       (slice_starts_with(path, "/dev/") && !slice_starts_with(path, "/dev/shm/"));
}

static struct script_file *get_joined(struct script_files *files, pid_t pid, const char *folder,
                                      struct slice name, off_t max_size)
{
	struct buffer *key = &files->scratch;
	key->length = 0;
	buffer_add_string(key, proc_path(pid, "root").text);
	size_t root_length = key->length;
	if (folder) {
		buffer_add_string(key, strcmp(folder, "/") == 0 ? "" : folder);
		buffer_add_char(key, '/');
	}
	buffer_add(key, name);
	struct stat status;
	if (is_descriptor_path(slice_drop(buffer_slice(key), root_length)) ||
	    stat(buffer_string(key), &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
	    status.st_size > max_size)
		return NULL;

	uint64_t version[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
	                      (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
	buffer_add_char(key, '\0');
	buffer_add(key, SLICE_OF_BYTES(version));
	size_t known = map_count(&files->by_version);
	struct script_file *file =
	    map_obtain(&files->by_version, slice_drop(buffer_slice(key), root_length), sizeof(*file));
	if (map_count(&files->by_version) > known) {
		load(file, key->data, &status);
		files->bytes += (size_t)status.st_size + BYTES_PER_ENTRY;
	}
	return file->path ? file : NULL;
}

struct script_file *script_files_get(struct script_files *files, pid_t pid, struct slice path)
{
	return slice_starts_with(path, "/") ? get_joined(files, pid, NULL, path, MAX_SCRIPT_BYTES) : NULL;
}

struct script_file *script_files_get_large(struct script_files *files, pid_t pid, struct slice path)
{
	/* A build file may include any number of others, and none can be dropped until the next stop. */
	off_t room = MAX_BUILD_FILE_BYTES + MAX_CACHED_BYTES - (off_t)files->bytes;
	return slice_starts_with(path, "/") ? get_joined(files, pid, NULL, path, MIN(room, MAX_BUILD_FILE_BYTES))
	                                    : NULL;
}

static void add_match(struct script_matches *matches, struct script_file *file)
{
	for (size_t i = 0; file && i < matches->count; i++)
		if (strcmp(matches->files[i]->path, file->path) == 0)
			return;
	if (file)
		matches->files[matches->count++] = file;
}

struct script_matches script_files_find(struct script_files *files, pid_t pid,
                                        const struct script_folders *folders, struct slice name,
                                        bool is_first_script)
{
	struct script_matches matches = {.count = 0};
	if (slice_starts_with(name, "/")) {
		add_match(&matches, script_files_get(files, pid, name));
		return matches;
	}
	for (size_t i = 0; name.length && i < folders->count; i++) {
		add_match(&matches, get_joined(files, pid, folders->paths[i], name, MAX_SCRIPT_BYTES));
		if (i == 0 && is_first_script && matches.count)
			break;
	}
	return matches;
}

const struct shell_script *script_file_as_shell(struct script_file *file)
{
	if (!file->is_parsed)
		shell_script_parse(&file->shell, (struct slice){file->text, file->length});
	file->is_parsed = true;
	return &file->shell;
}

struct script_frame script_frame_in(enum script_language language, struct script_file *file, uint32_t line,
                                    struct slice function)
{
	if (!file->digest)
		file->digest = digest_of((struct slice){file->text, file->length});
	return (struct script_frame){language, line,         slice_from_string(file->path),
	                             function, file->digest, file->flags};
}

static void index_lines(struct script_file *file)
{
	struct slice rest = {file->text, file->length}, line;
	if (!file->line_starts.count)
		while (slice_split(&rest, '\n', &line))
			VECTOR_PUSH(&file->line_starts, {(uint64_t)(line.data - file->text)});
}

uint32_t script_file_line_at(struct script_file *file, size_t offset)
{
	index_lines(file);
	return (uint32_t)VECTOR_COUNT_UP_TO(&file->line_starts, offset, offset);
}

struct slice script_file_from_line(struct script_file *file, uint32_t line)
{
	index_lines(file);
	if (!line || line > file->line_starts.count)
		return SLICE("");
	return slice_drop((struct slice){file->text, file->length}, file->line_starts.items[line - 1].offset);
}

struct slice script_path_under(struct slice root, struct slice path)
{
	if (root.length <= 1 || !slice_equals(slice_take(path, root.length), root))
		return path;
	struct slice rest = slice_drop(path, root.length);
	return !rest.length ? SLICE("/") : rest.data[0] == '/' ? rest : path;
}

void script_folders_add(struct script_folders *folders, struct slice path)
{
	for (size_t i = 0; i < folders->count; i++)
		if (slice_is(path, folders->paths[i]))
			return;
	if (folders->count == SCRIPT_MAX_FOLDERS) {
		free(folders->paths[1]);
		memmove(&folders->paths[1], &folders->paths[2], (--folders->count - 1) * sizeof(*folders->paths));
	}
	folders->paths[folders->count++] = slice_dup(path);
}

void script_folders_deinit(struct script_folders *folders)
{
	while (folders->count)
		free(folders->paths[--folders->count]);
}
