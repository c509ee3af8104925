/* Starts `true` in each way that its arguments name. Tests find the lines by the comments that end them. */
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline))

#ifndef _GNU_SOURCE
extern char **environ;
#endif

/* Work after each call keeps it from becoming a jump, and gives its return address another line. */
static volatile int done;

static inline __attribute__((always_inline)) void run(char *mark)
{
	pid_t child = fork(); /* fork */
	if (child == 0) {
		execl("/bin/true", "true", mark, NULL);
		_exit(1);
	}
	waitpid(child, NULL, 0);
}

static SEPARATE void by_fork(char *mark)
{
	run(mark); /* run */
	done++;
}

static SEPARATE void by_spawn(char *mark)
{
	pid_t child;
	posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){mark, mark, NULL}, environ); /* posix_spawn */
	done++;
	waitpid(child, NULL, 0); /* waitpid */
	done++;
}

static SEPARATE void by_system(void)
{
	// NOLINTNEXTLINE(cert-env33-c): this is what is being traced
	done += system("exec /bin/true system") != 0; /* system */
	done++;
}

static SEPARATE void by_subshell(char *mark)
{
	if (fork() == 0) {
		by_fork(mark); /* subshell */
		_exit(0);
	}
	wait(NULL);
}

static SEPARATE void by_nesting(char **rest)
{
	if (fork() == 0) { /* nest */
		execv(rest[0], rest);
		_exit(1);
	}
	wait(NULL);
}

static void on_trap(int number)
{
	static char mark[] = "signal";
	(void)number;
	// NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): it only forks, execs and waits
	by_fork(mark); /* handler */
	_exit(0);
}

static SEPARATE void by_signal(void)
{
	signal(SIGILL, on_trap);
	signal(SIGTRAP, on_trap);
	done++;
	__builtin_trap(); /* trap */
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (argv[i][0] == '/') {
			by_nesting(argv + i);
			break;
		}
		if (strcmp(argv[i], "fork") == 0)
			by_fork(argv[i]); /* main */
		else if (strcmp(argv[i], "spawn") == 0)
			by_spawn(argv[i]);
		else if (strcmp(argv[i], "system") == 0)
			by_system();
		else if (strcmp(argv[i], "subshell") == 0)
			by_subshell(argv[i]);
		else if (strcmp(argv[i], "signal") == 0)
			by_signal();
		else
			execv(argv[i + 1], argv + i + 1); /* replace */
		done++;
	}
	return 0;
}
