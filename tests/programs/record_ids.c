/* Prints what a setuid, setgid or capability program is given, and exits with 7. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	printf("%d %d %lu %s", (int)geteuid(), (int)getegid(), getauxval(AT_SECURE), getenv("WORD"));
	for (int i = 0; i < argc; i++)
		printf(" <%s>", argv[i]);
	FILE *status = fopen("/proc/self/status", "re");
	for (char line[256]; status && fgets(line, sizeof(line), status);)
		if (strncmp(line, "CapEff", strlen("CapEff")) == 0)
			printf(" %s", line);
	return 7;
}
