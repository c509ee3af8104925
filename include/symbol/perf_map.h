/* The /tmp/perf-PID.map files in which node, the JVM and .NET name their generated code: "START SIZE NAME". */
#pragma once
#include "event/stack.h"

struct perf_map;

/** Reads the whole file, and skips bad lines. Returns NULL unless it is a readable regular file. */
struct perf_map *perf_map_open(const char *path);
/** The same for text in memory, which is copied. */
struct perf_map *perf_map_create(struct slice text);
void perf_map_destroy(struct perf_map *map);

/**
 * Names the code at `address` from the lines that start in the first `byte_limit` bytes (SIZE_MAX for all).
 * A later line wins, since runtimes reuse memory. Node's "JS:~f /a/b.js:2:21" is split into function, file and
 * line; that line is where the function starts. The location points into the map.
 */
bool perf_map_find(const struct perf_map *map, uint64_t address, size_t byte_limit,
                   struct source_location *location);
