#include "patterns.h"

#include "base/cursor.h"

#define NUMBER "0x[0-9a-f]++|\\d++"
#define COMM "(?:<[^>]*+>)?"           /* -Y */
#define COMMENT "(?: /\\*[^*]*+\\*/)?" /* -X verbose, --pidns-translation */
#define NAMED "(?:\\w++=)?"            /* -N */
#define TIMEVAL "\\{(?:tv_sec=)?(\\d++), (?:tv_usec=)?(\\d++)\\}" COMMENT
#define TICKS "(\\d++)(?: /\\* ([\\d.]++) s \\*/)?" COMMENT
#define EVENT_CALL "(?:execve(?:at)?|v?fork|clone[23]?|exit_group|wait(?:4|id|pid))"

/* The start of a body, with enough of its end that prose and source code do not pass for one. */
#define BODY                                                                                                   \
	"(?:(?=execve(?:at)?\\(\"|[\\w#]++\\(.*(?:\\) += (?:-1 \\(?[A-Ze]|\\d|\\?)|\\.\\.\\.>|Process \\d+ "       \
	"))(\\w++)"                                                                                                \
	"|<\\.\\.\\. \\w++ resumed>|--- (?:SIG|stopped by|\\{si_signo)|\\+\\+\\+ (?:exited|killed|superseded) )"

static const char *const sources[PATTERN_COUNT] = {
    /* From the "=" to the end of the line. */
    [PATTERN_RESULT] = "^= (?:(" NUMBER ")" COMM "(?: /\\* (\\d++) in strace's PID NS \\*/)?"
                       "|(-1)(?: \\w++)?"
                       "|\\?(?: <unavailable>| (\\w++))?)"
                       "((?: \\((?:[^()]++|\\([^()]*+\\))*+\\)| /\\*[^*]*+\\*/)*+)"
                       "(?: <(\\d++(?:\\.\\d++)?)>)?$",
    [PATTERN_PID_CHANGED] = "^<pid changed to (\\d++) \\.\\.\\.>$",

    /* The arguments of clone or clone3. With -e raw, clone's flags come first and bare. */
    [PATTERN_CLONE_FLAGS] =
        "^(?:\\{?(?:child_stack=[^,]*+, )?(?:.*?flags=)|(?=0x[0-9a-f]++(?:, \\w++){3}))([^,}]*+)",

    /* The arguments of wait4 or waitpid from the status on, perhaps after a program's stray output. */
    [PATTERN_WAIT_STATUS] = "^.*?(?:\\[\\{?WIFEXITED\\(s\\) && WEXITSTATUS\\(s\\) == (\\d++)[^,]*+"
                            "|\\[\\{?WIFSIGNALED\\(s\\) && WTERMSIG\\(s\\) == (\\w++)[^,]*+"
                            "|(\\[\\{?WIF)[^,]*+|NULL|0x[0-9a-f]++)"
                            ", " NAMED "([^,]*+)"
                            "(?:, " NAMED "\\{ru_utime=" TIMEVAL ", ru_stime=" TIMEVAL ")?",

    /* A siginfo, in a SIGCHLD line or a waitid. */
    [PATTERN_CHILD_INFO] = "^.*?\\{si_signo=\\w++" COMMENT ", si_code=(\\w++)" COMMENT "(?:, si_errno=\\w++)?"
                           ", si_pid=(\\d++)" COMM COMMENT "(?:, si_uid=\\d++)?"
                           "(?:, si_status=(\\w++)" COMMENT ")?"
                           "(?:, si_utime=" TICKS ", si_stime=" TICKS ")?",
    /* What follows waitid's siginfo. */
    [PATTERN_WAIT_OPTIONS] = "^[^}]*+\\}, " NAMED "([^,]*+)",

    [PATTERN_DEATH] = "^\\+\\+\\+ (?:exited with (\\d++)"
                      "|killed by (\\w++)(?: \\(core dumped\\))?"
                      "|superseded by execve in pid (\\d++)" COMM ") \\+\\+\\+$",
    [PATTERN_EXIT_CODE] = "^" NAMED "-?(" NUMBER ")",

    /* The rest are searched for, since standard error mixes them with other text. */
    [PATTERN_ATTACH_MESSAGE] = "(?:strace: )?Process (\\d++) "
                               "(?:attached(?: with \\d++ threads| - interrupt to quit)?|(detached))$",
    [PATTERN_BURIED_COLUMNS] = "\\[pid +\\d++[\\]<]"
                               "|(?:\\d{10}(?:\\.\\d++)?|\\d\\d?:\\d\\d:\\d\\d(?:\\.\\d++)?|(?<= "
                               ")\\d{1,6}\\.\\d{3,9}) (?=[\\w<+(\\[-])"
                               "|\\b" EVENT_CALL "\\(|<\\.\\.\\. \\w++ resumed>|--- SIG|\\+\\+\\+ \\w",
    [PATTERN_LOOKS_LIKE_EVENT] =
        "execve\\(\"|execveat\\(\\w|<\\.\\.\\. " EVENT_CALL " resumed>|--- SIGCHLD \\{.*---$"
        "|\\+\\+\\+ (?:exited|killed) .*\\+\\+\\+$|(?:v?fork|clone3?)\\(.*\\) += \\d++$",

    [PATTERN_STAMPED_EVENT] =
        "(?:\\d\\.\\d{3,9}|\\d:\\d\\d:\\d\\d|\\d{10}) (?:" EVENT_CALL "\\(|<\\.\\.\\. |--- SIG|\\+\\+\\+ )",

    [PATTERN_WHOLE_EVENT] =
        "^(?:\\d++" COMM " ++|\\[pid +\\d++" COMM "\\] )?(?:" EVENT_CALL "\\(|<\\.\\.\\. |--- SIG|\\+\\+\\+ )",

    [PATTERN_STRACE_BODY] = "^.{0,400}?(?<!\\w)" BODY,
    [PATTERN_LINE_SHAPE] = "^[ \\t]*+(?:(\\[pid +\\d++" COMM "\\]) |(\\d{1,7}+)" COMM " )?"
                           " *+(?:\\[[a-z][^\\] ]*+\\] ++)?"
                           "(?:(?:(\\d\\d?:\\d\\d:\\d\\d)|(\\d{1,10}+))(?:\\.(\\d{1,9}+))? ++"
                           "(?(2)|(?:(\\d{1,7}+)" COMM " ++)?))?"
                           "(?:\\(\\+ *+[\\d.]++\\) )?(?:\\[[ \\w?]++\\] )*+" BODY,
    [PATTERN_ANY_FRAME] = "> [^\\n]{0,4200}?[)r] \\[0x[0-9a-f]++\\]",
    /* The start of a very long line, in any colour. Strings come after the name, so they cannot imitate it. */
    [PATTERN_LONG_EVENT] =
        "^[^\"]{0,1000}?(?<=^|\\W|\\dm)" EVENT_CALL "(?:\\x1b\\[[\\d;]*+m)*+(?:\\(| resumed)",

    [PATTERN_MAIL_ENCODING] = "\\) +=3D [-?\\d]",
    [PATTERN_LTRACE_LINE] = "(?m)(?:\\+\\+\\+ exited \\(status \\d++\\) \\+\\+\\+|--- Called exec\\(\\) "
                            "---|<no return \\.\\.\\.>|\\) += <void>(?: <[\\d.]++>)?)\\r?$"
                            "|^[^\"\\n]{0,80}(?:__libc_start_main|\\bSYS_\\w++|\\w@SYS)\\(",
    [PATTERN_GREP_LINE] = "(?m)^[^\\s:\"]{1,300}+:(?:\\d++:)?[ \\d:.]{0,60}+(?:\\w++\\(.*\\) += |<\\.\\.\\. "
                          "|\\+\\+\\+ |" EVENT_CALL "\\()",
};

struct regex *pattern_compile(enum pattern pattern)
{
	return regex_create_builtin(sources[pattern]);
}

bool pattern_occurs_in(enum pattern pattern, struct slice text)
{
	struct regex *regex = pattern_compile(pattern);
	bool found = regex_matches(regex, text);
	regex_destroy(regex);
	return found;
}

void patterns_deinit(struct patterns *patterns)
{
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		regex_destroy(patterns->compiled[i]);
}

struct regex *patterns_match(struct patterns *patterns, enum pattern pattern, struct slice text)
{
	if (!patterns->compiled[pattern])
		patterns->compiled[pattern] = pattern_compile(pattern);
	return regex_matches(patterns->compiled[pattern], text) ? patterns->compiled[pattern] : NULL;
}

int64_t pattern_number(const struct regex *match, unsigned group, int64_t fallback)
{
	struct cursor cur = cursor_from_slice(regex_group(match, group));
	int64_t decimal;
	uint64_t hex;
	if (cursor_skip(&cur, "0x"))
		return cursor_hex(&cur, &hex) ? (int64_t)hex : fallback;
	return cursor_decimal(&cur, &decimal) ? decimal : fallback;
}

int32_t pattern_pid(const struct regex *match, unsigned group, int32_t fallback)
{
	int64_t number = pattern_number(match, group, -1);
	return number > 0 && number <= INT32_MAX ? (int32_t)number : fallback;
}
