#include "compare/sides.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "built_programs.h"
#include "checkout.h"
#include "job.h"
#include "redirect.h"
#include "scratch.h"
#include "secret/redact.h"
#include "stop_signals.h"
#include "subpath.h"
#include "tripwire.h"

#define LAST_LINES 20
#define LAST_BYTES 8192

struct side_paths {
	char *folder, *log, *output, *prepare_output, *go_cache;
};

struct sides {
	const struct sides_request *request;
	char *scratch;
	struct checkout checkout; /* with a git_ref */
	struct side_paths paths[SIDES];
	struct tripwire tripwires[SIDES];
	struct map python_folders; /* from which a side imported the other side's modules */
	/* What --prepare leaves running, such as a server, lasts until the command has ended. */
	struct job_handle preparations[SIDES], commands[SIDES];
	struct strings last_output;
};

const char *side_name(enum side_index side)
{
	return side == SIDE_OLD ? "old" : "new";
}

static struct error *find_folder(const char *path, enum side_index side, char **absolute)
{
	struct stat status;
	*absolute = realpath(path, NULL);
	if (!*absolute || stat(*absolute, &status) != 0)
		return error_errno("cannot find the %s side's folder '%s'", side_name(side), path);
	if (!S_ISDIR(status.st_mode))
		return error_format("'%s' is not a folder; to compare logs, use `exectime check` or `exectime diff`",
		                    path);
	return NULL;
}

/* `own` and `other` hold the two versions of the source. `foreign` is where the side might find the wrong one.
 */
static void set_tripwire(struct sides *sides, enum side_index side, const char *own, const char *other,
                         const char *foreign)
{
	tripwire_init(&sides->tripwires[side], own, other, sides->request->git_ref);
	built_programs_find(&(struct built_search){foreign, {other, own}, sides->scratch, &sides->checkout.ignored},
	                    &sides->tripwires[side]);
}

struct error *sides_open(const struct sides_request *request, struct strings *warnings, struct sides **out)
{
	struct sides *sides = *out = xcalloc(1, sizeof(*sides));
	sides->request = request;
	stop_signals_defer();
	TRY(scratch_create(&sides->scratch));
	if (request->git_ref)
		TRY(checkout_init(&sides->checkout, request->git_ref, sides->scratch, warnings));

	for (enum side_index side = 0; side < SIDES; side++) {
		struct side_paths *paths = &sides->paths[side];
		if (!request->git_ref)
			TRY(find_folder(request->folders[side], side, &paths->folder));
		paths->log = xasprintf("%s/%s.log", sides->scratch, side_name(side));
		paths->output = xasprintf("%s/%s.out", sides->scratch, side_name(side));
		paths->prepare_output = xasprintf("%s/%s.prepared", sides->scratch, side_name(side));
		paths->go_cache = xasprintf("%s/%s.go-cache", sides->scratch, side_name(side));
	}
	/* The working tree holds the new side's files, so with --git only the old side can run the wrong ones. */
	char *const *originals = sides->checkout.originals;
	if (request->git_ref)
		set_tripwire(sides, SIDE_OLD, originals[SIDE_OLD], originals[SIDE_NEW], sides->checkout.top);
	else if (strcmp(sides->paths[SIDE_OLD].folder, sides->paths[SIDE_NEW].folder) == 0)
		strings_addf(warnings, "both sides are the folder '%s'", request->folders[SIDE_OLD]);
	else
		for (enum side_index side = 0; side < SIDES; side++)
			set_tripwire(sides, side, sides->paths[side].folder, sides->paths[!side].folder,
			             sides->paths[!side].folder);
	return NULL;
}

void sides_close(struct sides *sides, struct strings *warnings)
{
	struct error *error = sides->scratch ? scratch_remove(sides->scratch) : NULL;
	if (error)
		strings_addf(warnings, "%s", error->message);
	error_destroy(error);
	for (struct side_paths *paths = sides->paths; paths < sides->paths + SIDES; paths++) {
		free(paths->folder);
		free(paths->log);
		free(paths->output);
		free(paths->prepare_output);
		free(paths->go_cache);
	}
	for (enum side_index side = 0; side < SIDES; side++)
		tripwire_deinit(&sides->tripwires[side]);
	map_deinit(&sides->python_folders);
	checkout_deinit(&sides->checkout);
	strings_deinit(&sides->last_output);
	free(sides->scratch);
	free(sides);
	stop_signals_deliver();
}

static void keep_last_lines(struct sides *sides, const char *path)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer masked = {0};
	redact_add(&masked, scratch_read_file(path, LAST_BYTES, &text), REDACT_SCRIPT);
	struct slice all = buffer_slice(&masked), rest = all, line;
	size_t left = 0;
	while (slice_split(&rest, '\n', &line))
		left++;
	while (slice_split(&all, '\n', &line))
		if (left-- <= LAST_LINES)
			strings_addf(&sides->last_output, "%.*s", SLICE_ARGS(line));
}

static struct error *explain_failure(struct sides *sides, const char *what, enum side_index side,
                                     int wait_status, const char *output_path, const char *remedy)
{
	keep_last_lines(sides, output_path);
	AUTO_FREE char *how = WIFEXITED(wait_status) ? xasprintf("status %d", WEXITSTATUS(wait_status))
	                                             : xstrdup(strsignal(WTERMSIG(wait_status)));
	return error_format("%s failed on the %s side (%s), so there is no verdict; %s", what, side_name(side), how,
	                    remedy);
}

static struct redirect redirect_of(const struct sides *sides, enum side_index side)
{
	if (sides->request->git_ref)
		return (struct redirect){sides->checkout.top, sides->checkout.copies[side], &sides->python_folders};
	return (struct redirect){sides->paths[!side].folder, sides->paths[side].folder, &sides->python_folders};
}

static void set_environment(const struct sides *sides, enum side_index side, struct strings *environment)
{
	struct redirect redirect = redirect_of(sides, side);
	redirect_environment(&redirect, environment);
	/* Go's cache is keyed by the folder, and only --git gives each run a new one. */
	if (!sides->request->git_ref)
		strings_addf(environment, "GOCACHE=%s", sides->paths[side].go_cache);
}

static struct error *refresh(struct sides *sides, enum side_index side)
{
	struct side_paths *paths = &sides->paths[side];
	if (!sides->request->git_ref)
		return scratch_remove(paths->go_cache);
	TRY(checkout_refresh(&sides->checkout, side));
	free(paths->folder);
	paths->folder = xasprintf("%s%s", sides->checkout.copies[side], sides->checkout.subfolder);
	if (access(paths->folder, F_OK) != 0)
		return error_format("the %s side has no folder '%s'; run this from one that git tracks on both sides",
		                    side_name(side), sides->checkout.subfolder + 1);
	return NULL;
}

static struct error *prepare(struct sides *sides, enum side_index side)
{
	const struct sides_request *request = sides->request;
	const struct side_paths *paths = &sides->paths[side];
	if (!request->prepare)
		return NULL;
	struct job_handle *job = &sides->preparations[side];
	CLEANUP(strings_deinit) struct strings environment = {0};
	set_environment(sides, side, &environment);
	size_t index;
	TRY(job_start(job, &(struct job_plan){(const char *const[]){"/bin/sh", "-c", request->prepare, NULL},
	                                      paths->folder, paths->prepare_output, .environment = &environment}));
	TRY(job_await(job, 1, &index));
	return job->wait_status
	           ? explain_failure(sides, "--prepare", side, job->wait_status, paths->prepare_output, "fix it")
	           : NULL;
}

static struct error *start_command(struct sides *sides, enum side_index side, struct lockstep *lockstep)
{
	struct redirect redirect = redirect_of(sides, side);
	CLEANUP(strings_deinit) struct strings argv = {0}, environment = {0};
	for (const char *const *word = sides->request->argv; *word; word++)
		VECTOR_PUSH(&argv, redirect_text(&redirect, *word));
	VECTOR_PUSH(&argv, NULL);
	set_environment(sides, side, &environment);
	/* ccache would answer every run but the first from its cache. */
	if (!getenv("CCACHE_NODISABLE"))
		strings_addf(&environment, "CCACHE_DISABLE=1");

	const struct side_paths *paths = &sides->paths[side];
	return job_start(&sides->commands[side],
	                 &(struct job_plan){(const char *const *)argv.items, paths->folder, paths->output, NULL,
	                                    paths->log, lockstep, side, .environment = &environment});
}

/* Waits for one of `count` sides from `first` on. */
static struct error *await_command(struct sides *sides, enum side_index first, size_t count)
{
	size_t index = SIDES;
	struct error *error = job_await(&sides->commands[first], count, &index);
	if (index == SIDES)
		return error;
	enum side_index side = first + index;
	if (error) {
		struct error *placed = error_format("on the %s side: %s", side_name(side), error->message);
		error_destroy(error);
		return placed;
	}
	int wait_status = sides->commands[side].wait_status;
	if (!wait_status || sides->request->allows_failure)
		return NULL;
	return explain_failure(sides, "the command", side, wait_status, sides->paths[side].output,
	                       count > 1 ? "fix it, or give --in-turns if it cannot run twice at once"
	                                 : "fix it, or give --allow-failure");
}

static void end_jobs(struct sides *sides)
{
	for (enum side_index side = 0; side < SIDES; side++)
		job_end(&sides->commands[side]);
	for (enum side_index side = 0; side < SIDES; side++)
		job_end(&sides->preparations[side]);
}

static struct error *run_at_once(struct sides *sides, enum side_index first, struct lockstep *lockstep)
{
	TRY(refresh(sides, first));
	TRY(refresh(sides, !first));
	TRY(prepare(sides, first));
	TRY(prepare(sides, !first));
	TRY(start_command(sides, first, lockstep));
	TRY(start_command(sides, !first, lockstep));
	TRY(await_command(sides, SIDE_OLD, SIDES));
	return await_command(sides, SIDE_OLD, SIDES);
}

struct error *sides_run_at_once(struct sides *sides, enum side_index first, struct lockstep *lockstep)
{
	struct error *error = run_at_once(sides, first, lockstep);
	end_jobs(sides);
	return error;
}

static struct error *run_watched(struct sides *sides, enum side_index side)
{
	const char *foreign = redirect_of(sides, side).foreign;
	TRY(tripwire_arm(&sides->tripwires[side], foreign));
	struct error *error = start_command(sides, side, NULL);
	if (!error)
		error = await_command(sides, side, 1);
	tripwire_disarm(&sides->tripwires[side], &sides->python_folders);
	const char *opened = tripwire_find_used(&sides->tripwires[side], false);
	if (error || !opened)
		return error;
	return error_format(
	    "the %s side uses '%s%s', which is %s, so there is no verdict; a link or an installed "
	    "package probably leads there: use a relative path, or install from each side with --prepare",
	    side_name(side), foreign, opened,
	    sides->request->git_ref ? "in the working tree" : "the other side's file");
}

static struct error *run_alone(struct sides *sides, enum side_index side)
{
	TRY(refresh(sides, side));
	struct error *error = prepare(sides, side);
	if (!error)
		error = run_watched(sides, side);
	end_jobs(sides);
	return error;
}

struct error *sides_run_in_turns(struct sides *sides, enum side_index first)
{
	TRY(run_alone(sides, first));
	return run_alone(sides, !first);
}

bool sides_names_changed_file(const struct sides *sides, struct slice label)
{
	if (map_count(&sides->python_folders))
		return false;
	for (struct slice word; slice_split(&label, ' ', &word);)
		VECTOR_EACH(file, &sides->tripwires[SIDE_OLD].files)
			if (!file->is_built &&
			    slice_equals(slice_basename(word), slice_basename(slice_from_string(file->name))))
				return true;
	return false;
}

struct error *sides_check_programs(const struct sides *sides)
{
	for (enum side_index side = 0; side < SIDES; side++) {
		const char *name = tripwire_find_used(&sides->tripwires[side], true);
		if (name)
			return error_format(
			    "the %s side uses '%s%s', which was not built from that side's source, so there is no verdict; "
			    "build or install it with --prepare and use it by a relative path, or if it is not part of "
			    "this project, move it out of '%s'",
			    side_name(side), sides->tripwires[side].folder, name, sides->tripwires[side].folder);
	}
	return NULL;
}

const char *sides_log(const struct sides *sides, enum side_index side)
{
	return sides->paths[side].log;
}

char *sides_user_path(const struct sides *sides, const char *path)
{
	return checkout_user_path(&sides->checkout, path);
}

bool sides_old_has(const struct sides *sides, const char *path)
{
	bool has_git = sides->request->git_ref;
	AUTO_FREE char *user_path = sides_user_path(sides, path);
	const char *below = path_below(user_path, has_git ? sides->checkout.top : sides->paths[SIDE_NEW].folder);
	/* The copy also has the sources that the job generates. */
	const char *old = has_git ? sides->checkout.copies[SIDE_OLD] : sides->paths[SIDE_OLD].folder;
	AUTO_FREE char *old_path = below ? xasprintf("%s%s", old, below) : NULL;
	return old_path && access(old_path, F_OK) == 0;
}

const struct acceptances *sides_acceptances(const struct sides *sides)
{
	return &sides->checkout.acceptances;
}

const struct strings *sides_last_output(const struct sides *sides)
{
	return &sides->last_output;
}
