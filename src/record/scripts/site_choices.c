#include "site_choices.h"

#include "../log_lines.h"

#define MAX_BYTES (4 << 20)

void site_choices_deinit(struct site_choices *choices)
{
	VECTOR_FREE(&choices->list);
	buffer_deinit(&choices->bytes);
	buffer_deinit(&choices->callers);
	*choices = (struct site_choices){0};
}

static void add_choice(struct site_choices *choices, struct slice evidence, bool is_fallback)
{
	size_t start = choices->bytes.length, end = start + evidence.length;
	choices->is_overfull |= choices->list.count == SITE_MAX_CHOICES || end > MAX_BYTES;
	if (choices->is_overfull)
		return;
	buffer_add(&choices->bytes, evidence);
	VECTOR_PUSH(&choices->list, {start, end, end, is_fallback});
}

void site_choices_add(struct site_choices *choices, struct slice evidence)
{
	add_choice(choices, evidence, false);
}

void site_choices_add_fallback(struct site_choices *choices, struct slice evidence)
{
	add_choice(choices, evidence, true);
}

/* What distributions install for other programs to use. A script in a bin folder is a program of its own. */
static bool is_installed(struct slice path)
{
	static const char *const folders[] = {"/usr/lib/", "/usr/lib64/", "/usr/libexec/", "/usr/share/"};
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (slice_starts_with(path, folders[i]))
			return true;
	return false;
}

static void write_frame(struct buffer *out, struct script_frame frame)
{
	frame.is_library |= is_installed(frame.file);
	log_lines_describe_script_frame(out, &frame);
}

void site_choices_add_frame(struct site_choices *choices, struct script_frame frame)
{
	if (choices->is_overfull)
		return;
	write_frame(&choices->bytes, frame);
	choices->list.items[choices->list.count - 1].end = choices->bytes.length;
}

void site_choices_add_caller(struct site_choices *choices, struct script_frame frame)
{
	write_frame(&choices->callers, frame);
}

static struct slice part(const struct site_choices *choices, size_t start, size_t end)
{
	return slice_drop(slice_take(buffer_slice(&choices->bytes), end), start);
}

void site_choices_settle(const struct site_choices *choices, site_evidence_test *fits, struct slice arguments,
                         struct buffer *frames)
{
	struct slice agreed = SLICE("");
	bool has_fit = choices->is_overfull;
	for (int wants_fallback = 0; wants_fallback <= 1 && !has_fit; wants_fallback++) {
		VECTOR_EACH(choice, &choices->list) {
			if (choice->is_fallback != wants_fallback ||
			    (fits && !fits(part(choices, choice->evidence_start, choice->frames_start), arguments)))
				continue;
			struct slice own = part(choices, choice->frames_start, choice->end);
			if (has_fit && !slice_equals(own, agreed))
				return;
			agreed = own;
			has_fit = true;
		}
	}
	if (agreed.length) {
		buffer_add(frames, agreed);
		buffer_add(frames, buffer_slice(&choices->callers));
	}
}
