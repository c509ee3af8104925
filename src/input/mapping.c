#include "input/mapping.h"

#include <setjmp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The kernel may map this much of its cache with one entry, which a smaller step would have to split. */
#define RELEASE_STEP ((uint64_t)2 << 20)

struct attempt {
	const struct mapping *mapping;
	sigjmp_buf escape;
};

static _Thread_local struct attempt *volatile current_attempt;

static void abandon_attempt(int number, siginfo_t *fault, void *unused)
{
	(void)unused;
	struct attempt *attempt = current_attempt;
	if (attempt && (uintptr_t)fault->si_addr - (uintptr_t)attempt->mapping->bytes < attempt->mapping->size)
		siglongjmp(attempt->escape, 1);
	signal(number, SIG_DFL);
	raise(number);
}

void mapping_init(struct mapping *mapping, int descriptor, uint64_t size)
{
	*mapping = (struct mapping){0};
	/* Under `ulimit -v`, the file would take the room that the work needs. */
	struct rlimit room;
	if (getrlimit(RLIMIT_AS, &room) != 0 || room.rlim_cur != RLIM_INFINITY || (size_t)size != size)
		return;
	void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, descriptor, 0);
	if (bytes == MAP_FAILED)
		return;
	madvise(bytes, (size_t)size, MADV_SEQUENTIAL);
	*mapping = (struct mapping){bytes, size};
	sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = abandon_attempt, .sa_flags = SA_SIGINFO},
	          &mapping->earlier_action);
}

static void unmap_up_to(struct mapping *mapping, uint64_t offset)
{
	if (!mapping->bytes || offset <= mapping->released)
		return;
	munmap((void *)(mapping->bytes + mapping->released), (size_t)(offset - mapping->released));
	mapping->released = offset;
}

void mapping_deinit(struct mapping *mapping)
{
	unmap_up_to(mapping, mapping->size);
	if (mapping->bytes)
		sigaction(SIGBUS, &mapping->earlier_action, NULL);
	*mapping = (struct mapping){0};
}

void mapping_release(struct mapping *mapping, uint64_t offset)
{
	unmap_up_to(mapping, offset - offset % RELEASE_STEP);
}

bool mapping_try(const struct mapping *mapping, void (*work)(void *context), void *context)
{
	/* A fault whose signal is blocked kills, and whoever started this program may have blocked it. */
	sigset_t faults;
	sigemptyset(&faults);
	sigaddset(&faults, SIGBUS);
	pthread_sigmask(SIG_UNBLOCK, &faults, NULL);

	struct attempt attempt = {mapping};
	current_attempt = &attempt;
	if (sigsetjmp(attempt.escape, 0) != 0) {
		current_attempt = NULL;
		return false;
	}
	work(context);
	current_attempt = NULL;
	return true;
}
