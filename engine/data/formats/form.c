#include "data/formats/formats.h"

#include "data/core/names.h"

enum { SAMPLE = 512, STL10_IMAGE = 3 * 96 * 96 };

#define MARK(at, bytes) at, bytes, sizeof(bytes) - 1
#define SAVE_ARRAYS "save its arrays with numpy.savez"
#define PICTURE(kind) FORM_OTHER_PICTURE, "a " kind " picture; convert it to PNG or JPEG"

static const struct {
    size_t at;
    const char *mark;
    size_t size;
    Form form;
    const char *what;
} signatures[] = {
    {MARK(0, "\x93NUMPY"), FORM_NPY, "a NumPy array"},
    {MARK(0, "PK\3\4"), FORM_ZIP, "a zip archive; unpack it first"},
    {MARK(0, "\x89PNG"), FORM_PICTURE, "a PNG picture"},
    {MARK(0, "\xff\xd8\xff"), FORM_PICTURE, "a JPEG picture"},
    {MARK(0, "GIF8"), PICTURE("GIF")},
    {MARK(0, "II*\0"), PICTURE("TIFF")},
    {MARK(0, "MM\0*"), PICTURE("TIFF")},
    {MARK(8, "WEBP"), PICTURE("WebP")},
    {MARK(4, "ftyphei"), PICTURE("HEIC")},
    {MARK(4, "ftypmif"), PICTURE("HEIF")},
    {MARK(4, "ftypavi"), PICTURE("AVIF")},
    {MARK(4, "jP  "), PICTURE("JPEG 2000")},
    {MARK(128, "DICM"), PICTURE("DICOM")},
    {MARK(0, "\x80\2}"), FORM_REFUSED,
     "a Python pickle; get CIFAR's binary version, or save arrays with numpy.savez"},
    {MARK(0, "\x80"), FORM_OTHER, "a Python pickle; save its arrays with numpy.savez"},
    {MARK(0, "\xfd\x37zXZ"), FORM_OTHER, "compressed with xz; unpack it first"},
    {MARK(0, "BZh"), FORM_OTHER, "compressed with bzip2; unpack it first"},
    {MARK(0, "\x1f\x8b"), FORM_OTHER, "gzipped twice; unpack it first"},
    {MARK(257, "ustar"), FORM_OTHER, "a tar archive; unpack it first"},
    {MARK(0, "\x89HDF"), FORM_OTHER, "an HDF5 file; save its arrays with numpy.savez"},
    {MARK(0, "PAR1"), FORM_OTHER, "a Parquet file; save it as CSV, or its arrays with numpy.savez"},
    {MARK(0, "MATLAB "), FORM_OTHER, "a MATLAB file; read it with scipy.io.loadmat, and " SAVE_ARRAYS},
    {MARK(0, "ARROW1"), FORM_OTHER, "an Arrow or Feather file; save it as CSV, or " SAVE_ARRAYS},
    {MARK(0, "SQLite format"), FORM_OTHER, "an SQLite database; save its table as CSV"},
    {MARK(0, "CDF\1"), FORM_OTHER, "a NetCDF file; " SAVE_ARRAYS},
    {MARK(0, "CDF\2"), FORM_OTHER, "a NetCDF file; " SAVE_ARRAYS},
    {MARK(0, "SIMPLE  ="), FORM_OTHER, "a FITS file; " SAVE_ARRAYS},
    {MARK(344, "n+1\0"), FORM_OTHER, "a NIfTI volume; save its slices with numpy.savez"},
    {MARK(16, "\xde\xc0\xef\xbe"), FORM_OTHER, "an LMDB database; " SAVE_ARRAYS},
    {MARK(0, "\x0a\x23\xd7\xce"), FORM_OTHER, "an MXNet RecordIO file; " SAVE_ARRAYS},
    {MARK(0, "%PDF-"), FORM_OTHER, "a PDF document, not data"},
    {MARK(0, "7z\xbc\xaf"), FORM_OTHER, "a 7-Zip archive; unpack it first"},
    {MARK(0, "Rar!"), FORM_OTHER, "a RAR archive; unpack it first"},
    {MARK(0, "\x28\xb5\x2f\xfd"), FORM_OTHER, "compressed with Zstandard; unpack it first"},
    {MARK(0, "\x1f\x9d"), FORM_OTHER, "packed with compress; unpack it first"},
    {MARK(0, "\xd0\xcf\x11\xe0"), FORM_OTHER, "a spreadsheet; save it as CSV"},
    {MARK(0, "version https://git-lfs"), FORM_OTHER, "a Git LFS pointer, not the data; run git lfs pull"},
};

/* Formats with no mark of their own, or with a zip file's or a pickle's. */
static const struct {
    const char *extensions, *what;
} by_extension[] = {
    {"pt pth", "a PyTorch file; " SAVE_ARRAYS},
    {"tfrecord tfrecords", "a TFRecord file; " SAVE_ARRAYS},
    {"safetensors", "a safetensors file; " SAVE_ARRAYS},
    {"arrow", "an Arrow file; save it as CSV, or " SAVE_ARRAYS},
    {"mat", "a MATLAB or NORB file; " SAVE_ARRAYS},
    {"rds rda rdata", "an R data file; save it with write.csv"},
    {"xlsx ods", "a spreadsheet; save it as CSV"},
    {"json jsonl", "a JSON file; save it as CSV, or " SAVE_ARRAYS},
};

static Form found(Form form, const char *what, Error *why) {
    bad_input(why, "%s", what);
    return form;
}

static Form form_of_sample(const char *name, const char *sample, size_t size, size_t file_size, Error *why) {
    if (size == 0)
        return found(FORM_OTHER, "the file is empty", why);
    /* CIFAR has no mark: a record starts with a label and pixels, which can look like any other. */
    const bool idx_of_bytes = memcmp(sample, "\0\0\x08", 3) == 0 && sample[3] <= 4 && sample[4] == 0;
    const bool whole_records = file_size % 3073 == 0 || file_size % 3074 == 0;
    const bool starts_with_label = !idx_of_bytes && (uint8_t)sample[0] < 20;
    const bool bin = name_has_extension(name, "bin");
    if (bin && file_size % STL10_IMAGE == 0 && name_has_any(name_last_part(name), "x"))
        return found(FORM_REFUSED, "STL-10's binary format; " SAVE_ARRAYS, why);
    if (bin && (whole_records || starts_with_label))
        return found(FORM_CIFAR, "a CIFAR batch", why);
    if (sample[0] == 0 && sample[1] == 0 && sample[2] >= 0x08 && sample[2] <= 0x0e)
        return found(FORM_IDX, "an IDX array", why);
    const bool text = strlen(sample) == size || strspn(sample, "\xff\xfe") == 2; /* in UTF-8 or UTF-16 */
    const bool may_be_table = text && !strchr("{[", sample[0]);
    for (size_t i = 0; i < COUNT_OF(by_extension) && !may_be_table && strncmp(sample, "MATLAB", 6) != 0; i++)
        if (name_has_extension(name, by_extension[i].extensions))
            return found(text ? FORM_JSON : FORM_OTHER, by_extension[i].what, why);
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(sample + signatures[i].at, signatures[i].mark, signatures[i].size) == 0)
            return found(signatures[i].form, signatures[i].what, why);
    if (!text && strncmp(sample, "BM", 2) == 0)
        return found(PICTURE("BMP"), why);
    const bool netpbm_mark = sample[0] == 'P' && sample[1] >= '1' && sample[1] <= '7';
    if (netpbm_mark && (sample[2] == '\n' || (!text && sample[2] == ' ')))
        return found(PICTURE("Netpbm (PGM, PPM)"), why);
    if (sample[strspn(sample, "\xef\xbb\xbf \t\r\n")] == '<' &&
        (strcasestr(sample, "html") || strcasestr(sample, "<?xml")))
        return found(FORM_OTHER, "an HTML or XML page, not data: the download probably failed", why);
    return text ? found(FORM_TEXT, "text", why)
                : found(FORM_OTHER, "not IDX, NumPy, CSV, CIFAR binary, PNG or JPEG", why);
}

Form form_of(const char *path, const char *member, Error *why) {
    SOURCE(source);
    char sample[SAMPLE + 1] = {0};
    size_t size;
    if (!source_open(&source, path, member, why) || !source_read_some(&source, sample, SAMPLE, &size, why))
        return FORM_REFUSED;
    return form_of_sample(member ? member : path, sample, size, source.size, why);
}
