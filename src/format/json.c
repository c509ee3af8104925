#include "format/json.h"

#include "base/duration.h"
#include "base/utf8.h"

#define TYPICAL_ELEMENT_SIZE 1000

json_t *json_from_slice(struct slice text)
{
	json_t *string = json_stringn(text.data ? text.data : "", text.length);
	if (string)
		return string;
	AUTO_BUFFER struct buffer repaired = {0};
	utf8_repair(&repaired, text);
	return json_stringn_nocheck(buffer_slice(&repaired).data, repaired.length);
}

json_t *json_from_slice_or_null(struct slice text)
{
	return text.length ? json_from_slice(text) : json_null();
}

json_t *json_from_measure(int64_t value)
{
	return value == UNKNOWN ? json_null() : json_integer(value);
}

json_t *json_from_strings(const struct strings *strings)
{
	json_t *array = json_array();
	VECTOR_EACH(string, strings)
		json_push(array, json_from_slice(slice_from_string(*string)));
	return array;
}

/* Jansson reports exhausted memory as a NULL value, which these two functions treat as fatal. */
void json_set(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new_nocheck(object, key, value) != 0)
		alloc_failed();
}

void json_push(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value) != 0)
		alloc_failed();
}

/* Jansson leaves '<' and DEL bare. Both can only occur inside strings. */
static int add_chunk(const char *chunk, size_t length, void *out)
{
	for (struct slice rest = {chunk, length}, plain; rest.length; rest = slice_drop(rest, plain.length + 1)) {
		buffer_add(out, plain = slice_until(rest, "<\x7f"));
		if (plain.length < rest.length)
			buffer_add_string(out, *slice_end(plain) == '<' ? "\\u003C" : "\\u007F");
	}
	return 0;
}

static void add_value(struct buffer *out, json_t *value, size_t flags)
{
	if (json_dump_callback(value, add_chunk, out,
	                       flags | JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) != 0)
		alloc_failed();
	json_decref(value);
}

static void dump(FILE *out, json_t *value, size_t flags)
{
	AUTO_BUFFER struct buffer text = {0};
	buffer_reserve(&text, TYPICAL_ELEMENT_SIZE);
	add_value(&text, value, flags);
	fwrite(text.data, 1, text.length, out);
}

void json_write(FILE *out, json_t *value)
{
	dump(out, value, 0);
}

void json_add(struct buffer *out, json_t *value)
{
	add_value(out, value, 0);
}

void json_add_string(struct buffer *out, struct slice text)
{
	if (utf8_printable_ascii_length(text) < text.length) {
		add_value(out, json_from_slice(text), 0);
		return;
	}
	buffer_add_char(out, '"');
	for (struct slice plain; text.length; text = slice_drop(text, plain.length + 1)) {
		buffer_add(out, plain = slice_until(text, "\"\\<"));
		if (plain.length < text.length)
			buffer_add_string(out, *slice_end(plain) == '<'   ? "\\u003C"
			                       : *slice_end(plain) == '"' ? "\\\""
			                                                  : "\\\\");
	}
	buffer_add_char(out, '"');
}

struct json_stream json_stream_begin(FILE *out, json_t *head, const char *key)
{
	fputc('{', out);
	dump(out, head, JSON_EMBED);
	fprintf(out, ", \"%s\": [", key);
	return (struct json_stream){out, false};
}

void json_stream_add(struct json_stream *stream, json_t *object)
{
	json_stream_add_more(stream, object, SLICE(""));
}

void json_stream_add_more(struct json_stream *stream, json_t *object, struct slice more)
{
	fputs(stream->has_elements ? ",\n {" : "\n {", stream->out);
	stream->has_elements = true;
	dump(stream->out, object, JSON_EMBED);
	fwrite(more.data, 1, more.length, stream->out);
	fputc('}', stream->out);
}

void json_stream_next_array(struct json_stream *stream, const char *key)
{
	fprintf(stream->out, "%s], \"%s\": [", stream->has_elements ? "\n" : "", key);
	stream->has_elements = false;
}

void json_stream_end(struct json_stream *stream)
{
	fputs(stream->has_elements ? "\n]}\n" : "]}\n", stream->out);
}
