#pragma once

#include <nettle/sha2.h>
#include <stddef.h>

/* A SHA-256 in lower-case hexadecimal. */
typedef struct {
    char hex[2 * SHA256_DIGEST_SIZE + 1];
} Digest;

Digest digest_of(const void *bytes, size_t size);
Digest digest_finish(struct sha256_ctx *context);
