/* usage: record_launcher WAY. Starts /bin/true from a function named for the way. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A result that is used keeps each call from becoming a jump. */
#define FRAME __attribute__((noinline)) static int
#define PROGRAM "/bin/true"

FRAME by_system(void)
{
	return system(PROGRAM) != 0; // NOLINT(cert-env33-c)
}

FRAME by_popen(void)
{
	FILE *pipe = popen(PROGRAM, "r"); // NOLINT(cert-env33-c)
	return !pipe || pclose(pipe) != 0;
}

FRAME by_spawn(void)
{
	pid_t child;
	char name[] = PROGRAM;
	return posix_spawn(&child, name, NULL, NULL, (char *[]){name, NULL}, (char *[]){NULL}) != 0 ||
	       wait(NULL) != child;
}

FRAME by_fork(void)
{
	pid_t child = fork();
	if (child == 0)
		_exit(execl(PROGRAM, PROGRAM, NULL));
	return wait(NULL) != child;
}

static void *in_thread(void *failed)
{
	*(int *)failed = by_spawn();
	return NULL;
}

FRAME by_thread(void)
{
	pthread_t thread;
	int failed;
	return pthread_create(&thread, NULL, in_thread, &failed) != 0 || pthread_join(thread, NULL) != 0 || failed;
}

static void in_handler(int signal_number)
{
	(void)signal_number;
	_exit(by_fork());
}

FRAME by_handler(void)
{
	return sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL) != 0 || raise(SIGUSR1) != 0;
}

FRAME descend(int depth) // NOLINT(misc-no-recursion)
{
	volatile int failed = depth ? descend(depth - 1) : by_fork();
	return failed;
}

FRAME by_recursion(void)
{
	return descend(100) != 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*launch)(void);
	} ways[] = {{"system", by_system}, {"popen", by_popen},     {"spawn", by_spawn},        {"fork", by_fork},
	            {"thread", by_thread}, {"handler", by_handler}, {"recursion", by_recursion}};
	for (size_t i = 0; argc == 2 && i < sizeof(ways) / sizeof(*ways); i++)
		if (strcmp(argv[1], ways[i].name) == 0)
			return ways[i].launch() ? EXIT_FAILURE : EXIT_SUCCESS;
	return 2;
}
