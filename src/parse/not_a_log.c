/* Says what a file is instead, when it is not an strace log. */
#include "readers.h"

static bool has_line(struct slice text, const char *hint, enum pattern pattern)
{
	return slice_find(text, hint) && pattern_occurs_in(pattern, text);
}

struct error *reader_refuse_lookalike(const char *name, struct slice start)
{
	if (!slice_find(start, " = ") && has_line(start, " =3D", PATTERN_MAIL_ENCODING))
		return error_format(
		    "%s is in the quoted-printable encoding of mail, with =3D for each '='; save it from a "
		    "mail program, or decode it with `python3 -m quopri -d`",
		    name);
	/* If there are lines that only strace writes, the log is of strace running ltrace. */
	bool has_strace_exec = slice_find(start, "execve(\"") && !slice_find(start, "SYS_execve(\"");
	if (!has_strace_exec && !slice_find(start, "+++ exited with ") && has_line(start, "(", PATTERN_LTRACE_LINE))
		return error_format(
		    "%s is the output of ltrace, which lists library calls; record a log with " HOW_TO_RECORD, name);
	return NULL;
}

struct error *reader_reject(const char *name, struct slice start)
{
	if (!slice_trim(start).length)
		return error_format("%s is empty; record a log with " HOW_TO_RECORD, name);
	if (slice_find(start, "% time ") && slice_find(start, "usecs/call"))
		return error_format("%s holds only the summary of `strace -c`; record a log with " HOW_TO_RECORD, name);
	TRY(reader_refuse_lookalike(name, start));
	if (has_line(start, ":", PATTERN_GREP_LINE))
		return error_format(
		    "each line of %s starts with a file name, as grep prints it; name the log itself, or all "
		    "the files of `strace -ff`",
		    name);
	if (memchr(start.data, 0, MIN(start.length, 2)))
		return error_format(
		    "%s is not an strace log; if it is UTF-16 without a byte-order mark, save it as UTF-8", name);
	return error_format(
	    "%s is not an strace log: no line of it is a system call; record one with " HOW_TO_RECORD, name);
}
