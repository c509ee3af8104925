/* The lines that the watcher writes. */
#pragma once
#include "../log_lines.h"
