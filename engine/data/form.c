#include "data/form.h"

#include "base/memory.h"
#include "data/names.h"
#include "data/source.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

enum { SAMPLE = 512, TAR_MARK_AT = 257 };

static const struct {
    const char *magic;
    Form form;
    const char *advice;
} signatures[] = {
    {"\x93NUMPY", FORM_NPY, NULL},
    {"PK\3\4", FORM_ZIP, NULL},
    {"\x89PNG", FORM_PICTURE, NULL},
    {"\xff\xd8\xff", FORM_PICTURE, NULL},
    {"\x80\2}", FORM_REFUSED,
     "a Python pickle. For CIFAR, get the binary version (cifar-10-binary.tar.gz or "
     "cifar-100-binary.tar.gz); "
     "save other arrays with numpy.savez"},
    {"\x80", FORM_OTHER, "a Python pickle; save its arrays with numpy.savez"},
    {"\xfd\x37zXZ", FORM_OTHER, "compressed with xz; unpack it first"},
    {"BZh", FORM_OTHER, "compressed with bzip2; unpack it first"},
    {"\x1f\x8b", FORM_OTHER, "gzipped twice; unpack it first"},
    {"\x89HDF", FORM_OTHER, "an HDF5 file; save its arrays with numpy.savez"},
    {"PAR1", FORM_OTHER, "a Parquet file; save it as CSV, or its arrays with numpy.savez"},
    {"\xd0\xcf\x11\xe0", FORM_OTHER, "a spreadsheet; save it as CSV"},
    {"version https://git-lfs", FORM_OTHER, "a Git LFS pointer, not the data; run git lfs pull"},
};

static bool is_cifar(const char *path, const char *sample, size_t size) {
    struct stat status;
    /* A record starts with a label and pixels, which can look like any signature. */
    const bool whole_records =
        stat(path, &status) == 0 && (status.st_size % 3073 == 0 || status.st_size % 3074 == 0);
    const bool idx = size >= 8 && memcmp(sample, "\0\0\x08", 3) == 0 && sample[3] <= 4 && sample[4] == 0;
    return name_has_extension(path, "bin") && (whole_records || (!idx && (uint8_t)sample[0] < 20));
}

static bool is_markup(const char *sample) {
    sample += strspn(sample, "\xef\xbb\xbf \t\r\n");
    return sample[0] == '<' && (strcasestr(sample, "html") || strcasestr(sample, "<?xml"));
}

static Form form_of_sample(const char *path, const char *sample, size_t size, Error *why) {
    bad_input(why, "not IDX, NumPy, CSV, CIFAR binary, PNG or JPEG");
    if (size == 0) {
        bad_input(why, "the file is empty");
        return FORM_OTHER;
    }
    if (is_cifar(path, sample, size))
        return FORM_CIFAR;
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (strncmp(sample, signatures[i].magic, strlen(signatures[i].magic)) == 0) {
            if (signatures[i].advice)
                bad_input(why, "%s", signatures[i].advice);
            return signatures[i].form;
        }
    if (sample[0] == 0 && sample[1] == 0 && sample[2] >= 0x08 && sample[2] <= 0x0e)
        return FORM_IDX;
    if (is_markup(sample))
        bad_input(why, "an HTML or XML page, not data: the download probably failed");
    else if (strncmp(sample + TAR_MARK_AT, "ustar", 5) == 0)
        bad_input(why, "a tar archive; unpack it first");
    else if (strlen(sample) == size || strspn(sample, "\xff\xfe") == 2) /* text, in UTF-8 or UTF-16 */
        return FORM_CSV;
    return FORM_OTHER;
}

Form form_of(const char *path, const char *member, Error *why) {
    Source source;
    if (!source_open(&source, path, member, why))
        return FORM_OTHER;
    char sample[SAMPLE + 1] = {0};
    size_t size;
    const bool read = source_read_some(&source, sample, SAMPLE, &size, why);
    source_close(&source);
    return read ? form_of_sample(member ? member : path, sample, size, why) : FORM_REFUSED;
}
