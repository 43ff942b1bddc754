#include "data/array.h"

#include "base/half.h"
#include "base/memory.h"
#include "data/labels.h"
#include "data/limits.h"
#include "data/pixels.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 2048, QMNIST_COLUMNS = 8 };

static double decode(const ArrayHeader *header, const uint8_t *bytes) {
    union {
        uint64_t bits;
        int64_t integer;
        double f64;
        float f32;
    } number = {0};
    const size_t width = header->width;
    const bool negative = header->kind == 'i' && bytes[header->big_endian ? 0 : width - 1] >= 128;
    number.integer = negative ? -1 : 0;
    for (size_t i = 0; i < width; i++)
        number.bits = number.bits << 8 | bytes[header->big_endian ? i : width - 1 - i];
    if (header->kind != 'f')
        return negative ? (double)number.integer : (double)number.bits;
    return width == 8 ? number.f64 : width == 4 ? number.f32 : half_to_float((uint16_t)number.bits);
}

/* Reads up to CHUNK of the `left` numbers, and returns how many, or 0 on failure. */
static size_t read_chunk(Source *source, const ArrayHeader *header, size_t left, double *values,
                         Error *error) {
    uint8_t bytes[CHUNK * sizeof(double)];
    const size_t count = left < CHUNK ? left : CHUNK;
    if (!source_read(source, bytes, count * header->width, error))
        return 0;
    for (size_t i = 0; i < count; i++)
        values[i] = decode(header, bytes + i * header->width);
    return count;
}

/* The count of numbers, if the source can hold them. */
static bool check_claim(const Source *source, const ArrayHeader *header, size_t *count, Error *error) {
    double numbers = 1;
    for (int axis = 0; axis < header->rank; axis++)
        numbers *= (double)header->sizes[axis];
    if (numbers == 0 || header->rank == 0)
        return bad_input(error, "its array is empty");
    if (numbers * (double)header->width > (double)source->most_bytes)
        return bad_input(error,
                         "cut short or damaged: its header claims %.0f bytes, more than the file holds",
                         numbers * (double)header->width);
    *count = (size_t)numbers;
    return header->sizes[0] <= MOST_IMAGES ||
           bad_input(error, "it has %zu rows, and the limit is %d", header->sizes[0], MOST_IMAGES);
}

/* Where the number at `position` in the file belongs, in row-major order. */
static size_t row_major_index(const ArrayHeader *header, size_t position) {
    if (!header->column_major)
        return position;
    size_t index = 0;
    for (int axis = 0; axis < header->rank; axis++) {
        index = index * header->sizes[axis] + position % header->sizes[axis];
        position /= header->sizes[axis];
    }
    return index;
}

static bool read_pixels(Reading *reading, Source *source, const ArrayHeader *header, size_t count,
                        Pixels *pixels, Error *error) {
    if (!pixels_reserve(reading, pixels, count, error))
        return false;
    if (header->kind == 'u' && header->width == 1)
        return source_read(source, pixels->bytes, count, error) &&
               pixels_adopt(reading, pixels, count, error);
    while (pixels->count < count) {
        double values[CHUNK];
        const size_t got = read_chunk(source, header, count - pixels->count, values, error);
        if (!got || !pixels_add(reading, pixels, values, got, error))
            return false;
    }
    return true;
}

static void make_row_major(const ArrayHeader *header, Pixels *pixels) {
    uint8_t *ordered = allocate(pixels->count, 1);
    for (size_t i = 0; i < pixels->count; i++)
        ordered[row_major_index(header, i)] = pixels->bytes[i];
    free(pixels->bytes);
    pixels->bytes = ordered;
}

bool array_read_images(Reading *reading, Source *source, const ArrayHeader *header, Part *part,
                       Error *error) {
    const bool one_image = header->rank == 2 && header->sizes[0] > 1 &&
                           header->sizes[0] == (size_t)reading->wanted.height &&
                           header->sizes[1] == (size_t)reading->wanted.width;
    size_t count;
    Folding folding;
    Pixels pixels = {0};
    bool read =
        check_claim(source, header, &count, error) &&
        folding_choose(reading, header->rank - !one_image, header->sizes + !one_image, &folding, error) &&
        read_pixels(reading, source, header, count, &pixels, error) && source_finish(source, error);
    if (read && header->column_major)
        make_row_major(header, &pixels);
    read = read && pixels_finish(reading, &pixels, folding, part, error);
    free(pixels.bytes);
    return read;
}

static bool refuse_row(size_t row, Error *error) {
    return bad_input(error, "row %zu of the labels is neither one number nor one-hot", row + 1);
}

/* Labels start at -1, so that a one-hot row with no 1, or with two, shows. */
static bool take_label(const ArrayHeader *header, size_t position, double value, int *labels, Error *error) {
    const size_t columns = header->rank == 2 ? header->sizes[1] : 1,
                 index = row_major_index(header, position);
    const size_t row = index / columns, column = index % columns;
    const bool qmnist = columns == QMNIST_COLUMNS && header->big_endian && header->kind == 'i';
    if (columns > 1 && !qmnist) {
        if (value == 0)
            return true;
        if (value != 1 || labels[row] >= 0)
            return refuse_row(row, error);
        value = (double)column;
    } else if (column > 0) {
        return true;
    }
    if (label_from_number(value, &labels[row], error))
        return true;
    error_place(error, "image %zu", row + 1);
    return false;
}

bool array_read_labels(Reading *reading, Source *source, const ArrayHeader *header, Part *part,
                       Error *error) {
    const size_t rows = (size_t)part->images.count;
    size_t count;
    if (header->rank > 2)
        return bad_input(error, "an array of labels has 1 or 2 axes, and this has %d", header->rank);
    if (!check_claim(source, header, &count, error))
        return false;
    if (header->sizes[0] != rows)
        return bad_input(error, "the counts disagree: it has %zu labels for %zu images", header->sizes[0],
                         rows);
    if (!reading_reserve(reading, (double)rows * sizeof(int), error))
        return false;
    int *labels = part->images.labels = memset(allocate(rows, sizeof(int)), -1, rows * sizeof(int));
    for (size_t position = 0; position < count;) {
        double values[CHUNK];
        const size_t got = read_chunk(source, header, count - position, values, error);
        if (!got)
            return false;
        for (size_t i = 0; i < got; i++)
            if (!take_label(header, position++, values[i], labels, error))
                return false;
    }
    for (size_t row = 0; row < rows; row++)
        if (labels[row] < 0)
            return refuse_row(row, error);
    return source_finish(source, error);
}
