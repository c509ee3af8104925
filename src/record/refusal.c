#include "refusal.h"

#include <unistd.h>

#include "base/cursor.h"
#include "base/duration.h"
#include "proc.h"

#define REFUSED "cannot trace the command: "

struct error *refusal_describe(struct refusal refusal)
{
	if (refusal.tracer_pid > 0)
		return error_format(REFUSED
		                    "process %d is tracing it already; run exectime outside that debugger, strace "
		                    "or recording",
		                    (int)refusal.tracer_pid);
	if (refusal.yama_scope >= 3)
		return error_format(REFUSED "Yama forbids ptrace (kernel.yama.ptrace_scope is 3); set that to 1 in "
		                            "/etc/sysctl.d and restart the machine");
	if (refusal.yama_scope == 2)
		return error_format(REFUSED
		                    "Yama keeps ptrace for CAP_SYS_PTRACE (kernel.yama.ptrace_scope is 2); run as "
		                    "root, or `sudo sysctl kernel.yama.ptrace_scope=1`");
	return error_format(REFUSED "ptrace was refused (%s)%s; in a container add `--cap-add=SYS_PTRACE`, and "
	                            "elsewhere allow ptrace in the sandbox, SELinux or AppArmor policy",
	                    strerror(refusal.code), refusal.seccomp_mode > 0 ? " under a seccomp filter" : "");
}

static int64_t read_yama_scope(void)
{
	AUTO_BUFFER struct buffer scope = {0};
	proc_read_path("/proc/sys/kernel/yama/ptrace_scope", &scope);
	return scope.length && is_digit(scope.data[0]) ? scope.data[0] - '0' : UNKNOWN;
}

struct error *refusal_explain(pid_t pid, int code)
{
	AUTO_BUFFER struct buffer status = {0};
	proc_read(pid, "status", &status);
	return refusal_describe((struct refusal){
	    .code = code,
	    .tracer_pid = proc_status_number(buffer_slice(&status), "TracerPid"),
	    .yama_scope = read_yama_scope(),
	    .seccomp_mode = proc_status_number(buffer_slice(&status), "Seccomp"),
	});
}
