/* Blocks for 600 ms in the call that argv[1] names while children end, and prints the result and the time
 * taken. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static void handle(int number)
{
	(void)number;
}

/* SIGCHLD is blocked in this handler, and arrives as it returns. */
static void raise_ignored(int number)
{
	(void)number;
	raise(SIGCHLD);
}

/* The signals that are raised here arrive during the call, lowest number first. */
static long block_with_pending(void (*handler)(int), int first, int second)
{
	struct sigaction action = {.sa_handler = handler};
	sigset_t none;
	sigemptyset(&none);
	sigfillset(&action.sa_mask);
	sigaction(SIGWINCH, &action, NULL);
	sigset_t blocked = none;
	sigaddset(&blocked, first);
	sigaddset(&blocked, second);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	raise(first);
	raise(second);
	return epoll_pwait(epoll_create1(0), &(struct epoll_event){0}, 1, 600, &none);
}

static long block(const char *call)
{
	if (strcmp(call, "read") == 0) {
		int pair[2];
		char byte;
		socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
		setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 600000}, sizeof(struct timeval));
		return read(pair[0], &byte, 1);
	}
	if (strcmp(call, "sigtimedwait") == 0) {
		sigset_t none;
		sigemptyset(&none);
		return sigtimedwait(&none, NULL, &(struct timespec){0, 600000000});
	}
	if (strcmp(call, "handled-second") == 0)
		return block_with_pending(handle, SIGCHLD, SIGWINCH);
	if (strcmp(call, "handled-first") == 0)
		return block_with_pending(raise_ignored, SIGWINCH, SIGWINCH);
	if (strcmp(call, "handled") == 0)
		signal(SIGCHLD, handle);
	return epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, 600);
}

int main(int argc, char **argv)
{
	for (unsigned delay_ms = 300; delay_ms <= 500; delay_ms += 100)
		if (!fork())
			_exit(usleep(delay_ms * 1000));
	struct timespec start, end;
	clock_gettime(CLOCK_MONOTONIC, &start);
	long result = block(argv[argc - 1]);
	int code = result < 0 ? errno : 0;
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%d %ld\n", code, (end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000);
	return 0;
}
