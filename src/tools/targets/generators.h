/* What each generator of build files knows about the outputs in them. */
#pragma once
#include "base/map.h"
#include "build_text.h"

static inline bool cmake_wrote(struct slice text)
{
	return slice_starts_with(text, "# CMAKE generated file");
}

/** `path` is an output, or a folder of objects, relative to the top of the build in `folder`. */
void cmake_find_target(struct build_files files, struct slice folder, struct slice path,
                       struct target_definition *out);

/** Finds the target in the Makefile.am, or else the Makefile.in, from which the makefile was made. */
void automake_find_target(struct build_files files, const struct make_job *job, struct target_definition *out);

/** Meson's targets, by the files that they make. All zeroes is an empty one. */
struct meson_targets {
	struct map by_output;
	struct map strings;
};

void meson_targets_read(struct meson_targets *targets, struct build_files files, struct slice folder);
void meson_targets_deinit(struct meson_targets *targets);
void meson_find_target(const struct meson_targets *targets, struct build_files files, struct slice folder,
                       struct slice output, struct target_definition *out);
