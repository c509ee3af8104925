#include "debug_server.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "base/interrupt.h"

/* Loaded on demand, since it depends on libcurl and thirty other libraries that nothing else needs. */
#define LIBRARY "libdebuginfod.so.1"

struct debug_server {
	void *client; /* NULL until the first fetch */
	void (*end)(void *client);
	int (*find)(void *client, const unsigned char *build_id, int length, char **path);
	char *problem;
};

static int is_interrupted(void *client, long done, long total)
{
	(void)client, (void)done, (void)total;
	return interrupt_requested();
}

/* Returns the problem, or NULL. The library stays loaded, since libcurl cannot be unloaded safely. */
static char *connect_client(struct debug_server *server)
{
	const char *urls = getenv("DEBUGINFOD_URLS");
	if (!urls || !*urls)
		return xstrdup("DEBUGINFOD_URLS is empty; set it to your distribution's server");
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
	void *(*begin)(void) = library ? dlsym(library, "debuginfod_begin") : NULL;
	void (*set_progress)(void *, int (*)(void *, long, long)) =
	    begin ? dlsym(library, "debuginfod_set_progressfn") : NULL;
	server->end = set_progress ? dlsym(library, "debuginfod_end") : NULL;
	server->find = server->end ? dlsym(library, "debuginfod_find_debuginfo") : NULL;
	if (!server->find)
		return xasprintf("%s; install libdebuginfod1", dlerror());
	server->client = begin();
	if (!server->client)
		alloc_failed();
	set_progress(server->client, is_interrupted);
	return NULL;
}

struct debug_server *debug_server_create(void)
{
	return xcalloc(1, sizeof(struct debug_server));
}

void debug_server_destroy(struct debug_server *server)
{
	if (!server)
		return;
	if (server->client)
		server->end(server->client);
	free(server->problem);
	free(server);
}

char *debug_server_fetch(struct debug_server *server, struct slice build_id)
{
	if (!server || !build_id.length || interrupt_requested())
		return NULL;
	if (!server->client && !server->problem)
		server->problem = connect_client(server);
	/* A server that is out of reach would cost a timeout for each file. */
	if (server->problem || !server->client)
		return NULL;

	AUTO_FREE char *hexadecimal = slice_dup(build_id);
	char *path = NULL;
	int result = server->find(server->client, (const unsigned char *)hexadecimal, 0, &path);
	if (result >= 0) {
		close(result);
		return path;
	}
	if (result != -ENOENT && !interrupt_requested())
		server->problem = xasprintf("%s; check DEBUGINFOD_URLS", strerror(-result));
	return NULL;
}

void debug_server_add_warning(const struct debug_server *server, struct strings *warnings)
{
	if (server && server->problem)
		strings_addf(warnings, "--debuginfod cannot fetch debug files: %s", server->problem);
}
