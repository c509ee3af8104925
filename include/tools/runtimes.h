/* Recognises the frames of a native stack that belong to the C library, a language's runtime or a package. */
#pragma once
#include "event/stack.h"

bool runtime_is_c_library(const struct frame *frame);
/** For static programs, where the C library is not a file of its own. */
bool runtime_is_c_library_function(struct slice name);
/** Whether the frame's file is where a distribution installs its programs and libraries. */
bool runtime_is_system_object(const struct frame *frame);
/** Whether native code comes with a compiler, a runtime or a package. */
bool runtime_is_native_library(const struct frame *frame, const struct source_location *location);

/* These are for generated code, which has its names from a perf map. */
bool runtime_is_package_script(const struct source_location *location);
bool runtime_is_builtin_script(const struct source_location *location);
