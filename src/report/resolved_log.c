#include "report/resolved_log.h"

#include "base/idmap.h"
#include "format/escape.h"
#include "secret/redact.h"
#include "symbol/location.h"

/* How much of the log is buffered while addr2line resolves its addresses. A stack that repeats is held once. */
#define STRETCH_TEXT_SIZE ((size_t)8 << 20)
#define STRETCH_FRAME_SIZE ((size_t)32 << 20)
/* Roughly what is kept, besides its text, for each distinct frame and for each stack that it is in. */
#define BYTES_PER_FRAME 512
#define BYTES_PER_USE 64
#define WRITE_SIZE ((size_t)64 << 10)

void resolved_log_deinit(struct resolved_log *log)
{
	buffer_deinit(&log->text);
	VECTOR_FREE(&log->insertions);
}

void resolved_log_add_text(struct resolved_log *log, struct slice text)
{
	redact_add(&log->text, text, REDACT_TRACE);
}

void resolved_log_add_stack(struct resolved_log *log, const struct stack *stack,
                            const struct resolved_stack *resolved)
{
	VECTOR_PUSH(&log->insertions, (struct stack_insertion){log->text.length, resolved});
	if (stack->index < log->distinct_stacks)
		return;
	log->distinct_stacks++;
	for (uint32_t i = 0; i < stack->count; i++) {
		const struct frame *frame = stack->frames[i];
		log->frame_bytes += BYTES_PER_USE + frame->text.length;
		if (frame->index >= log->distinct_frames) {
			log->distinct_frames++;
			log->frame_bytes += BYTES_PER_FRAME + 2 * frame->text.length;
		}
	}
}

bool resolved_log_is_full(const struct resolved_log *log)
{
	return log->text.length + log->insertions.count * sizeof(*log->insertions.items) >= STRETCH_TEXT_SIZE ||
	       log->frame_bytes >= STRETCH_FRAME_SIZE;
}

static void add_frame(struct buffer *out, const struct resolved_frame *frame)
{
	static const struct source_location unknown;
	for (size_t i = 0; i < MAX(frame->locations.count, 1); i++) {
		buffer_add(out, SLICE(" > "));
		buffer_add(out, frame->frame->text);
		if (frame->frame->kind != FRAME_NOTE) {
			buffer_add(out, SLICE(" => "));
			location_add(out, frame->locations.count ? &frame->locations.items[i] : &unknown);
		}
		buffer_add_char(out, '\n');
	}
}

/* The lines of a frame. Few frames make up all the stacks of a log, so each is written out only once. */
struct frame_text {
	struct source_locations locations;
	size_t length;
	char lines[];
};

static void add_stack(struct buffer *out, const struct resolved_stack *stack, struct idmap *texts)
{
	for (const struct resolved_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
		struct frame_text *text = idmap_get(texts, (intptr_t)frame->frame);
		if (text && text->locations.items == frame->locations.items &&
		    text->locations.count == frame->locations.count) {
			buffer_add(out, (struct slice){text->lines, text->length});
			continue;
		}
		size_t start = out->length;
		add_frame(out, frame);
		text = xmalloc(sizeof(*text) + out->length - start);
		*text = (struct frame_text){frame->locations, out->length - start};
		memcpy(text->lines, out->data + start, text->length);
		free(idmap_put(texts, (intptr_t)frame->frame, text));
	}
}

static void write_text(struct slice text, FILE *out, bool is_terminal)
{
	AUTO_BUFFER struct buffer escaped = {0};
	if (is_terminal) {
		for (struct slice rest = text, line; slice_split(&rest, '\n', &line);) {
			escape_terminal(&escaped, line);
			if (slice_end(line) < slice_end(text))
				buffer_add_char(&escaped, '\n');
		}
		text = buffer_slice(&escaped);
	}
	fwrite(text.data, 1, text.length, out);
}

void resolved_log_write(struct resolved_log *log, FILE *out, bool is_terminal)
{
	AUTO_BUFFER struct buffer ready = {0};
	struct slice text = buffer_slice(&log->text);
	size_t done = 0;
	struct idmap texts = {0};
	VECTOR_EACH(insertion, &log->insertions) {
		buffer_add(&ready, slice_drop(slice_take(text, insertion->offset), done));
		done = insertion->offset;
		add_stack(&ready, insertion->stack, &texts);
		if (ready.length >= WRITE_SIZE) {
			write_text(buffer_slice(&ready), out, is_terminal);
			ready.length = 0;
		}
	}
	write_text(buffer_slice(&ready), out, is_terminal);
	write_text(slice_drop(text, done), out, is_terminal);
	idmap_deinit(&texts, free);
	log->text.length = log->insertions.count = 0;
	log->distinct_stacks = log->distinct_frames = log->frame_bytes = 0;
}
