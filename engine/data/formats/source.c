#include "data/formats/source.h"

#include "data/core/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { BLOCK = 1 << 16, LARGEST_READ = 1 << 30 };

static bool archive_fault(struct archive *archive, Error *error) {
    const char *cause = archive_error_string(archive);
    return bad_input(error, "the archive is cut short or damaged (%s)", cause ? cause : "no cause given");
}

bool source_open_archive(Source *source, const char *path, bool raw, Error *error) {
    *source = (Source){.archive = archive_read_new()};
    if (raw) {
        archive_read_support_format_raw(source->archive);
    } else {
        archive_read_support_format_zip(source->archive);
        archive_read_support_format_tar(source->archive);
        archive_read_support_filter_gzip(source->archive);
    }
    return archive_read_open_filename(source->archive, path, BLOCK) == ARCHIVE_OK ||
           archive_fault(source->archive, error);
}

/* A name that the C locale cannot spell draws a warning and comes back as NULL. */
bool source_next_member(Source *source, const char **name, Error *error) {
    struct archive_entry *entry;
    const int status = archive_read_next_header(source->archive, &entry);
    *name = NULL;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return status == ARCHIVE_EOF || archive_fault(source->archive, error);
    *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    source->packed = !archive_entry_size_is_set(entry);
    source->size = source->packed ? (size_t)LARGEST_FILE : (size_t)archive_entry_size(entry);
    return true;
}

static bool find_member(Source *source, const char *member, Error *error) {
    for (const char *name; source_next_member(source, &name, error);)
        if (!name || !member[0] || strcmp(name, member) == 0)
            return name || bad_input(error, "the archive has no %s", member);
    return false;
}

bool source_open(Source *source, const char *path, const char *member, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return bad_input(error, "cannot read it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "not a plain file");
    if (status.st_size > LARGEST_FILE)
        return bad_input(error, "it is past the limit of %lld bytes", LARGEST_FILE);
    if (member)
        return source_open_archive(source, path, !member[0], error) && find_member(source, member, error);
    *source = (Source){.file = gzopen(path, "rbe"), .size = (size_t)status.st_size};
    if (!source->file)
        return bad_input(error, "cannot read it: %s", strerror(errno));
    gzbuffer(source->file, BLOCK);
    source->packed = !gzdirect(source->file);
    return true;
}

void source_close(Source *source) {
    gzclose(source->file);
    archive_read_free(source->archive);
}

/* Returns the count of bytes read, or -1. */
static long read_once(Source *source, void *bytes, unsigned size, Error *error) {
    if (source->archive) {
        const long count = archive_read_data(source->archive, bytes, size);
        return count >= 0 || archive_fault(source->archive, error) ? count : -1;
    }
    gzclearerr(source->file); /* or a stream that lacks its trailer would pass for a whole one */
    const int count = gzread(source->file, bytes, size);
    int status;
    gzerror(source->file, &status);
    if (status == Z_OK)
        return count;
    bad_input(error, "%s",
              status == Z_ERRNO       ? strerror(errno)
              : status == Z_BUF_ERROR ? "its gzip stream is cut short"
                                      : "its gzip stream is damaged");
    return -1;
}

bool source_read_some(Source *source, void *bytes, size_t size, size_t *got, Error *error) {
    for (*got = 0; *got < size;) {
        const size_t wanted = size - *got < LARGEST_READ ? size - *got : LARGEST_READ;
        const long count = read_once(source, (char *)bytes + *got, (unsigned)wanted, error);
        if (count <= 0)
            return count == 0;
        *got += (size_t)count;
    }
    return true;
}

bool source_read(Source *source, void *bytes, size_t size, Error *error) {
    size_t got;
    return source_read_some(source, bytes, size, &got, error) &&
           (got == size || bad_input(error, "cut short: it ends before all that its header promises"));
}

bool source_finish(Source *source, Error *error) {
    char extra;
    size_t got;
    return source_read_some(source, &extra, 1, &got, error) &&
           (got == 0 || bad_input(error, "damaged: it is longer than its header says"));
}

bool source_digest(Source *source, size_t limit, FILE *copy, Digest *digest, Error *error) {
    struct sha256_ctx context;
    sha256_init(&context);
    uint8_t block[BLOCK];
    for (size_t got = BLOCK, total = 0; got == BLOCK; total += got) {
        if (!source_read_some(source, block, BLOCK, &got, error))
            return false;
        if (total > limit)
            return bad_input(error, "it holds more than %zu bytes", limit);
        sha256_update(&context, got, block);
        if (copy)
            fwrite(block, 1, got, copy);
    }
    *digest = digest_finish(&context);
    return true;
}
