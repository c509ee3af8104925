#include "call_text.h"

#include <inttypes.h>

#include "base/duration.h"
#include "base/quoted.h"

struct slice call_text_after(struct slice text, const char *mark)
{
	const char *found = slice_find(text, mark);
	return slice_between(found ? found + strlen(mark) : slice_end(text), slice_end(text));
}

int64_t call_text_number(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t number;
	return cursor_decimal(&cur, &number) ? number : -1;
}

int64_t call_text_result(struct slice text)
{
	const char *sign = slice_find_last(text, " = ");
	return sign ? call_text_number(slice_between(sign + strlen(" = "), slice_end(text))) : -1;
}

static void add_string(struct slice text, struct buffer *out)
{
	struct cursor cur = cursor_from_slice(call_text_after(text, "\""));
	buffer_reserve(out, cursor_rest(&cur).length + 1);
	quoted_take(&cur, '"', out);
}

void call_text_string(struct slice text, struct buffer *out)
{
	out->length = 0;
	add_string(text, out);
}

void call_text_address(struct slice text, struct buffer *out)
{
	out->length = 0;
	struct slice address = call_text_after(text, "{sa_family=");
	if (slice_starts_with(address, "AF_UNIX, sun_path=")) {
		buffer_add_string(out, slice_starts_with(address, "AF_UNIX, sun_path=@") ? "@" : "");
		add_string(address, out);
	} else if (slice_starts_with(address, "AF_INET")) {
		bool is_v6 = slice_starts_with(address, "AF_INET6");
		buffer_add_string(out, is_v6 ? "[" : "");
		add_string(address, out);
		buffer_addf(out, "%s:%" PRId64, is_v6 ? "]" : "",
		            call_text_number(call_text_after(address, "port=htons(")));
	}
}

int64_t call_text_duration_ns(struct slice text)
{
	struct slice time = slice_until(call_text_after(text, "{tv_sec="), "}");
	int64_t seconds = call_text_number(time), fraction = call_text_number(call_text_after(time, "sec="));
	if (seconds < 0 || seconds > INT32_MAX || fraction < 0 || fraction > NS_PER_SECOND)
		return INT64_MAX;
	return seconds * NS_PER_SECOND + fraction * (slice_find(time, "tv_usec") ? NS_PER_US : 1);
}
