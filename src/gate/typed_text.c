#include "typed_text.h"

#include <iconv.h>
#include <stdint.h>

struct slice typed_text_decode(struct slice bytes, struct buffer *storage)
{
	if (slice_starts_with(bytes, "\xef\xbb\xbf"))
		return slice_drop(bytes, 3);
	if (!slice_starts_with(bytes, "\xff\xfe") && !slice_starts_with(bytes, "\xfe\xff"))
		return bytes;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return bytes;

	size_t unread = bytes.length, room = 2 * bytes.length;
	char *from = (char *)bytes.data, *start = buffer_reserve(storage, room), *to = start;
	iconv(converter, &from, &unread, &to, &room);
	iconv_close(converter);
	/* What cannot be converted is left for the parser to refuse. */
	return unread ? bytes : slice_between(start, to);
}
