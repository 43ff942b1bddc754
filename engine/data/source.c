#include "data/source.h"

#include "data/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { BLOCK = 1 << 16, LARGEST_READ = 1 << 30, BEST_DEFLATE_RATIO = 1032 };

static bool archive_fault(struct archive *archive, Error *error) {
    const char *cause = archive_error_string(archive);
    return bad_input(error, "the archive is cut short or damaged (%s)", cause ? cause : "no cause given");
}

static struct archive *open_archive(const char *path, Error *error) {
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_filter_gzip(archive);
    if (archive_read_open_filename(archive, path, BLOCK) == ARCHIVE_OK)
        return archive;
    archive_fault(archive, error);
    archive_read_free(archive);
    return NULL;
}

/* A name that the C locale cannot spell draws a warning and comes back as NULL. */
static int next_member(struct archive *archive, const char **name) {
    struct archive_entry *entry;
    const int status = archive_read_next_header(archive, &entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return status;
    *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    return ARCHIVE_OK;
}

json_t *source_members(const char *path, Error *error) {
    struct archive *archive = open_archive(path, error);
    if (!archive)
        return NULL;
    json_auto_t *names = json_array();
    const char *name;
    int status;
    while ((status = next_member(archive, &name)) == ARCHIVE_OK && json_array_size(names) < MOST_DATA_FILES)
        json_array_append_new(names, json_string_nocheck(name));
    if (status == ARCHIVE_OK)
        bad_input(error, "an archive of more than %d files; unpack it first", MOST_DATA_FILES);
    else if (status != ARCHIVE_EOF)
        archive_fault(archive, error);
    archive_read_free(archive);
    return status == ARCHIVE_EOF ? json_incref(names) : NULL;
}

static bool open_member(Source *source, const char *path, const char *member, Error *error) {
    source->archive = open_archive(path, error);
    if (!source->archive)
        return false;
    const char *name;
    int status;
    while ((status = next_member(source->archive, &name)) == ARCHIVE_OK)
        if (strcmp(name, member) == 0)
            return true;
    if (status == ARCHIVE_EOF)
        bad_input(error, "the archive has no %s", member);
    else
        archive_fault(source->archive, error);
    archive_read_free(source->archive);
    return false;
}

bool source_open(Source *source, const char *path, const char *member, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return bad_input(error, "cannot read it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return bad_input(error, "not a plain file");
    if (status.st_size > LARGEST_FILE)
        return bad_input(error, "it has %lld bytes, and the limit is %lld", (long long)status.st_size,
                         LARGEST_FILE);
    *source = (Source){.most_bytes = (size_t)status.st_size * BEST_DEFLATE_RATIO};
    if (member)
        return open_member(source, path, member, error);
    source->file = gzopen(path, "rbe");
    if (!source->file)
        return bad_input(error, "cannot read it: %s", strerror(errno));
    gzbuffer(source->file, BLOCK);
    if (gzdirect(source->file))
        source->most_bytes = (size_t)status.st_size;
    return true;
}

void source_close(Source *source) {
    if (source->file)
        gzclose(source->file);
    else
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
    if (status == Z_ERRNO)
        bad_input(error, "cannot read it: %s", strerror(errno));
    else
        bad_input(error, "its gzip stream is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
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

bool source_digest(const char *path, const char *member, size_t limit, FILE *copy, Digest *digest,
                   Error *error) {
    Source source;
    if (!source_open(&source, path, member, error))
        return false;
    struct sha256_ctx context;
    sha256_init(&context);
    uint8_t block[BLOCK];
    size_t got = BLOCK, total = 0;
    bool read = true;
    while (read && got == BLOCK) {
        read = source_read_some(&source, block, BLOCK, &got, error) &&
               ((total += got) <= limit || bad_input(error, "it holds more than %zu bytes", limit));
        sha256_update(&context, got, block);
        if (copy)
            fwrite(block, 1, got, copy);
    }
    source_close(&source);
    *digest = digest_finish(&context);
    return read;
}
