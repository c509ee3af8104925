/* What the exports have in common: JSON made in a buffer, with text from the log made printable. */
#pragma once
#include "base/map.h"
#include "export/export.h"
#include "format/json.h"

#define EXPORT_BUFFER_BYTES (128 << 10)

/** A string of text from the log that a viewer can show: UTF-8 with no control character. */
json_t *export_text(struct slice text);
/** The same, and empties `text`. */
json_t *export_take_text(struct buffer *text);
/** An array of such strings. `texts` may be NULL. */
json_t *export_texts(const struct strings *texts);

/** Collects output for one thread. Set `file`, and leave the rest zero. */
struct export_writer {
	FILE *file;
	struct buffer out; /* not yet in the file */
	struct buffer raw; /* for callers to build a text in */
	struct buffer printable;
	struct map strings, fragments; /* JSON that recurs: by its raw text, and by a caller's key */
	struct recent_command *commands;
};

/** Writes what is left in `out`. */
void export_writer_deinit(struct export_writer *writer);
void export_writer_flush(struct export_writer *writer);

static inline void export_writer_flush_if_full(struct export_writer *writer)
{
	if (writer->out.length >= EXPORT_BUFFER_BYTES)
		export_writer_flush(writer);
}

static inline void export_add(struct export_writer *writer, const char *json)
{
	buffer_add_string(&writer->out, json);
}

/** Appends `, "key": ` for a member of an object that has others before it. */
static inline void export_add_key(struct export_writer *writer, const char *key)
{
	export_add(writer, ", \"");
	export_add(writer, key);
	export_add(writer, "\": ");
}

/** Appends a member, and takes ownership of `value`. For what occurs only a few times. */
void export_add_member(struct export_writer *writer, const char *key, json_t *value);
/** Appends a member whose value is a text that is likely to recur, unless that is empty. */
void export_add_text_member(struct export_writer *writer, const char *key, struct slice text);
/** Appends what export_text() makes. */
void export_add_string(struct export_writer *writer, struct slice text);
/** The same for text that is likely to recur, such as a path. It is escaped only once. */
void export_add_common_string(struct export_writer *writer, struct slice text);
/** Appends the arguments as one would type them, as a string. The exec must outlive the writer. */
void export_add_command(struct export_writer *writer, const struct exec *exec);
/** Appends an array with a line of text for each call. */
void export_add_calls(struct export_writer *writer, const struct resolved_stack *stack,
                      enum stack_detail detail);
/**
 * Appends an array with "/src/gen.sh:7 in build" for each frame. STACKS_SHORT keeps the first few, and leaves
 * out those of libraries if there are others.
 */
void export_add_frames(struct export_writer *writer, const struct script_stack *stack,
                       enum stack_detail detail);
/** Appends the string "gen.sh:7 in build", with the path shortened as in other reports. */
void export_add_site(struct export_writer *writer, const struct script_frame *site, struct slice home);

/** Replaces the contents of `out` with "CPU 70%, timer 30%" for an exec's self time, or with nothing. Raw
 * bytes. */
struct slice export_describe_causes(const struct timeline *timeline, uint32_t exec, struct buffer *out);

/** Appends what was remembered under `key`, and says whether anything was. */
bool export_recall(struct export_writer *writer, const struct map *memory, struct slice key);
/** Remembers what `out` holds from `start` on. */
void export_remember(const struct export_writer *writer, struct map *memory, struct slice key, size_t start);
