#include "program_roles.h"

_Static_assert(ROLE_COUNT <= 16, "each role needs a bit in a uint16_t");

#define TAKE_TARGETS "make gmake bmake ninja samu"

static const char *const programs_by_role[ROLE_COUNT] = {
    [ROLE_RUNS_JOBS] = (TAKE_TARGETS " ctest xargs cargo"),
    [ROLE_PARALLEL_BY_DEFAULT] = "ninja samu cargo",
    /* The order of cargo's jobs follows from their dependencies. */
    [ROLE_TAKES_JOBS_IN_ORDER] = (TAKE_TARGETS " ctest xargs"),
    [ROLE_HAS_TARGETS] = TAKE_TARGETS,
    [ROLE_XARGS] = "xargs",
    [ROLE_TIMES_OUT] = "timeout",
    [ROLE_CALLS_STEPS] = "debuild dpkg-buildpackage fakeroot dh",
    [ROLE_SHELL] = "sh bash dash ash ksh mksh zsh",
    [ROLE_LINKER] = "ld collect2 ld.lld ld.gold mold ar",
    [ROLE_SLEEP] = "sleep usleep",
    [ROLE_CLIENT] =
        ("docker docker-buildx docker-compose buildctl gradle gradlew mvnd bazel bazelisk bazel-real "
         "buck buck2 sccache"),
    [ROLE_FILTER] = "cat head sort uniq tac tail tee tr wc",
    [ROLE_READS_INPUT] = "tr tee xargs",
    [ROLE_READS_FILES] = "cat cut head tail sort uniq wc gzip md5sum sha256sum",
    [ROLE_READS_AFTER_SCRIPT] = "sed grep egrep fgrep awk gawk mawk jq",
};

uint16_t program_roles_of(struct slice program)
{
	uint16_t roles = 0;
	for (unsigned role = 0; role < ROLE_COUNT; role++)
		roles |= (uint16_t)(slice_is_in_list(program, programs_by_role[role]) << role);
	return roles;
}
