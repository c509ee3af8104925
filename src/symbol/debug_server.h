/* Fetches debug files from the servers in DEBUGINFOD_URLS, through libdebuginfod. */
#pragma once
#include "base/slice.h"
#include "base/vector.h"

struct debug_server;

/* The other functions accept a NULL server, and then do nothing. */
struct debug_server *debug_server_create(void);
void debug_server_destroy(struct debug_server *server);

/** The path of the file in the library's cache, for the caller to free; or NULL. Ctrl-C ends the wait. */
char *debug_server_fetch(struct debug_server *server, struct slice build_id);
/** Adds a warning if a fetch failed for any reason except that no server has the file. */
void debug_server_add_warning(const struct debug_server *server, struct strings *warnings);
