#include "data/formats/formats.h"

#include "base/half.h"
#include "data/formats/pixels.h"

enum { CHUNK = 8192, QMNIST_COLUMNS = 8, BEST_DEFLATE_RATIO = 1032 };

static double decode(const ArrayHeader *header, const uint8_t *bytes) {
    union {
        uint64_t bits;
        int64_t integer;
        double f64;
        float f32;
    } number;
    const size_t width = header->width;
    number.integer = header->kind == 'i' && bytes[header->big_endian ? 0 : width - 1] >= 128 ? -1 : 0;
    for (size_t i = 0; i < width; i++)
        number.bits = number.bits << 8 | bytes[header->big_endian ? i : width - 1 - i];
    if (header->kind != 'f')
        return (double)number.integer;
    return width == 8 ? number.f64 : width == 4 ? number.f32 : half_to_float((uint16_t)number.bits);
}

/* Reads up to CHUNK of the `left` numbers, and returns how many, or 0 on failure. */
static size_t read_chunk(Source *source, const ArrayHeader *header, size_t left, double *out, Error *error) {
    const size_t count = left < CHUNK ? left : CHUNK, width = header->width;
    const bool native = !header->big_endian, floats = native && header->kind == 'f'; /* as NumPy saves */
    union {
        uint8_t bytes[CHUNK * sizeof(double)];
        float f32[CHUNK];
        double f64[CHUNK];
        int64_t integer[CHUNK];
    } as;
    if (!source_read(source, as.bytes, count * width, error))
        return 0;
    for (size_t i = 0; i < count; i++)
        out[i] = native && width == 8   ? (floats ? as.f64[i] : (double)as.integer[i])
                 : floats && width == 4 ? as.f32[i]
                                        : decode(header, as.bytes + i * width);
    return count;
}

/* The count of numbers, if the source can hold them. */
static bool check_claim(const Source *source, const ArrayHeader *header, size_t *count, Error *error) {
    double numbers = 1;
    for (int axis = 0; axis < header->rank; axis++)
        numbers *= (double)header->sizes[axis];
    if (numbers == 0 || header->rank == 0)
        return bad_input(error, "its array is empty");
    if (numbers * (double)header->width > (double)source->size * (source->packed ? BEST_DEFLATE_RATIO : 1))
        return bad_input(error, "cut short: its header claims %.0f bytes, more than the file holds",
                         numbers * (double)header->width);
    *count = (size_t)numbers;
    return header->sizes[0] <= MOST_IMAGES ||
           bad_input(error, "it has %zu rows, and the limit is %d", header->sizes[0], MOST_IMAGES);
}

/* Where the number at `position` in the file belongs, in row-major order. */
static size_t row_major_index(const ArrayHeader *header, size_t position) {
    size_t index = 0;
    for (int axis = 0; header->column_major && axis < header->rank; position /= header->sizes[axis++])
        index = index * header->sizes[axis] + position % header->sizes[axis];
    return header->column_major ? index : position;
}

/* Bytes need no conversion once one of them has shown that white is 255. */
static bool read_pixels(Reading *reading, Source *source, const ArrayHeader *header, size_t count,
                        Pixels *pixels, Error *error) {
    if (!pixels_reserve(reading, pixels, count, error))
        return false;
    const bool bytes = header->kind == 'u' && header->width == 1 && !reading->has_range && !pixels->features;
    while (pixels->count < count && !(bytes && pixels->above_one)) {
        double values[CHUNK];
        const size_t got = read_chunk(source, header, count - pixels->count, values, error);
        if (!got || !pixels_add(reading, pixels, values, got, error))
            return false;
    }
    const size_t rest = count - pixels->count;
    pixels->count = count;
    return source_read(source, pixels->bytes + count - rest, rest, error);
}

static bool read_images(Reading *reading, Source *source, const ArrayHeader *header, size_t count,
                        Images *part, Error *error) {
    const bool one_image = header->rank == 2 && header->sizes[0] > 1 &&
                           header->sizes[0] == (size_t)reading->wanted.height &&
                           header->sizes[1] == (size_t)reading->wanted.width;
    Folding folding;
    if (!folding_choose(reading, header->rank - !one_image, header->sizes + !one_image, &folding, error))
        return false;
    Pixels pixels = {0};
    if (header->rank == 2 && !one_image && folding_suggests_measurements(folding))
        pixels_are_measurements(reading, &pixels, folding, header->column_major ? header->sizes[0] : 1);
    bool read = read_pixels(reading, source, header, count, &pixels, error);
    if (read && header->column_major) {
        auto_free uint8_t *stored = pixels.bytes;
        pixels.bytes = allocate(count, 1);
        for (size_t i = 0; i < count; i++)
            pixels.bytes[row_major_index(header, i)] = stored[i];
    }
    part->pixels = pixels.bytes;
    read = read && pixels_finish(reading, &pixels, folding, part, error);
    free(pixels.features);
    return read;
}

/* QMNIST has the class and seven more numbers, among them the digit's code, which is never 0 or 1. */
static bool label_of_row(const ArrayHeader *header, const float *row, int *label, Error *error) {
    const size_t columns = header->rank == 2 ? header->sizes[1] : 1;
    size_t zeros = 0, ones = 0, hot = 0;
    for (size_t i = 0; i < columns; i++) {
        zeros += row[i] == 0;
        if (row[i] == 1)
            ones++, hot = i;
    }
    if (columns == 1 || (header->is_idx && columns == QMNIST_COLUMNS && zeros + ones < columns))
        return label_from_number(row[0], label, error);
    return ones == 1 && zeros == columns - 1
               ? label_from_number((double)hot, label, error)
               : bad_input(error, "its label is neither one number nor one-hot");
}

static bool read_labels(Reading *reading, Source *source, const ArrayHeader *header, size_t count,
                        Images *part, Error *error) {
    const size_t rows = header->sizes[0], columns = count / rows;
    if (header->rank > 2)
        return bad_input(error, "an array of labels has 1 or 2 axes, and this has %d", header->rank);
    if (rows != (size_t)part->count)
        return bad_input(error, "the counts disagree: it has %zu labels for %d images", rows, part->count);
    if (!reading_reserve(reading, (double)count * sizeof(float), error))
        return false;
    auto_free float *table = allocate(count, sizeof *table);
    for (size_t position = 0, got; position < count;) {
        double values[CHUNK];
        if (!(got = read_chunk(source, header, count - position, values, error)))
            return false;
        for (size_t i = 0; i < got; i++)
            table[row_major_index(header, position++)] = (float)values[i];
    }
    int *labels = part->labels = allocate(rows, sizeof(int));
    for (size_t i = 0; i < rows; i++)
        if (!placed(label_of_row(header, table + i * columns, &labels[i], error), error, "image %zu", i + 1))
            return false;
    return true;
}

bool array_read(Reading *reading, Source *source, bool labels, Images *part, Error *error) {
    ArrayHeader header;
    size_t count;
    return array_read_header(source, &header, error) && check_claim(source, &header, &count, error) &&
           (labels ? read_labels : read_images)(reading, source, &header, count, part, error) &&
           source_finish(source, error);
}
