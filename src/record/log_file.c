#include "log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/output.h"

/* The header of an empty last block, which ends a zstd frame that has no checksum (RFC 8878). */
#define FRAME_END SLICE("\1\0\0")

struct error *log_file_open(struct log_file *file, const char *path, bool is_private)
{
	*file = (struct log_file){.path = path, .is_private = is_private};
	file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
	file->is_new = file->descriptor >= 0;
	if (!file->is_new && errno == EEXIST)
		file->descriptor = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
	if (file->descriptor < 0)
		return error_errno("cannot write '%s'", path);

	struct stat status;
	file->is_regular =
	    fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode) && !output_names_a_descriptor(path);
	if (file->is_regular && flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		close(file->descriptor);
		return error_format("another recording is writing '%s'; name a different log with -o", path);
	}
	if (!slice_ends_with(slice_from_string(path), ".zst"))
		return NULL;
	file->compressor = ZSTD_createCCtx();
	if (!file->compressor)
		alloc_failed();
	ZSTD_CCtx_setParameter(file->compressor, ZSTD_c_compressionLevel, 1);
	if (file->is_regular)
		fcntl(file->descriptor, F_SETFL, 0); /* the end of the frame is overwritten, so no O_APPEND */
	return NULL;
}

static void write_all(struct log_file *file, struct slice bytes)
{
	while (bytes.length && !file->write_errno) {
		ssize_t count = write(file->descriptor, bytes.data, bytes.length);
		if (count >= 0)
			bytes = slice_drop(bytes, (size_t)count);
		else if (errno != EINTR)
			file->write_errno = errno;
	}
}

/* Each write ends the frame and the next one overwrites that end, so the file is whole in between. */
static void write_compressed(struct log_file *file, struct slice bytes)
{
	AUTO_BUFFER struct buffer packed = {0};
	ZSTD_inBuffer in = {bytes.data, bytes.length, 0};
	size_t room = ZSTD_compressBound(bytes.length), left;
	do {
		ZSTD_outBuffer out = {buffer_reserve(&packed, room), room, 0};
		left = ZSTD_compressStream2(file->compressor, &out, &in, ZSTD_e_flush);
		packed.length += out.pos;
	} while (left && !ZSTD_isError(left));
	if (left && !file->write_errno)
		file->write_errno = ENOMEM; /* nothing else can fail with these settings */

	if (file->is_regular)
		buffer_add(&packed, FRAME_END);
	write_all(file, buffer_slice(&packed));
	if (file->is_regular && !file->write_errno &&
	    lseek(file->descriptor, -(off_t)FRAME_END.length, SEEK_CUR) < 0)
		file->write_errno = errno;
}

void log_file_write(struct log_file *file, struct slice bytes)
{
	if (!bytes.length)
		return;
	if (!file->has_begun && file->is_regular && !file->is_new &&
	    ((file->is_private && fchmod(file->descriptor, 0600) != 0) ||
	     RETRY_ON_EINTR(ftruncate(file->descriptor, 0)) != 0))
		file->write_errno = errno;
	file->has_begun = true;
	if (file->compressor)
		write_compressed(file, bytes);
	else
		write_all(file, bytes);
}

struct error *log_file_finish(struct log_file *file)
{
	if (file->compressor && file->has_begun && !file->is_regular)
		write_all(file, FRAME_END);
	if (file->write_errno) {
		errno = file->write_errno;
		return error_errno("the log is incomplete: cannot write '%s'", file->path);
	}
	return NULL;
}

struct error *log_file_check_path(const struct log_file *file)
{
	struct stat written, named;
	if (file->is_regular && fstat(file->descriptor, &written) == 0 &&
	    (stat(file->path, &named) != 0 || named.st_dev != written.st_dev || named.st_ino != written.st_ino))
		return error_format("'%s' was removed or replaced while the command ran; use -o to put the log out of "
		                    "its way",
		                    file->path);
	return NULL;
}

void log_file_close(struct log_file *file, bool was_used)
{
	if (file->is_new && !was_used)
		unlink(file->path);
	close(file->descriptor);
	ZSTD_freeCCtx(file->compressor);
}
