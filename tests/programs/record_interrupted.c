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
