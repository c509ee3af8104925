#include "script_sites.h"

/* No interpreter has a reader yet. */
struct script_sites *script_sites_create(void)
{
	return NULL;
}

void script_sites_destroy(struct script_sites *sites)
{
	(void)sites;
}

void script_sites_note_fork(struct script_sites *sites, pid_t parent, pid_t tid, pid_t child, bool is_vfork)
{
	(void)sites, (void)parent, (void)tid, (void)child, (void)is_vfork;
}

void script_sites_note_exec(struct script_sites *sites, pid_t pid, const struct invocation *invocation,
                            struct buffer *lines)
{
	(void)sites, (void)pid, (void)invocation, (void)lines;
}

void script_sites_note_death(struct script_sites *sites, pid_t pid)
{
	(void)sites, (void)pid;
}

void script_sites_add_notes(struct script_sites *sites, struct strings *notes)
{
	(void)sites, (void)notes;
}
