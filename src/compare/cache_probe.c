#include "cache_probe.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "scratch.h"

/* What goes around a name to make a line that has no effect. */
struct comment_syntax {
	const char *start, *end;
	const char *endings; /* or whole names, for files without an ending */
};

static const struct comment_syntax syntaxes[] = {
    {"#", "",
     "sh bash py pyx rb pl awk r ex exs mk cmake bzl toml yaml yml cfg ini Makefile GNUmakefile Dockerfile"},
    /* A compiler cache may look only at preprocessed text, which has no comments. */
    {"extern char", ";", "c h cc cpp cxx hh hpp cu"},
    {"/*", " */", "css scss"},
    {"//", "", "go rs java kt scala gradle cs swift zig dart js jsx mjs cjs ts tsx proto"},
    {"<!--", " -->", "xml html svg vue md"},
    {"%", "", "tex erl"},
    {"--", "", "hs lua sql"},
};

static const struct comment_syntax *syntax_of(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(syntaxes); i++)
		if (slice_is_in_list(scratch_file_ending(path), syntaxes[i].endings))
			return &syntaxes[i];
	bool uses_hash =
	    scratch_file_starts_with(path, "#!") || slice_ends_with(slice_from_string(path), "/CMakeLists.txt");
	return uses_hash ? &syntaxes[0] : NULL;
}

bool cache_probe_can_mark(const char *path)
{
	return syntax_of(path);
}

struct error *cache_probe_mark(const char *path)
{
	const struct comment_syntax *syntax = syntax_of(path);
	struct stat status;
	if (!syntax || lstat(path, &status) != 0 || !(status.st_mode & S_IWUSR))
		return NULL;
	AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
	if (file < 0 ||
	    dprintf(file, "\n%s exectime_%" PRId64 "_%d%s\n", syntax->start, (int64_t)time(NULL), getpid(),
	            syntax->end) < 0 ||
	    futimens(file, (struct timespec[]){status.st_atim, status.st_mtim}) != 0)
		return error_errno("cannot write to '%s'", path);
	return NULL;
}
