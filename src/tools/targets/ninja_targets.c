/* Indexes the statements of a build.ninja by their commands, and passes a job to the finder for its generator.
 */
#include "base/hash.h"
#include "generators.h"
#include "ninja_file.h"

#define MAX_JOBS 200000
#define MAX_NAME_BYTES 1024
#define MAX_HEADER_BYTES 200

struct ninja_job {
	struct slice file, output, pool;
	uint32_t line;
	bool is_ambiguous; /* several statements have this command */
};

struct ninja_build {
	enum script_language language; /* of the generator, or else SCRIPT_NINJA */
	struct slice folder;
	struct map jobs; /* by the hash of the command */
	struct map strings;
	struct meson_targets meson;
};

static void add_job(void *context, const struct ninja_statement *statement)
{
	struct ninja_build *build = context;
	bool has_objects = build->language == SCRIPT_CMAKE && statement->object_folder.length;
	struct slice output = has_objects ? statement->object_folder : statement->first_output;
	if (map_count(&build->jobs) == MAX_JOBS || output.length + statement->pool.length > MAX_NAME_BYTES)
		return;
	uint64_t hash = hash_add(0, statement->command);
	struct ninja_job *job = map_obtain(&build->jobs, SLICE_OF_BYTES(hash), sizeof(*job));
	struct slice pool = job->line && !slice_equals(job->pool, statement->pool) ? SLICE("") : statement->pool;
	*job = (struct ninja_job){map_intern(&build->strings, statement->file), map_intern(&build->strings, output),
	                          map_intern(&build->strings, pool), statement->line, job->line != 0};
}

struct ninja_build *ninja_build_read(struct build_files files, struct slice folder, struct slice name)
{
	struct ninja_build *build = xcalloc(1, sizeof(*build));
	build->folder = map_intern(&build->strings, folder);
	AUTO_BUFFER struct buffer path = {0};
	struct slice header = slice_take(build_text_read(files, folder, name, &path), MAX_HEADER_BYTES);
	build->language = cmake_wrote(header)                               ? SCRIPT_CMAKE
	                  : slice_find(header, "by the Meson build system") ? SCRIPT_MESON
	                                                                    : SCRIPT_NINJA;
	ninja_file_read(files, folder, name, add_job, build);
	if (build->language == SCRIPT_MESON)
		meson_targets_read(&build->meson, files, folder);
	return build;
}

void ninja_build_destroy(struct ninja_build *build)
{
	if (!build)
		return;
	map_deinit(&build->jobs);
	map_deinit(&build->strings);
	meson_targets_deinit(&build->meson);
	free(build);
}

static const struct ninja_job *find_job(const struct ninja_build *build, struct slice command)
{
	uint64_t hash = hash_add(0, command);
	return map_find(&build->jobs, SLICE_OF_BYTES(hash));
}

void targets_find_for_ninja(struct build_files files, const struct ninja_build *build, struct slice command,
                            struct target_definition *out)
{
	const struct ninja_job *job = find_job(build, command);
	if (!job || job->is_ambiguous)
		return;
	if (build->language == SCRIPT_CMAKE) {
		cmake_find_target(files, build->folder, job->output, out);
	} else if (build->language == SCRIPT_MESON) {
		meson_find_target(&build->meson, files, build->folder, job->output, out);
	} else {
		out->language = SCRIPT_NINJA;
		buffer_add(&out->name, job->output);
		buffer_add(&out->file, job->file);
		out->line = job->line;
	}
}

struct slice ninja_build_pool_of(const struct ninja_build *build, struct slice command)
{
	const struct ninja_job *job = find_job(build, command);
	return job ? job->pool : SLICE("");
}
