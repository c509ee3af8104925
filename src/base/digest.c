#include "base/digest.h"

#include <endian.h>
#include <sha2.h>

uint64_t digest_of(struct slice bytes)
{
	SHA2_CTX context;
	SHA256Init(&context);
	SHA256Update(&context, (const uint8_t *)bytes.data, bytes.length);
	uint64_t words[SHA256_DIGEST_LENGTH / sizeof(uint64_t)];
	SHA256Final((uint8_t *)words, &context);
	return be64toh(words[0]);
}
