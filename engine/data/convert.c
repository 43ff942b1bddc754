#include "data/convert.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* How much of old pixel `old` lies in new pixel `fresh`, on an axis of from x to units. */
static int overlap(int old, int from, int fresh, int to) {
    const int start = old * to > fresh * from ? old * to : fresh * from;
    const int end = (old + 1) * to < (fresh + 1) * from ? (old + 1) * to : (fresh + 1) * from;
    return end - start;
}

static void scale_plane(Shape from, const uint8_t *plane, Shape to, uint8_t *out) {
    const long long area = (long long)from.height * from.width;
    if (from.height == to.height && from.width == to.width) {
        memcpy(out, plane, (size_t)area);
        return;
    }
    for (int row = 0; row < to.height; row++)
        for (int column = 0; column < to.width; column++) {
            long long sum = 0;
            for (int y = row * from.height / to.height; y * to.height < (row + 1) * from.height; y++)
                for (int x = column * from.width / to.width; x * to.width < (column + 1) * from.width; x++)
                    sum += (long long)plane[(size_t)y * from.width + x] *
                           overlap(y, from.height, row, to.height) * overlap(x, from.width, column, to.width);
            *out++ = (uint8_t)((sum + area / 2) / area);
        }
}

void convert_image(Shape from, const uint8_t *image, Shape to, uint8_t *out) {
    const size_t area = (size_t)from.height * from.width;
    uint8_t *grey = from.channels > to.channels ? allocate(area, 1) : NULL;
    for (size_t i = 0; grey && i < area; i++)
        grey[i] =
            (uint8_t)((299 * image[i] + 587 * image[area + i] + 114 * image[2 * area + i] + 500) / 1000);
    for (int channel = 0; channel < to.channels; channel++)
        scale_plane(from, grey ? grey : image + channel % from.channels * area, to,
                    out + (size_t)channel * to.height * to.width);
    free(grey);
}

Shape convert_target(Reading *reading, Shape shape) {
    const Shape wanted = reading->wanted;
    const Shape to = {wanted.channels ? wanted.channels : shape.channels,
                      wanted.height ? wanted.height : shape.height,
                      wanted.width ? wanted.width : shape.width};
    if (to.height != shape.height || to.width != shape.width)
        notice_add(reading->notice, "The images are scaled to %dx%d.", to.height, to.width);
    if (to.channels < shape.channels)
        notice_add(reading->notice, "Colour is converted to grey.");
    return to;
}

bool convert_part(Reading *reading, Part *part, Shape to, Error *error) {
    const size_t count = (size_t)part->images.count, old_size = shape_size(part->shape),
                 size = shape_size(to);
    if (shape_equal(part->shape, to))
        return true;
    if (size > old_size && !reading_reserve(reading, (double)count * (double)(size - old_size), error))
        return false;
    uint8_t *converted = allocate(count, size);
    for (size_t i = 0; i < count; i++)
        convert_image(part->shape, part->images.pixels + i * old_size, to, converted + i * size);
    free(part->images.pixels);
    part->images.pixels = converted;
    part->shape = to;
    return true;
}

static void transpose_part(Part *part) {
    const Shape old = part->shape;
    const size_t area = (size_t)old.height * old.width;
    uint8_t *copy = allocate(area, 1), *plane = part->images.pixels;
    for (size_t i = 0; i < (size_t)part->images.count * old.channels; i++) {
        memcpy(copy, plane, area);
        for (int column = 0; column < old.width; column++)
            for (int row = 0; row < old.height; row++)
                *plane++ = copy[(size_t)row * old.width + column];
    }
    free(copy);
    part->shape = (Shape){old.channels, old.width, old.height};
}

bool convert_as_asked(Reading *reading, Part *part, bool stored_transposed, Error *error) {
    const Shape to = convert_target(reading, part->shape);
    if (!convert_part(reading, part, to, error))
        return false;
    const bool automatic = reading->transpose == TRANSPOSE_AUTO && stored_transposed;
    if (automatic)
        notice_add(reading->notice,
                   "EMNIST stores its images transposed, so they are turned upright (data_transpose).");
    if (automatic || reading->transpose == TRANSPOSE_YES)
        transpose_part(part);
    for (size_t i = 0; reading->invert && i < (size_t)part->images.count * shape_size(to); i++)
        part->images.pixels[i] = 255 - part->images.pixels[i];
    return true;
}
