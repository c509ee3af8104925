/* What an addr2line writes, arriving in pieces whose size the first byte gives. */
#include <assert.h>

#include "addr2line/answer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct answer_reader reader = {0};
	enum answer_status status = ANSWER_INCOMPLETE;
	for (struct slice rest = slice_drop((struct slice){(const char *)data, size}, 1);
	     rest.length && status != ANSWER_GARBLED; rest = slice_drop(rest, data[0] + 1U)) {
		buffer_add(&reader.text, slice_take(rest, data[0] + 1U));
		uint64_t address;
		struct slice body;
		while ((status = answer_next(&reader, &address, &body)) == ANSWER_READY) {
			struct source_locations answer;
			if (!answer_parse(body, &answer))
				continue;
			for (size_t i = 0; i < answer.count; i++) {
				const struct source_location *location = &answer.items[i];
				assert(location->inlined == (i + 1 < answer.count));
				assert(!location->file.length ||
				       memmem(body.data, body.length, location->file.data, location->file.length));
			}
			answer_free(answer);
		}
	}
	buffer_deinit(&reader.text);
	return 0;
}
