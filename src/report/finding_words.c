#include "finding_words.h"

#define POLLING_REMEDY                                                                                         \
	" Find what it was waiting for, such as a stale lock file or a server that is slow to start. Shorter "     \
	"sleeps would gain little."

const struct finding_words finding_words[FINDING_KIND_COUNT] = {
    [FINDING_NO_JOBS] = {"no_jobs", "running ", "job", "jobs", " one at a time"},
    [FINDING_LOST_JOBSERVER] = {"no_jobs", "running ", "job", "jobs",
                                " one at a time, in an inner make that lost the jobserver"},
    [FINDING_POOL] = {"no_jobs", "running ", "job", "jobs", " one at a time, as the build file demands"},
    [FINDING_JOB_CHAIN] =
        {"job_chain", "running ", "job", "jobs", " one at a time, although slots were free",
         "The targets up to the one{rule} form a chain, so more jobs cannot help. Where one does not read the "
         "output of the one before, remove that dependency."},
    [FINDING_LATE_START] = {"late_start", "waiting only for a long job that started late"},
    [FINDING_CONFIGURE] = {"configure", "in ", "configure check", "configure checks", ""},
    [FINDING_GENERATOR] = {"generator", "in ", "bookkeeping command", "bookkeeping commands",
                           " of CMake's Makefiles",
                           "Configure a new build folder with `cmake -G Ninja`. To stay with make, "
                           "`-DCMAKE_RULE_MESSAGES=OFF` drops the commands that only print progress."},
    [FINDING_DEPENDENCIES] = {"dependencies", "building ", "dependency", "dependencies",
                              " that a cache would hold"},
    [FINDING_TINY_EXECS] = {"tiny_execs", "in loops that start ", "short exec", "short execs", ""},
    [FINDING_REPEAT] =
        {"repeat", "running ", "command", "commands", " again with identical arguments",
         "Run `{command}` once and keep its result, instead of running it again{at}. That is right "
         "only if its input does not change in between."},
    [FINDING_MAKE_SHELL] =
        {"repeat", "running the same $(shell) ", "more time", "more times", "",
         "Assign the `$(shell)`{at} to a variable with `:=`, so that make runs it once. It "
         "then runs as the Makefile is read, so it must not need a file that the build makes."},
    [FINDING_SHELL_INIT] =
        {"shell_init", "in ", "command that prints", "commands that print",
         " the same shell code at every start",
         "Save the output of `{command}` to a file, and `source` that file{at} instead. Save it "
         "again when you upgrade the tool."},
    [FINDING_WRAPPER] = {"wrapper", "in ", "shim", "shims", ", before the real program started"},
    [FINDING_LAUNCHER] = {"wrapper", "in ", "launcher", "launchers", " that only started another program",
                          "Run `node_modules/.bin/{subject}`{at} in place of `{label}`. It must be among the "
                          "dependencies in `package.json`, since nothing will download it."},
    [FINDING_NESTED_SCRIPTS] =
        {"wrapper", "starting the package manager ", "more time", "more times", " from its own scripts",
         "Replace `{label}`{at} with the command of that script. Its pre and post scripts "
         "will then not run."},
    [FINDING_BEFORE_EXEC] =
        {"before_exec", "between fork and exec, in ", "slow launch", "slow launches", "",
         "Cut the work that `{parent}` does there. If it closes every possible descriptor, as "
         "is usual, run it under `ulimit -n 1024`."},
    [FINDING_PROBE] = {"path_probe", "in ", "failed PATH probe", "failed PATH probes", "",
                       "Move the folders of these programs to the front of `PATH`, or shorten it."},
    [FINDING_SLEEP] = {"sleep", "waiting for ", "sleep", "sleeps", "",
                       "Replace `{label}`{at} with a wait for the event itself, such as `wait PID` or a read "
                       "from a pipe. Keep it if the delay is the purpose."},
    [FINDING_POLLING] = {"polling", "polling, in ", "sleep", "sleeps", "",
                         "A loop{loop} polled." POLLING_REMEDY},
    [FINDING_TIMER_POLLING] = {"polling", "polling, in short sleeps inside ", "program", "programs", "",
                               "`{label}`{at} polled." POLLING_REMEDY},
    [FINDING_NAME_LOOKUP] =
        {"name_lookup", "waiting for a name server, in ", "program", "programs", "",
         "Add the host that `{label}`{at} looks up to `/etc/hosts`, or repair the "
         "`nameserver` lines of `/etc/resolv.conf`. An entry in `/etc/hosts` goes stale when "
         "the address changes."},
    [FINDING_SYNC] = {"fsync", "waiting for the disk, in ", "installer", "installers", ""},
    [FINDING_LOCK] =
        {"lock", "waiting for a file lock, in ", "program", "programs", "",
         "`{label}`{at} waited for `{file}`, which `{other}` held. Give each its own folder or lock file "
         "if they do not share what it protects, or hold the lock only around the part that needs it."},
    [FINDING_OUTSIDE_LOCK] =
        {"lock", "waiting for a file lock, in ", "program", "programs", "",
         "`{label}`{at} waited for `{file}`, and the log does not show who held it. Run `lslocks` "
         "during the wait to see. End that program first, or give this run its own folder."},
    [FINDING_HELD_PIPE] =
        {"held_pipe", "reading a pipe that ", "background program", "background programs", " kept open",
         "Redirect the output of `{label}`{at}, as with `>/dev/null 2>&1 &`, so that `{other}` need not "
         "wait for it. Whatever it prints then no longer reaches that reader."},
    [FINDING_PIPE_DEADLOCK] =
        {"deadlock", "in a deadlock, with ", "program", "programs", " blocked on a pipe",
         "`{label}`{at} waited for `{other}` to use the other end of a pipe, while `{other}` "
         "waited for it. The parent must close the child's input and read all its outputs while "
         "it waits, as Python's `communicate()` does, or send them to files."},
    [FINDING_LOCK_DEADLOCK] =
        {"deadlock", "in a deadlock, with ", "program", "programs", " blocked on a lock",
         "`{label}`{at} waited for `{file}`, which `{other}` held while it waited in turn. Take "
         "each lock only once, and several locks always in the same order."},
    [FINDING_TOO_MANY_JOBS] =
        {"overloaded", "waiting for a core, because the run started far more jobs than there are cores",
         .remedy = "Limit the jobs, as with `-j{cores}`, and do so in nested builds too. That saves "
                   "memory and lets long jobs finish sooner, but only more cores speed up the rest."},
    [FINDING_OTHER_LOAD] =
        {"overloaded", "waiting for a core, while programs outside this run used the machine",
         .remedy = "Stop the other load, which `top` shows, or use a machine of its own. Until then "
                   "these times overstate what the steps cost."},
    [FINDING_DAEMON] = {"daemon", "in ", "client", "clients", " of a daemon, whose work is not counted here"},
    [FINDING_SURVIVOR] =
        {"survivor", "after the end, not counted above: ", "exec", "execs", " outlived the root",
         "Stop `{label}`{at} before the end, or redirect its output: whatever reads that output "
         "goes on waiting."},
};
