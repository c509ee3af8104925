#include "open_files.h"

#include "call_text.h"

/* The table is searched from end to end, and copied at each fork. Further descriptors are unknown. */
#define MAX_DESCRIPTORS 128

static struct traced_file *find(const struct open_files *table, int64_t number)
{
	VECTOR_EACH(descriptor, table)
		if (descriptor->number == number)
			return descriptor;
	return NULL;
}

static void forget(struct open_files *table, struct traced_file *descriptor)
{
	if (!descriptor)
		return;
	free(descriptor->name);
	*descriptor = table->items[--table->count];
}

/* `name` may be that of the descriptor that is replaced. */
static void put(struct open_files *table, int64_t number, enum open_file_kind kind, const char *name,
                bool closes_on_exec)
{
	struct traced_file descriptor = {number, kind, closes_on_exec, name && *name ? xstrdup(name) : NULL};
	forget(table, find(table, number));
	if (number >= 0 && kind != OPEN_UNKNOWN && table->count < MAX_DESCRIPTORS)
		VECTOR_PUSH(table, descriptor);
	else
		free(descriptor.name);
}

void open_files_deinit(struct open_files *table)
{
	VECTOR_EACH(descriptor, table)
		free(descriptor->name);
	VECTOR_FREE(table);
}

void open_files_inherit(struct open_files *table, const struct open_files *parent)
{
	VECTOR_EACH(descriptor, parent)
		if (!find(table, descriptor->number))
			put(table, descriptor->number, descriptor->kind, descriptor->name, descriptor->closes_on_exec);
}

void open_files_note_exec(struct open_files *table)
{
	for (size_t i = table->count; i-- > 0;)
		if (table->items[i].closes_on_exec)
			forget(table, &table->items[i]);
}

static enum open_file_kind kind_of_path(struct slice path)
{
	if (slice_starts_with(path, "/dev/tty") || slice_starts_with(path, "/dev/pts/"))
		return OPEN_TERMINAL;
	return slice_starts_with(path, "/dev/") || slice_starts_with(path, "/proc/") ? OPEN_UNKNOWN : OPEN_REGULAR;
}

static void copy(struct open_files *table, int64_t from, int64_t to, bool closes_on_exec)
{
	const struct traced_file *source = find(table, from);
	put(table, to, source ? source->kind : OPEN_UNKNOWN, source ? source->name : NULL, closes_on_exec);
}

static void set_kind(struct open_files *table, int64_t number, enum open_file_kind kind)
{
	const struct traced_file *known = find(table, number);
	if (!known || known->kind == OPEN_REGULAR)
		put(table, number, kind, known ? known->name : NULL, known && known->closes_on_exec);
}

static void note_socket_call(struct open_files *table, struct slice name, struct slice arguments)
{
	AUTO_BUFFER struct buffer address = {0};
	call_text_address(arguments, &address);
	const struct traced_file *known = find(table, call_text_number(arguments));
	if (slice_is(name, "connect") || slice_is(name, "bind") || slice_is(name, "sendto")) {
		if (address.length)
			put(table, call_text_number(arguments), OPEN_SOCKET, buffer_string(&address),
			    known && known->closes_on_exec);
	} else {
		put(table, call_text_result(arguments), OPEN_SOCKET, buffer_string(&address),
		    slice_find(arguments, "CLOEXEC"));
	}
}

static void note_path_call(struct open_files *table, struct map *fifos, struct slice name,
                           struct slice arguments)
{
	AUTO_BUFFER struct buffer path = {0};
	int64_t result = call_text_result(arguments);
	if (result < 0)
		return;
	call_text_string(arguments, &path);
	struct slice text = buffer_slice(&path);
	if (!slice_starts_with(name, "mknod"))
		put(table, result, map_find(fifos, text) ? OPEN_FIFO : kind_of_path(text), buffer_string(&path),
		    slice_find(arguments, "CLOEXEC"));
	else if (slice_find(arguments, "S_IFIFO"))
		map_obtain(fifos, text, 1);
}

void open_files_note_call(struct open_files *table, struct map *fifos, struct slice name,
                          struct slice arguments)
{
	int64_t first = call_text_number(arguments);
	if (slice_is(name, "close")) {
		forget(table, find(table, first));
	} else if (slice_is(name, "newfstatat") || slice_is(name, "fstat")) {
		if (first >= 0 && slice_find(arguments, "S_IFIFO") &&
		    (slice_is(name, "fstat") || slice_find(arguments, "\"\"")))
			set_kind(table, first, OPEN_FIFO);
	} else if (slice_is(name, "openat") || slice_is(name, "open") || slice_is(name, "creat") ||
	           slice_starts_with(name, "mknod")) {
		note_path_call(table, fifos, name, arguments);
	} else if (slice_starts_with(name, "dup") ||
	           (slice_starts_with(name, "fcntl") && slice_find(arguments, "F_DUPFD"))) {
		copy(table, first, call_text_result(arguments), slice_find(arguments, "CLOEXEC"));
	} else if (slice_is(name, "ioctl")) {
		if (slice_find(arguments, "TCGETS") && call_text_result(arguments) == 0)
			set_kind(table, first, OPEN_TERMINAL);
	} else if (slice_starts_with(name, "pipe") || slice_is(name, "socketpair")) {
		struct slice ends = call_text_after(arguments, "[");
		put(table, call_text_number(ends), OPEN_PIPE, NULL, slice_find(arguments, "CLOEXEC"));
		put(table, call_text_number(call_text_after(ends, ", ")), OPEN_PIPE, NULL,
		    slice_find(arguments, "CLOEXEC"));
	} else if (slice_is(name, "epoll_ctl")) {
		const struct traced_file *added = find(table, call_text_number(call_text_after(arguments, "_ADD, ")));
		if (added && added->kind == OPEN_SOCKET)
			put(table, first, OPEN_SOCKET, added->name, true);
	} else if (slice_is(name, "socket") || slice_is(name, "connect") || slice_is(name, "bind") ||
	           slice_is(name, "sendto") || slice_starts_with(name, "accept")) {
		note_socket_call(table, name, arguments);
	}
}

/* -y gives 3</path>, 3<pipe:[12]> or 3<socket:[12]>, and -yy gives 3<TCP:[local->peer]>. */
static enum open_file_kind describe_annotation(struct slice text, struct buffer *name)
{
	text = slice_drop(text, slice_span(text, "0123456789"));
	if (slice_starts_with(text, "</")) {
		buffer_add(name, slice_until(slice_drop(text, 1), "<>"));
		return kind_of_path(buffer_slice(name));
	}
	if (slice_starts_with(text, "<TCP") || slice_starts_with(text, "<UDP")) {
		struct slice peer = slice_until(call_text_after(slice_until(text, ", "), "->"), ">");
		buffer_add(name, slice_take(peer, peer.length - slice_ends_with(peer, "]")));
		return OPEN_SOCKET;
	}
	if (slice_starts_with(text, "<socket:") || slice_starts_with(text, "<UNIX"))
		return OPEN_SOCKET;
	return slice_starts_with(text, "<pipe:") ? OPEN_FIFO : OPEN_UNKNOWN;
}

enum open_file_kind open_files_describe(const struct open_files *table, struct slice text, struct buffer *name)
{
	name->length = 0;
	const struct traced_file *known = find(table, call_text_number(text));
	if (!known)
		return describe_annotation(text, name);
	buffer_add_string(name, known->name ? known->name : "");
	return known->kind;
}
