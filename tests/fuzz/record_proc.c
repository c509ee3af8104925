/* What the recorder parses from /proc, and the ELF objects that it copies from a JIT's memory. */
#include <stdint.h>

#include "record/elf_lookup.h"
#include "record/proc.h"
#include "record/stacks/regions.h"
#include "record/waits/blocked_call.h"
#include "record/waits/sockets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice text = {(const char *)data, size};
	proc_status_number(text, "NStgid");
	proc_stat_number(text, PROC_STAT_EXIT_STATUS);
	proc_status_mask(text, "SigIgn");
	struct blocked_call call = blocked_call_parse(text);
	blocked_call_awaits(&call, 42);
	struct polled_descriptors polled = {0};
	blocked_call_add_epolled(text, &polled);
	VECTOR_FREE(&polled);
	sockets_search_table(text, 7);

	struct region region;
	bool is_executable;
	if (region_parse(text, &region, &is_executable) && slice_end(region_file_path(&region)) > slice_end(text))
		abort();

	AUTO_BUFFER struct buffer image = {0};
	buffer_add(&image, text);
	AUTO_ELF_TABLES struct elf_tables *tables = elf_tables_open_image(&image);
	struct elf_layout layout = elf_tables_layout(tables);
	VECTOR_FREE(&layout.code);
	return 0;
}
