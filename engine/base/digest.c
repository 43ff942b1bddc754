#include "base/digest.h"

#include <nettle/base16.h>

Digest digest_finish(struct sha256_ctx *context) {
    uint8_t bytes[SHA256_DIGEST_SIZE];
    Digest digest = {{0}};
    sha256_digest(context, sizeof bytes, bytes);
    base16_encode_update(digest.hex, sizeof bytes, bytes);
    return digest;
}

Digest digest_of(const void *bytes, size_t size) {
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, size, bytes);
    return digest_finish(&context);
}
