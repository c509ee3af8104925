/* gzip, zstd and xz, each with any number of members, as `cat a.gz b.gz` makes them. */
#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "stream.h"

#define INPUT_SIZE ((size_t)128 << 10)
#define MEMORY_LIMIT_LOG 30

struct decompressor;

struct codec {
	const char *name;
	const char *large_option; /* the option that lets the format's own tool use more memory */
	void (*init)(struct decompressor *stage);
	/** Moves what it can from `input` to the output, and sets `at_boundary`. Returns NULL, or what is wrong. */
	const char *(*step)(struct decompressor *stage, char *into, size_t capacity, size_t *count);
	void (*deinit)(struct stream *stream);
};

struct decompressor {
	struct stream stream;
	const struct codec *codec;
	union {
		z_stream gzip;
		ZSTD_DStream *zstd;
		lzma_stream xz;
	};
	struct slice input;
	bool input_ended;
	bool needs_more_memory; /* the data may be valid */
	bool at_boundary;       /* between members, where the file may end */
	char storage[INPUT_SIZE];
};

static void gzip_init(struct decompressor *stage)
{
	if (inflateInit2(&stage->gzip, MAX_WBITS + 16) != Z_OK)
		alloc_failed();
}

static const char *gzip_step(struct decompressor *stage, char *into, size_t capacity, size_t *count)
{
	/* Tape and archive tools pad a file with zeroes. */
	while (stage->at_boundary && stage->input.length && stage->input.data[0] == '\0')
		stage->input = slice_drop(stage->input, 1);
	if (stage->at_boundary && !stage->input.length)
		return NULL;

	z_stream *gzip = &stage->gzip;
	gzip->next_in = (const Bytef *)stage->input.data;
	gzip->avail_in = (uInt)stage->input.length;
	gzip->next_out = (Bytef *)into;
	gzip->avail_out = (uInt)MIN(capacity, UINT32_MAX);
	int status = inflate(gzip, Z_NO_FLUSH);
	stage->input = slice_drop(stage->input, stage->input.length - gzip->avail_in);
	*count = (size_t)((char *)gzip->next_out - into);
	stage->at_boundary = status == Z_STREAM_END;
	if (stage->at_boundary)
		status = inflateReset(gzip);
	return status == Z_OK || status == Z_BUF_ERROR ? NULL : gzip->msg ? gzip->msg : zError(status);
}

static void gzip_deinit(struct stream *stream)
{
	inflateEnd(&((struct decompressor *)stream)->gzip);
}

static void zstd_init(struct decompressor *stage)
{
	stage->zstd = ZSTD_createDStream();
	if (!stage->zstd)
		alloc_failed();
	ZSTD_DCtx_setParameter(stage->zstd, ZSTD_d_windowLogMax, MEMORY_LIMIT_LOG);
}

static const char *zstd_step(struct decompressor *stage, char *into, size_t capacity, size_t *count)
{
	if (stage->at_boundary && !stage->input.length)
		return NULL;
	ZSTD_inBuffer in = {stage->input.data, stage->input.length, 0};
	ZSTD_outBuffer out = {into, capacity, 0};
	size_t status = ZSTD_decompressStream(stage->zstd, &out, &in);
	stage->input = slice_drop(stage->input, in.pos);
	*count = out.pos;
	stage->at_boundary = status == 0;
	stage->needs_more_memory = ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge ||
	                           ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation;
	return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static void zstd_deinit(struct stream *stream)
{
	ZSTD_freeDStream(((struct decompressor *)stream)->zstd);
}

static void xz_init(struct decompressor *stage)
{
	if (lzma_stream_decoder(&stage->xz, UINT64_C(1) << MEMORY_LIMIT_LOG, LZMA_CONCATENATED) != LZMA_OK)
		alloc_failed();
}

static const char *xz_step(struct decompressor *stage, char *into, size_t capacity, size_t *count)
{
	if (stage->at_boundary)
		return NULL;
	lzma_stream *xz = &stage->xz;
	xz->next_in = (const uint8_t *)stage->input.data;
	xz->avail_in = stage->input.length;
	xz->next_out = (uint8_t *)into;
	xz->avail_out = capacity;
	lzma_ret status = lzma_code(xz, stage->input_ended ? LZMA_FINISH : LZMA_RUN);
	stage->input = slice_drop(stage->input, stage->input.length - xz->avail_in);
	*count = capacity - xz->avail_out;
	stage->at_boundary = status == LZMA_STREAM_END;
	stage->needs_more_memory = status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR;
	return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR ? NULL : "bad data";
}

static void xz_deinit(struct stream *stream)
{
	lzma_end(&((struct decompressor *)stream)->xz);
}

static struct error *decompressor_read(struct stream *stream, char *into, size_t capacity, size_t *count)
{
	struct decompressor *stage = (struct decompressor *)stream;
	const char *problem = NULL;
	for (*count = 0; !*count && !problem;) {
		if (!stage->input.length && !stage->input_ended) {
			stage->input.data = stage->storage;
			TRY(stream_read(stream->below, stage->storage, sizeof(stage->storage), &stage->input.length));
			stage->input_ended = !stage->input.length;
		}
		problem = stage->codec->step(stage, into, capacity, count);
		if (!problem && !*count && stage->input_ended) {
			if (stage->at_boundary)
				return NULL;
			problem = "it is cut short";
		}
	}
	if (!problem)
		return NULL;
	if (stage->needs_more_memory)
		return error_format(
		    "cannot unpack %s: its window needs more memory than there is, or than the limit of 1 GiB; "
		    "use `%s -dc%s FILE | exectime`",
		    stream->name, stage->codec->name, stage->codec->large_option);
	return error_format(
	    "cannot unpack %s: corrupt or truncated %s data (%s); copy it again, or salvage its start "
	    "with `%s -dc FILE | exectime`",
	    stream->name, stage->codec->name, problem, stage->codec->name);
}

static bool has_magic(struct slice start, size_t offset, struct slice magic)
{
	return slice_equals(slice_take(slice_drop(start, offset), magic.length), magic);
}

static const struct codec *codec_for(struct slice start)
{
	static const struct codec gzip = {"gzip", "", gzip_init, gzip_step, gzip_deinit};
	static const struct codec zstd = {"zstd", " --long=31", zstd_init, zstd_step, zstd_deinit};
	static const struct codec xz = {"xz", "", xz_init, xz_step, xz_deinit};
	if (has_magic(start, 0, SLICE("\x1f\x8b")))
		return &gzip;
	/* pzstd starts with a skippable frame. */
	if (has_magic(start, 0, SLICE("\x28\xb5\x2f\xfd")) || has_magic(start, 1, SLICE("\x2a\x4d\x18")))
		return &zstd;
	return has_magic(start, 0, SLICE("\xfd\x37zXZ\0")) ? &xz : NULL;
}

static const char *unreadable_archive(struct slice start)
{
	if (has_magic(start, 0, SLICE("BZh")) && has_magic(start, 4, SLICE("1AY&SY")))
		return "a bzip2 file";
	if (has_magic(start, 0, SLICE("\x04\x22\x4d\x18")))
		return "an lz4 file";
	if (has_magic(start, 0, SLICE("PK\3\4")))
		return "a zip archive";
	bool is_tar = has_magic(start, 257, SLICE("ustar\0")) || has_magic(start, 257, SLICE("ustar  \0"));
	return is_tar ? "a tar archive" : NULL;
}

struct error *stream_add_decompression(struct stream **stream, struct slice start)
{
	const struct codec *codec = codec_for(start);
	if (!codec) {
		const char *archive = unreadable_archive(start);
		return archive ? error_format("%s is %s; unpack it first (gzip, zstd and xz are read as they are)",
		                              (*stream)->name, archive)
		               : NULL;
	}
	struct decompressor *stage = xcalloc(1, sizeof(*stage));
	stage->stream = (struct stream){decompressor_read, codec->deinit, *stream, (*stream)->name};
	stage->codec = codec;
	codec->init(stage);
	*stream = &stage->stream;
	return NULL;
}
