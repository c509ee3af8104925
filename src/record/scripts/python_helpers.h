/* Recognises the line of a Python helper such as `def run(command): subprocess.run(command)`. */
#pragma once
#include "base/slice.h"

/**
 * Whether the first argument of the call that `call` starts with is a parameter of the function. `definition`
 * starts at the function's first line, which may be a decorator, and both texts run on to the end of the file.
 */
bool python_helpers_passes_parameter(struct slice definition, struct slice call);
