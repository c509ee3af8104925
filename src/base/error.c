#include "base/error.h"

#include <errno.h>
#include <string.h>

static struct error *error_create(int system_code, char *message)
{
	struct error *error = xmalloc(sizeof(*error));
	*error = (struct error){system_code, message};
	return error;
}

struct error *error_format(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *message = xvasprintf(format, arguments);
	va_end(arguments);
	return error_create(0, message);
}

static const char *remedy_for(int code)
{
	switch (code) {
	case ENOENT:
	case ENOTDIR:
		return "; check the path";
	case EACCES:
	case EPERM:
		return "; check its owner and permissions";
	case EISDIR:
		return "; name a file";
	case ENOSPC:
	case EDQUOT:
	case EFBIG:
		return "; free some space, or write somewhere else";
	case EROFS:
		return "; write somewhere else";
	case EMFILE:
		return "; raise `ulimit -n`";
	default:
		return "";
	}
}

struct error *error_errno(const char *format, ...)
{
	int code = errno;
	va_list arguments;
	va_start(arguments, format);
	AUTO_FREE char *what = xvasprintf(format, arguments);
	va_end(arguments);
	return error_create(code, xasprintf("%s: %s%s", what, strerror(code), remedy_for(code)));
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_destroy(second);
	return first;
}

void error_destroy(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}
