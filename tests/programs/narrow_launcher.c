/* Starts /bin/true from a 32-bit x86 program. It needs no C library, which few machines have for that. */
enum {
	EXIT = 1,
	FORK = 2,
	WAITPID = 7,
	EXECVE = 11
};

static long call(long number, long first, const void *second)
{
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(first), "c"(second), "d"(0) : "memory");
	return number;
}

void start(void) __asm__("_start");

void start(void)
{
	static const char *const arguments[] = {"/bin/true", 0};
	long child = call(FORK, 0, 0);
	call(child ? WAITPID : EXECVE, child ? child : (long)arguments[0], child ? 0 : arguments);
	call(EXIT, 0, 0);
}
