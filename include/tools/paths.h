/* Recognises the files that a user does not maintain, by their paths and their first lines. */
#pragma once
#include "base/slice.h"

/** Whether a distribution, a package manager or a version manager installed the file at an absolute path. */
bool path_is_installed(struct slice path);
/** Whether the file is installed as code for other programs to use, and is not a program itself. */
bool path_is_library(struct slice path);
/** Whether it lies where a package manager puts other people's code. */
bool path_is_in_package(struct slice path);
/** Whether it is a makefile that is run as a script, and has most of its commands from the packaging tools. */
bool path_is_packaging_rules(struct slice path);
/** Whether a shell reads the file as it starts. */
bool path_is_shell_startup_file(struct slice path);
/** Whether libtool built the program. Without its wrapper, it loads the installed library and not the new one.
 */
bool path_needs_its_wrapper(struct slice path);
/** If the file may be a script of a version manager, returns the root, which then has a folder `shims`. */
struct slice path_version_manager_root(struct slice path);
/** The tool that a shim belongs to, such as "pyenv", by its path and the real program's; or empty. */
struct slice path_shim_manager(struct slice shim, struct slice real);

/** Whether the text is that of a launcher, as pip writes for each command of a package. */
bool text_is_launcher(struct slice text);
/** Whether a tool wrote the file, or copied it into the project. */
bool file_is_generated(struct slice path, struct slice text);
