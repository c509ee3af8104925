/* A perf map, asked about the address with which each of its lines starts. */
#include <assert.h>

#include "base/cursor.h"
#include "symbol/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice text = {(const char *)data, size}, line;
	struct perf_map *map = perf_map_create(text);
	for (struct slice rest = text; slice_split(&rest, '\n', &line);) {
		struct cursor cur = cursor_from_slice(line);
		uint64_t address;
		struct source_location location;
		if (!cursor_hex(&cur, &address) || !perf_map_find(map, address, size / 2 + 1, &location))
			continue;
		assert(location.function.length && !slice_find(location.function, "\n") &&
		       !slice_find(location.file, "\n"));
		assert(perf_map_find(map, address, SIZE_MAX, &location));
	}
	perf_map_destroy(map);
	return 0;
}
