#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

static bool read_through_proc(pid_t tid, uint64_t address, void *out, size_t size)
{
	AUTO_CLOSE int descriptor = open(proc_path(tid, "mem").text, O_RDONLY | O_CLOEXEC);
	return descriptor >= 0 && pread(descriptor, out, size, (off_t)address) == (ssize_t)size;
}

/* Root without CAP_SYS_PTRACE, as in Docker, has only this way into a process that has changed its user. */
static bool read_by_words(pid_t tid, uint64_t address, void *out, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(long)) {
		errno = 0;
		long word = ptrace(PTRACE_PEEKDATA, tid, (unsigned long)(address + done), 0L);
		if (errno)
			return false;
		memcpy((char *)out + done, &word, MIN(sizeof(word), size - done));
	}
	return true;
}

bool memory_read_uncached(pid_t tid, uint64_t address, void *out, size_t size)
{
	struct iovec local = {out, size};
	struct iovec remote = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
	ssize_t count = process_vm_readv(tid, &local, 1, &remote, 1, 0);
	/* Some kernels lack that call, and some containers allow a tracer only the older, slower way. */
	if (count < 0 && (errno == ENOSYS || errno == EPERM || errno == EACCES))
		return read_through_proc(tid, address, out, size) || read_by_words(tid, address, out, size);
	return count == (ssize_t)size;
}

void memory_deinit(struct memory *memory)
{
	free(memory->blocks);
	proc_file_close(&memory->file);
}

void memory_reset(struct memory *memory, pid_t tid)
{
	/* AMD processors copy a page four times as slowly to a place that is slightly out of line with it. */
	if (!memory->blocks &&
	    !(memory->blocks = aligned_alloc(MEMORY_BLOCK_SIZE, MEMORY_BLOCK_COUNT * sizeof(*memory->blocks))))
		alloc_failed();
	memory->tid = tid;
	memory->has_forked = false;
	memory->read_count = 0;
}

/* process_vm_readv() pins a page, so the kernel first copies one that the task shares with its new child. */
static bool read_block(struct memory *memory, uint64_t address, char *block)
{
	return (memory->has_forked && proc_file_read(&memory->file, proc_path(memory->tid, "mem"), block,
	                                             MEMORY_BLOCK_SIZE, address) == MEMORY_BLOCK_SIZE) ||
	       memory_read_uncached(memory->tid, address, block, MEMORY_BLOCK_SIZE);
}

static const char *fetch_block(struct memory *memory, uint64_t address)
{
	for (size_t slot = MIN(memory->read_count, MEMORY_BLOCK_COUNT); slot-- > 0;)
		if (memory->addresses[slot] == address)
			return memory->is_readable[slot] ? memory->blocks[slot] : NULL;
	size_t slot = memory->read_count++ % MEMORY_BLOCK_COUNT;
	memory->addresses[slot] = address;
	memory->is_readable[slot] = read_block(memory, address, memory->blocks[slot]);
	return memory->is_readable[slot] ? memory->blocks[slot] : NULL;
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

bool memory_add_string(struct memory *memory, uint64_t address, struct buffer *out)
{
	for (;;) {
		size_t offset = address % MEMORY_BLOCK_SIZE, size = MEMORY_BLOCK_SIZE - offset;
		const char *block = fetch_block(memory, address - offset);
		if (!block)
			return false;
		size_t length = strnlen(block + offset, size);
		buffer_add(out, (struct slice){block + offset, length});
		if (length < size)
			return true;
		address += size;
	}
}
