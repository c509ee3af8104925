/* The arguments of a job's command, and the dependency file that it wrote. */
#include <assert.h>

#include "record/files/file_names.h"
#include "tools/depfiles.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice text = {(const char *)data, size};
	CLEANUP(file_names_deinit) struct file_names names = {0};
	file_names_add_command(&names, SLICE("/src"), SLICE("cc"), text);
	file_names_add_rules(&names, SLICE("/src"), text);
	for (const void *path = map_first(&names.paths); path; path = map_next(path))
		assert(slice_starts_with(map_key(path), "/"));

	AUTO_BUFFER struct buffer depfile = {0};
	depfile_find(tool_find(SLICE("cc")), text, &depfile);
	depfile_find(tool_find(SLICE("rustc")), text, &depfile);
	return 0;
}
