#include "report/cause_text.h"

void cause_text_add(struct buffer *out, enum cause cause, struct slice on)
{
	buffer_add_string(out, cause_name(cause));
	buffer_add_string(out, on.length ? " " : "");
	buffer_add(out, on);
}
