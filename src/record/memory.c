#include "memory.h"

#include <sys/uio.h>

bool memory_read_uncached(pid_t tid, uint64_t address, void *out, size_t size)
{
	struct iovec local = {out, size};
	struct iovec remote = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
	return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

bool memory_read_string(pid_t tid, uint64_t address, size_t limit, struct buffer *out)
{
	out->length = 0;
	while (out->length < limit) {
		size_t size = MEMORY_BLOCK_SIZE - (address + out->length) % MEMORY_BLOCK_SIZE;
		char *part = buffer_reserve(out, size);
		if (!memory_read_uncached(tid, address + out->length, part, size))
			return false;
		size_t length = strnlen(part, size);
		out->length += length;
		if (length < size)
			return out->length < limit;
	}
	return false;
}

void memory_reset(struct memory *memory, pid_t tid)
{
	memory->tid = tid;
	memset(memory->filled, 0, sizeof(memory->filled));
}

static const char *fetch_block(struct memory *memory, uint64_t address)
{
	size_t slot = address / MEMORY_BLOCK_SIZE % MEMORY_BLOCK_COUNT;
	if (!memory->filled[slot] || memory->addresses[slot] != address) {
		memory->addresses[slot] = address;
		memory->filled[slot] =
		    memory_read_uncached(memory->tid, address, memory->blocks[slot], MEMORY_BLOCK_SIZE);
	}
	return memory->filled[slot] ? memory->blocks[slot] : NULL;
}

bool memory_read(struct memory *memory, uint64_t address, void *out, size_t size)
{
	for (size_t done = 0; done < size;) {
		size_t offset = (address + done) % MEMORY_BLOCK_SIZE;
		const char *block = fetch_block(memory, address + done - offset);
		if (!block)
			return false;
		size_t part = MIN(size - done, MEMORY_BLOCK_SIZE - offset);
		memcpy((char *)out + done, block + offset, part);
		done += part;
	}
	return true;
}
