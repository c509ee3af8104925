/* Passes a job of a generated makefile to the finder for its generator. */
#include "generators.h"

void targets_find_for_make(struct build_files files, const struct make_job *job, struct target_definition *out)
{
	if (!cmake_wrote(job->text)) {
		automake_find_target(files, job, out);
		return;
	}
	/* Every rule in a build.make, even that of a custom command, is for the target whose folder holds it. */
	bool is_of_one_target = slice_ends_with(job->path, ".dir/build.make");
	if (is_of_one_target || slice_find(job->targets[0], ".dir/") || !slice_find(job->targets[0], "/"))
		cmake_find_target(files, job->folder, is_of_one_target ? job->path : job->targets[0], out);
}
